"""The items nearest to a vector: a scan of the sketches, then exact cosines for the likeliest."""

import numpy as np

from polywire.newsroom.sketch import Sketch
from polywire.records import Floats, Indices
from polywire.store import vectors
from polywire.store.database import Database, Transaction


class Sketches:
    """Kept in memory from the first search on, at about 120 bytes an item. Threads may share it."""

    def __init__(self) -> None:
        self._kept: dict[tuple[int, int], Sketch] = {}

    def shortlist(
        self, db: Transaction, query: Floats, allowed: Indices | None, size: int
    ) -> Indices:
        """The keys of the `size` items that seem nearest, in no order. `allowed` is ascending."""
        if allowed is not None and len(allowed) <= size:
            return allowed
        scanned = [at for at in self._current(db) if allowed is None or _overlap(at.keys, allowed)]
        if not scanned:
            return np.empty(0, np.intp)
        keys = np.concatenate([sketch.keys for sketch in scanned])
        estimates = np.concatenate([sketch.cosines(query) for sketch in scanned])
        if allowed is not None:
            passing = np.flatnonzero(np.isin(keys, allowed))
            keys, estimates = keys[passing], estimates[passing]
        return keys if len(keys) <= size else keys[np.argpartition(estimates, -size)[-size:]]

    def _current(self, db: Transaction) -> list[Sketch]:
        """As this transaction sees them. Only the blocks that have changed are read again."""
        self._kept = current = {
            (block, stamp): sketch
            for block, stamp in vectors.block_stamps(db)
            if (sketch := self._kept.get((block, stamp)) or _stored_sketch(db, block))
        }
        return list(current.values())


def refresh_sketches(database: Database) -> None:
    """Remake the sketches of changed blocks. Until then, search makes them on the spot."""
    with database.reading() as db:
        blocks = vectors.stale_blocks(db)
    for block in blocks:
        with database.writing() as db:
            sketch = _sketch_of(db, block)
            vectors.save_sketch(db, block, sketch.to_bytes() if sketch else None)


def _overlap(keys: Indices, others: Indices) -> bool:
    first, last = np.searchsorted(others, [keys[0], keys[-1] + 1])
    return bool(first < last)


def _stored_sketch(db: Transaction, block: int) -> Sketch | None:
    data = vectors.sketch(db, block)
    return Sketch.from_bytes(data) if data else _sketch_of(db, block)


def _sketch_of(db: Transaction, block: int) -> Sketch | None:
    found = vectors.in_block(db, block)
    return Sketch.of(found.keys, found.rows) if len(found.keys) else None
