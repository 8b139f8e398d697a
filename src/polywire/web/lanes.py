"""A few threads and a bounded queue for each kind of work, so that slow work holds up no page."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Literal, TypeAlias, TypeVar

from polywire.web.refusals import too_busy

T = TypeVar("T")
LaneName: TypeAlias = Literal["reading", "writing", "search", "models", "imports", "passwords"]

# Threads, and requests at once. More threads would only take turns at Python's lock.
_SIZES: dict[LaneName, tuple[int, int]] = {
    "reading": (2, 256),
    "writing": (2, 256),
    "search": (2, 64),
    "models": (2, 32),
    "imports": (2, 8),
    "passwords": (1, 8),
}


class Lane:
    """Only the event loop's thread may use it."""

    def __init__(self, threads: int, most: int) -> None:
        self._threads = ThreadPoolExecutor(threads)
        self._room = most

    @property
    def is_full(self) -> bool:
        return self._room <= 0

    async def run(self, job: Callable[[], T]) -> T:
        if self.is_full:
            raise too_busy("too many such requests are waiting")
        self._room -= 1
        try:
            return await asyncio.wrap_future(self._threads.submit(job))
        finally:
            self._room += 1

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)


def open_lanes() -> dict[LaneName, Lane]:
    return {name: Lane(*size) for name, size in _SIZES.items()}
