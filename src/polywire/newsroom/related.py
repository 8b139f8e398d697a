"""The recent stories that are nearest in subject to a given one."""

import numpy as np

from polywire.inference.pooling import unit
from polywire.newsroom.digests import Digest
from polywire.newsroom.stock import Stock
from polywire.newsroom.window import Encoded
from polywire.recommend.lists import Flags
from polywire.records import Floats
from polywire.store.database import Transaction

# Set by eye on a real stream: below this, two stories share a beat at most.
_LEAST_COSINE = 0.4
_SHORTLIST = 40
_ARTICLES_READ = 8


def nearest_stories(
    db: Transaction, stock: Stock, digest: Digest, allowed: Flags
) -> list[tuple[int, float]]:
    """Ids and cosines, nearest first. `allowed` has a flag for each story of the stock."""
    vector = _vector_of(db, stock, digest)
    if vector is None:
        return []
    pool = stock.pool
    rows = np.flatnonzero(allowed & (stock.story_ids != digest.story))
    if len(rows) > _SHORTLIST:
        rough = (vector @ pool.axes) @ pool.sketches
        rows = rows[np.argpartition(rough[rows], -_SHORTLIST)[-_SHORTLIST:]]
    cosines = pool.vectors[rows] @ vector
    found = zip(stock.story_ids[rows].tolist(), cosines.tolist(), strict=True)
    return sorted((at for at in found if at[1] >= _LEAST_COSINE), key=lambda at: -at[1])


def _vector_of(db: Transaction, stock: Stock, digest: Digest) -> Floats | None:
    if (row := stock.rows_of(np.array([digest.story]))[0]) >= 0:
        return np.asarray(stock.pool.vectors[row])
    best = Encoded.load(db, (at.key for at in digest.articles[:_ARTICLES_READ]))
    if not best.items:
        return None
    centred = stock.centred(best.items, best.rows)
    return np.asarray(unit(centred.mean(axis=0, keepdims=True))[0])
