"""Which story each item is in, under ids that last."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from polywire.records import Indices
from polywire.store import settings
from polywire.store.database import Transaction
from polywire.store.filters import Filters
from polywire.store.values import key_array, key_list, to_seconds

_LARGEST_ID = 2**63 - 1


@dataclass(frozen=True, slots=True)
class Placement:
    key: int
    story: int
    duplicate_of: int | None
    match: float


@dataclass(frozen=True, slots=True)
class Window:
    """A period. If it is crowded, only the items nearest to its middle are in it."""

    start: datetime
    middle: datetime
    end: datetime
    most_a_side: int


def create(db: Transaction) -> int:
    story = db.execute("INSERT INTO stories DEFAULT VALUES").lastrowid
    assert story is not None
    return story


def merge(db: Transaction, story: int, survivor: int, anchor: int) -> None:
    values = {"story": story, "survivor": survivor, "anchor": anchor}
    db.execute("UPDATE stories SET anchor = :anchor WHERE id = :story", values)
    db.execute("UPDATE items SET story = :survivor WHERE story = :story", values)
    db.execute(
        "UPDATE stories SET merged_into = :survivor WHERE id = :story OR merged_into = :story",
        values,
    )


def merged_into(db: Transaction, survivors: Iterable[int]) -> dict[int, list[int]]:
    """The ids that lead to these stories, by their anchors."""
    found = defaultdict(list)
    query = "SELECT anchor, id FROM stories WHERE merged_into IN (SELECT value FROM json_each(?))"
    for anchor, story in db.execute(query, (key_list(survivors),)):
        found[anchor].append(story)
    return found


def redirect(db: Transaction, merged: Iterable[int], story: int) -> None:
    """Have merged ids lead to `story`. If it is one of them, it is a story again."""
    db.executemany(
        "UPDATE stories SET merged_into = nullif(?, id) WHERE id = ?",
        ((story, old) for old in merged),
    )


def survivor_of(db: Transaction, story: int) -> int | None:
    """The id that a story goes by now, or None if there never was such a story."""
    if abs(story) > _LARGEST_ID:
        return None
    row = db.execute(
        "SELECT coalesce(merged_into, id) FROM stories WHERE id = ?", (story,)
    ).fetchone()
    return row[0] if row else None


def place(db: Transaction, placements: Iterable[Placement]) -> None:
    # The original is looked up because the user may have removed it while linking went on.
    db.executemany(
        """UPDATE items SET story = ?, match = ?,
        duplicate_of = (SELECT key FROM items WHERE key = ?) WHERE key = ?""",
        ((at.story, at.match, at.duplicate_of, at.key) for at in placements),
    )
    settings.advance_revision(db)


def linked_articles(db: Transaction, window: Window) -> dict[int, int]:
    """The story of each article in the window that has one, by key."""
    return dict(_within(db, window, "kind = 'article' AND story IS NOT NULL"))


def loose_posts(db: Transaction, window: Window) -> list[int]:
    return [key for key, _ in _within(db, window, "kind = 'post' AND story IS NULL")]


def coverage(db: Transaction, period: Filters) -> tuple[Indices, Indices]:
    """Each source's latest report of its own on each story, as story ids and times in seconds.

    An article that names no source counts as a source.
    """
    condition, values = period.as_sql()
    row = db.execute(
        f"""SELECT group_concat(story), group_concat(latest) FROM (
            SELECT story, max(time) AS latest FROM items INDEXED BY items_by_time
            WHERE {condition} AND kind = 'article' AND story IS NOT NULL AND duplicate_of IS NULL
            GROUP BY story, coalesce(lower(nullif(source, '')), key)
        )""",
        values,
    ).fetchone()
    return key_array(row[0]), key_array(row[1])


def with_items(db: Transaction, filters: Filters) -> Indices:
    """The stories that hold an item which passes, ascending."""
    condition, values = filters.as_sql()
    query = f"SELECT group_concat(story) FROM items INDEXED BY items_by_time WHERE {condition}"
    return np.unique(key_array(db.execute(query, values).fetchone()[0]))


def _within(db: Transaction, window: Window, condition: str) -> list[tuple[int, int]]:
    select = f"SELECT key, story FROM items INDEXED BY items_by_time WHERE {condition}"
    start, middle, end = map(to_seconds, (window.start, window.middle, window.end))
    earlier = f"{select} AND time >= ? AND time <= ? ORDER BY time DESC LIMIT ?"
    later = f"{select} AND time > ? AND time <= ? ORDER BY time LIMIT ?"
    return [
        *db.execute(earlier, (start, middle, window.most_a_side)),
        *db.execute(later, (middle, end, window.most_a_side)),
    ]
