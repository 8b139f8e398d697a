"""Search by words and by meaning, joined by reciprocal rank fusion (Cormack et al.)."""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from polywire.newsroom.nearest import Sketches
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
    db: Transaction,
    sketches: Sketches,
    query: Query,
    encoder: "Encoder | None",
    filters: Filters,
    limit: int,
) -> list[Hit]:
    """The best `limit` items, with copies left out. Without an encoder, words alone decide."""
    depth = max(_DEPTH, 4 * limit)
    if encoder is None or not query.text:
        return _fused(db, _holding_words(db, query, filters, depth), {}, limit)

    # The encoder and SQLite both let go of Python's lock, so each can have a core.
    with ThreadPoolExecutor(1) as beside:
        encoding = beside.submit(encoder.encode, [query.text])
        by_words = _holding_words(db, query, filters, depth)
        # Word matches lead the way even where the filters, by language say, will hide them.
        guides = words.search(db, query.alternatives, Filters(), depth) if filters else by_words
        matches = Encoded.load(db, guides[:_FEEDBACK_ITEMS])
        allowed = items.keys_matching(db, filters) if filters and not query.required else None
        vector = encoding.result()[0]

    aim = _moved_toward(vector, matches, encoder)
    candidates = list(by_words)
    if not query.required:
        candidates += sketches.shortlist(db, aim, allowed, max(SHORTLIST, depth)).tolist()
    return _fused(db, by_words, _nearest_first(vectors.get(db, candidates), aim, vector), limit)


def _holding_words(db: Transaction, query: Query, filters: Filters, depth: int) -> list[int]:
    """Those with every word, and after them those with only the quoted phrases."""
    found = words.search(db, query.alternatives, filters, depth)
    if query.required not in ([], query.alternatives):
        found += words.search(db, query.required, filters, depth)
    return list(dict.fromkeys(found))


def _fused(
    db: Transaction, by_words: list[int], by_meaning: dict[int, float], limit: int
) -> list[Hit]:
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
