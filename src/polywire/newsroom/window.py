"""The stored articles that new items are compared with: a bounded number, whatever the archive."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Self

import numpy as np

from polywire.records import Floats
from polywire.store import items, stories, vectors
from polywire.store.database import Transaction
from polywire.store.items import Item

REACH = timedelta(days=3)
"""How far before and after itself an item looks for its story."""
_MOST_A_SIDE = 20_000
# Linking takes about 35 KB of memory an article.
_MOST_CONTEXT = 15_000
# A window of up to this many articles, or this many for each new item, is taken whole.
_SMALL_WINDOW = 2000
_NEIGHBOURS = 20
_ROWS_AT_ONCE = 512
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


def window_around(new: Sequence[Item]) -> stories.Window:
    times = sorted(item.time for item in new)
    start = max(times[0], _EARLIEST) - REACH
    return stories.Window(start, times[len(times) // 2], times[-1] + REACH, _MOST_A_SIDE)


def context_of(db: Transaction, new: Encoded) -> Context:
    """The window's articles or, if they are many, its stories with a neighbour of a new item."""
    story_of = stories.linked_articles(db, window_around(new.items))
    near = {story_of[key] for key in near_to(db, new, list(story_of))}
    keys = sorted(key for key, story in story_of.items() if story in near)
    found = Encoded.load(db, keys[-_MOST_CONTEXT:])
    return Context(found.items, found.rows, is_whole=len(found.items) == len(story_of))


def near_to(db: Transaction, new: Encoded, keys: list[int]) -> list[int]:
    """Each new item's nearest among `keys`, or all of those if they are few."""
    neighbours = max(_NEIGHBOURS, _SMALL_WINDOW // len(new.items))
    if len(keys) <= neighbours * len(new.items):
        return keys
    stored = vectors.get(db, keys)
    if len(stored.keys) <= neighbours:
        return keys
    # Without their mean, the queries no longer favour the rows that are close to everything.
    queries = new.rows - stored.rows.mean(axis=0)
    nearest = [
        np.argpartition(queries[start : start + _ROWS_AT_ONCE] @ stored.rows.T, -neighbours)[
            :, -neighbours:
        ]
        for start in range(0, len(queries), _ROWS_AT_ONCE)
    ]
    return [int(key) for key in stored.keys[np.unique(np.concatenate(nearest))]]
