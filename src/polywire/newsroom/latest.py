"""Something worked out from the whole newsroom, and kept until that changes."""

import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from polywire.errors import ModelError
from polywire.store import settings
from polywire.store.database import Transaction

T = TypeVar("T")

# A request may as well do so little work itself, and see the present.
_QUICK_SECONDS = 0.02


class Latest(Generic[T]):
    """Threads may share it.

    A server sets `may_lag` and calls `refresh` from a thread of its own. Its requests then get
    the last value instead of waiting, so they must expect items that have since been removed.
    """

    def __init__(self, load: Callable[[Transaction], T]) -> None:
        self.may_lag = False
        self._load = load
        self._loading = threading.Lock()
        self._kept: tuple[int, T] | None = None
        self._is_slow = False
        self._failure = ""

    def get(self, db: Transaction) -> T:
        # Trying again, perhaps a download, is that thread's job.
        if self.may_lag and self._failure:
            raise ModelError(self._failure)
        if self._kept and self.may_lag and (self._is_slow or self._loading.locked()):
            return self._kept[1]
        return self.refresh(db)

    def is_current(self, db: Transaction) -> bool:
        return self._kept is not None and self._kept[0] >= settings.revision(db)

    def refresh(self, db: Transaction) -> T:
        revision = settings.revision(db)
        with self._loading:
            if self._kept is None or self._kept[0] < revision:
                began = time.thread_time()
                try:
                    self._kept, self._failure = (revision, self._load(db)), ""
                except ModelError as error:
                    self._failure = str(error)
                    raise
                self._is_slow = time.thread_time() - began > _QUICK_SECONDS
            return self._kept[1]
