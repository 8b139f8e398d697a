"""Search by words and by meaning, joined by reciprocal rank fusion (Cormack et al.)."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

import numpy as np

from polywire.newsroom import nearest
from polywire.newsroom.query import Query
from polywire.newsroom.results import Hit
from polywire.records import Floats
from polywire.store import items, vectors, words
from polywire.store.database import Transaction
from polywire.store.filters import Filters

_DEPTH = 200
SHORTLIST = 600
# The paper's k of 60 would rank every item on both lists above the best on one, and a translation
# is never on the word list. With these, the nearest translation makes the first page.
_K = 3
_WORDS_WEIGHT = 1.5
_BEST_SCORE = (1 + _WORDS_WEIGHT) / _K


def search(
    db: Transaction, query: Query, vector: Floats | None, filters: Filters, limit: int
) -> list[Hit]:
    """The best `limit` items, with copies left out. Without `vector`, words alone decide."""
    depth = max(_DEPTH, 4 * limit)
    by_words = words.search(db, query.alternatives, filters, depth)
    if query.required:
        by_words = list(dict.fromkeys(by_words + words.search(db, query.required, filters, depth)))

    cosines: dict[int, float] = {}
    if vector is not None:
        candidates = list(by_words)
        if not query.required:
            candidates += nearest.shortlist(db, vector, filters, max(SHORTLIST, depth)).tolist()
        cosines = _ranked_cosines(db, vector, candidates)

    scores: dict[int, float] = defaultdict(float)
    for rank, key in enumerate(by_words):
        scores[key] += _WORDS_WEIGHT / (_K + rank)
    for rank, key in enumerate(cosines):
        scores[key] += 1 / (_K + rank)

    ranked = sorted(scores, key=lambda key: (-scores[key], -key))
    has_words = set(by_words)
    return [
        Hit(item, scores[item.key] / _BEST_SCORE, item.key in has_words, cosines.get(item.key))
        for item in islice(_without_copies(db, ranked, 2 * limit), limit)
    ]


def _ranked_cosines(db: Transaction, vector: Floats, keys: list[int]) -> dict[int, float]:
    found = vectors.get(db, keys)
    if not len(found.keys):
        return {}
    cosines = found.rows @ vector
    order = np.argsort(-cosines, kind="stable")
    return dict(zip(found.keys[order].tolist(), cosines[order].tolist(), strict=True))


def _without_copies(db: Transaction, ranked: list[int], step: int) -> Iterator[items.Item]:
    originals = set()
    for start in range(0, len(ranked), step):
        for item in items.get(db, ranked[start : start + step]):
            if (original := item.duplicate_of or item.key) not in originals:
                originals.add(original)
                yield item
