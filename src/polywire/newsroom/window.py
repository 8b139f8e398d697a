"""The stored articles that new items are compared with: a bounded number, whatever the archive."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Self

import numpy as np

from polywire.records import Floats, Indices
from polywire.store import items, stories, vectors
from polywire.store.database import Transaction
from polywire.store.items import Item

REACH = timedelta(days=3)
"""How far before and after itself an item looks for its story."""
_MOST_A_SIDE = 20_000
# Linking takes about 35 KB of memory an article.
_MOST_CONTEXT = 8000
# A window of up to this many articles, or this many for each new item, is taken whole.
_SMALL_WINDOW = 2000
_NEIGHBOURS = 20
_ROWS_AT_ONCE = 128
_EARLIEST = datetime.min.replace(tzinfo=UTC) + REACH


@dataclass(frozen=True, slots=True)
class Encoded:
    """Items with their vectors, row by row."""

    items: list[Item]
    rows: Floats

    @classmethod
    def load(cls, db: Transaction, keys: Iterable[int]) -> Self:
        found = vectors.get(db, keys)
        return cls(items.get(db, found.keys.tolist()), found.rows)


@dataclass(frozen=True, slots=True)
class Context(Encoded):
    is_whole: bool
    """It has every linked article of the window."""
    cut: set[int]
    """The stories of which it lacks articles."""


def window_around(new: Sequence[Item]) -> stories.Window:
    times = sorted(item.time for item in new)
    start = max(times[0], _EARLIEST) - REACH
    return stories.Window(start, times[len(times) // 2], times[-1] + REACH, _MOST_A_SIDE)


def context_of(db: Transaction, new: Encoded) -> Context:
    """The window's articles or, if they are many, those of the stories nearest to the new items."""
    story_of = stories.linked_articles(db, window_around(new.items))
    near = near_to(db, new, list(story_of))
    place = {story: n for n, story in enumerate(dict.fromkeys(story_of[key] for key in near))}
    ranked = sorted((place[story], key) for key, story in story_of.items() if story in place)
    # Whole stories alone would fill the context before the last new items had their nearest in it.
    keys = list(dict.fromkeys([*near[: len(new.items)], *(key for _, key in ranked)]))
    found = Encoded.load(db, keys[:_MOST_CONTEXT])
    cut = {story_of[key] for key in keys[_MOST_CONTEXT:]}
    return Context(found.items, found.rows, len(found.items) == len(story_of), cut)


def near_to(db: Transaction, new: Encoded, keys: list[int]) -> list[int]:
    """Among `keys`, every new item's nearest, then its second nearest, and so on. All, if few."""
    neighbours = max(_NEIGHBOURS, _SMALL_WINDOW // len(new.items))
    if len(keys) <= min(neighbours * len(new.items), _MOST_CONTEXT):
        return keys
    stored = vectors.get(db, keys)
    if len(stored.keys) <= neighbours:
        return keys
    # Without their mean, the queries no longer favour the rows that are close to everything.
    queries = new.rows - stored.rows.mean(axis=0)
    nearest = np.empty((len(queries), neighbours), np.intp)
    for start in range(0, len(queries), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        nearest[part] = _best_columns(queries[part] @ stored.rows.T, neighbours)
    return list(dict.fromkeys(stored.keys[nearest.T.ravel()].tolist()))


def _best_columns(scores: Floats, count: int) -> Indices:
    """For each row, best first."""
    best = np.argpartition(scores, -count)[:, -count:]
    return np.take_along_axis(best, np.argsort(-np.take_along_axis(scores, best, 1)), 1)
