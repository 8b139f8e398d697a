"""The items nearest to a vector: a scan of the sketches, then exact cosines for the likeliest."""

import numpy as np

from polywire.newsroom.sketch import Sketch
from polywire.records import Floats, Indices
from polywire.store import items, vectors
from polywire.store.database import Database, Transaction
from polywire.store.filters import Filters


def shortlist(db: Transaction, query: Floats, filters: Filters, size: int) -> Indices:
    """The keys of the `size` items that seem nearest, in no order."""
    allowed = items.keys_matching(db, filters) if filters else None
    if allowed is not None and len(allowed) <= size:
        return allowed
    keys, estimates = [np.empty(0, np.intp)], [np.empty(0, np.float32)]
    for block, data in vectors.sketches(db):
        if sketch := Sketch.from_bytes(data) if data else _sketch_of(db, block):
            keys.append(sketch.keys)
            estimates.append(sketch.cosines(query))
    all_keys, all_estimates = np.concatenate(keys), np.concatenate(estimates)
    if allowed is not None:
        passes = np.isin(all_keys, allowed)
        all_keys, all_estimates = all_keys[passes], all_estimates[passes]
    if len(all_keys) <= size:
        return all_keys
    return all_keys[np.argpartition(all_estimates, -size)[-size:]]


def refresh_sketches(database: Database) -> None:
    """Remake the sketches of changed blocks. Until then, search makes them on the spot."""
    with database.reading() as db:
        blocks = vectors.stale_blocks(db)
    for block in blocks:
        with database.writing() as db:
            sketch = _sketch_of(db, block)
            vectors.save_sketch(db, block, sketch.to_bytes() if sketch else None)


def _sketch_of(db: Transaction, block: int) -> Sketch | None:
    found = vectors.in_block(db, block)
    return Sketch.of(found.keys, found.rows) if len(found.keys) else None
