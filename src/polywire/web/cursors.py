"""Cursors into a ranking. It is kept as it was, so that no page repeats or skips an entry."""

import re
import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from hashlib import blake2b
from http import HTTPStatus

import numpy as np
from starlette.exceptions import HTTPException

from polywire.errors import InputError
from polywire.records import Indices

_CURSOR = re.compile(r"([0-9a-f]{24})-([0-9]{1,9})")
_MOST_KEPT, _MOST_ENTRIES = 1024, 4_000_000


class Rankings:
    """Threads may share it. Equal rankings are kept once, and the least used go first."""

    def __init__(self) -> None:
        self._kept: OrderedDict[str, Indices] = OrderedDict()
        self._lock = threading.Lock()

    def page(
        self, kind: str, rank: Callable[[], Sequence[int]], cursor: str | None, size: int
    ) -> tuple[list[int], str | None]:
        """Some entries, and the cursor of the next ones. Without a cursor, it ranks anew."""
        if cursor is None:
            ranking, start = np.array(rank(), np.intp), 0
            name = blake2b(ranking.tobytes(), digest_size=12).hexdigest()
        elif parts := _CURSOR.fullmatch(cursor):
            name, start = parts[1], int(parts[2])
            if (kept := self._kept.get(kind + name)) is None:
                raise HTTPException(HTTPStatus.GONE, "that cursor has expired: start again")
            ranking = kept
        else:
            raise InputError("that is not a cursor which this list gave")
        entries, end = ranking[start : start + size].tolist(), start + size
        if end >= len(ranking):
            return entries, None
        self._keep(kind + name, ranking)
        return entries, f"{name}-{end}"

    def _keep(self, name: str, ranking: Indices) -> None:
        with self._lock:
            self._kept[name] = ranking
            self._kept.move_to_end(name)
            while (
                len(self._kept) > _MOST_KEPT or sum(map(len, self._kept.values())) > _MOST_ENTRIES
            ):
                self._kept.popitem(last=False)
