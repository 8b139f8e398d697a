"""Search by words and by meaning, joined by reciprocal rank fusion (Cormack et al.)."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from polywire.newsroom import nearest
from polywire.newsroom.query import Query
from polywire.newsroom.results import Hit
from polywire.newsroom.window import Encoded
from polywire.records import Floats
from polywire.store import items, vectors, words
from polywire.store.database import Transaction
from polywire.store.filters import Filters

if TYPE_CHECKING:
    from polywire.inference.encoder import Encoder

SHORTLIST = 600
_DEPTH = 200
# Rocchio's feedback, at its textbook depth and weight.
_FEEDBACK_ITEMS = 10
_FEEDBACK_WEIGHT = 0.75
# The paper's k of 60 would rank every item on both lists above the best on one, and a translation
# is never on the word list.
_K = 3
_WORDS_WEIGHT = 1.5
_BEST_SCORE = (1 + _WORDS_WEIGHT) / _K


def search(
    db: Transaction, query: Query, encoder: "Encoder | None", filters: Filters, limit: int
) -> list[Hit]:
    """The best `limit` items, with copies left out. Without an encoder, words alone decide."""
    depth = max(_DEPTH, 4 * limit)
    by_words = words.search(db, query.alternatives, filters, depth)
    if query.required:
        by_words = list(dict.fromkeys(by_words + words.search(db, query.required, filters, depth)))

    by_meaning: dict[int, float] = {}
    if encoder and query.text:
        vector = encoder.encode([query.text])[0]
        # Word matches lead the way even where the filters, by language say, will hide them.
        guides = words.search(db, query.alternatives, Filters(), depth) if filters else by_words
        aim = _moved_toward(vector, Encoded.load(db, guides[:_FEEDBACK_ITEMS]), encoder)
        candidates = list(by_words)
        if not query.required:
            candidates += nearest.shortlist(db, aim, filters, max(SHORTLIST, depth)).tolist()
        by_meaning = _nearest_first(vectors.get(db, candidates), aim, vector)

    scores: dict[int, float] = defaultdict(float)
    for rank, key in enumerate(by_words):
        scores[key] += _WORDS_WEIGHT / (_K + rank)
    for rank, key in enumerate(by_meaning):
        scores[key] += 1 / (_K + rank)

    ranked = sorted(scores, key=lambda key: (-scores[key], -key))
    has_words = set(by_words)
    return [
        Hit(item, scores[item.key] / _BEST_SCORE, item.key in has_words, by_meaning.get(item.key))
        for item in islice(_without_copies(db, ranked, 2 * limit), limit)
    ]


def _moved_toward(vector: Floats, matches: Encoded, encoder: "Encoder") -> Floats:
    """A name means little to an encoder, but articles that hold it lead to their translations."""
    from polywire.inference.centring import centre

    if not matches.items:
        return vector
    subjects = centre(matches.rows, [item.article.lang for item in matches.items], encoder)
    moved = vector + _FEEDBACK_WEIGHT * subjects.mean(axis=0)
    return np.asarray(moved / np.linalg.norm(moved), dtype=np.float32)


def _nearest_first(found: vectors.Vectors, aim: Floats, vector: Floats) -> dict[int, float]:
    """Each key with its cosine to `vector`, in order of nearness to `aim`."""
    if not len(found.keys):
        return {}
    order = np.argsort(-(found.rows @ aim), kind="stable")
    return dict(zip(found.keys[order].tolist(), (found.rows @ vector)[order].tolist(), strict=True))


def _without_copies(db: Transaction, ranked: list[int], step: int) -> Iterator[items.Item]:
    originals = set()
    for start in range(0, len(ranked), step):
        for item in items.get(db, ranked[start : start + step]):
            if (original := item.duplicate_of or item.key) not in originals:
                originals.add(original)
                yield item
