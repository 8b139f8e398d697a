"""A list that moves to disk once it is long."""

import pickle
import tempfile
from array import array
from collections.abc import Iterable, Iterator
from typing import IO, Generic, TypeVar

from polywire.errors import OutputError
from polywire.inference.cache import cache_folder

Item = TypeVar("Item")


class Spool(Generic[Item]):
    """The first `in_memory` items stay as they are. The file has no name, so a kill removes it."""

    def __init__(self, in_memory: int) -> None:
        self._in_memory = in_memory
        self._held: list[Item] = []
        self._offsets = array("q", [0])
        self._file: IO[bytes] | None = None

    def extend(self, items: Iterable[Item]) -> None:
        try:
            for item in items:
                if len(self._held) < self._in_memory:
                    self._held.append(item)
                else:
                    written = self._opened().write(pickle.dumps(item))
                    self._offsets.append(self._offsets[-1] + written)
            if self._file:
                self._file.flush()
        except OSError as error:
            raise OutputError(f"cannot hold the input in {cache_folder()}: {error}") from error

    def __getitem__(self, place: int) -> Item:
        """Only once every item has been added."""
        if place < len(self._held):
            return self._held[place]
        place -= len(self._held)
        start, end = self._offsets[place : place + 2]
        file = self._opened()
        file.seek(start)
        item: Item = pickle.loads(file.read(end - start))
        return item

    def __iter__(self) -> Iterator[Item]:
        return map(self.__getitem__, range(len(self._held) + len(self._offsets) - 1))

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _opened(self) -> IO[bytes]:
        if self._file is None:
            # The system's temporary folder is often in memory.
            cache_folder().mkdir(parents=True, exist_ok=True)
            self._file = tempfile.TemporaryFile(dir=cache_folder())  # noqa: SIM115 (see close)
        return self._file
