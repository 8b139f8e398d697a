"""Articles and posts: reading them back, and removing them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np

from polywire.records import Article, Indices
from polywire.store import settings
from polywire.store.database import Transaction
from polywire.store.filters import Filters
from polywire.store.values import (
    from_optional_seconds,
    from_seconds,
    key_array,
    key_list,
    to_seconds,
)


@dataclass(frozen=True, slots=True)
class Item:
    """An article or a post, and its place in the newsroom."""

    key: int
    """Unique and never reused, unlike `article.id`, which two files may share."""
    article: Article
    time: datetime
    """When it was published or, if that is unknown or in the future, when it arrived."""
    story: int | None
    """None until it is linked, and for a post that reacts to no story."""
    duplicate_of: int | None
    """The key of the item that this one is a copy of."""
    match: float | None
    """How well it matches its story, from 0 to 1."""


_SELECT = """
    SELECT key, id, title, coalesce(full_text, text), lang, published, source, url, kind,
        time, story, duplicate_of, match
    FROM items JOIN texts ON item = key"""


def get(db: Transaction, keys: Iterable[int]) -> list[Item]:
    """The items that still exist, in the order of `keys`."""
    keys = list(keys)
    rows = db.execute(f"{_SELECT} WHERE key IN (SELECT value FROM json_each(?))", (key_list(keys),))
    found = {row[0]: _item(row) for row in rows}
    return [found[key] for key in keys if key in found]


def still_as_read(db: Transaction, read: Sequence[Item]) -> list[int]:
    """The places of those items that no other writer has edited or removed since."""
    now = {item.key: item.article for item in get(db, (item.key for item in read))}
    return [place for place, item in enumerate(read) if now.get(item.key) == item.article]


def in_stories(db: Transaction, stories: Iterable[int]) -> list[Item]:
    rows = db.execute(
        f"{_SELECT} WHERE story IN (SELECT value FROM json_each(?)) ORDER BY key",
        (key_list(stories),),
    )
    return [_item(row) for row in rows]


def keys_matching(db: Transaction, filters: Filters) -> Indices:
    """Ascending, which is the order of arrival."""
    condition, values = filters.as_sql()
    index = "items_by_language" if filters.languages else "items_by_time"
    query = f"SELECT group_concat(key) FROM items INDEXED BY {index} WHERE {condition}"
    return np.sort(key_array(db.execute(query, values).fetchone()[0]))


def keys_with_id(db: Transaction, item_id: str, origin: int | None = None) -> list[int]:
    """Every item that a file or a feed lists under this id: any of them, or this one."""
    rows = db.execute(
        """SELECT DISTINCT item FROM listings
        WHERE id = ? AND item IS NOT NULL AND origin = coalesce(?, origin) ORDER BY item""",
        (item_id, origin),
    )
    return [key for (key,) in rows]


def count(db: Transaction, filters: Filters) -> int:
    condition, values = filters.as_sql()
    return int(db.execute(f"SELECT count(*) FROM items WHERE {condition}", values).fetchone()[0])


def times(db: Transaction) -> list[datetime]:
    found = db.execute("SELECT group_concat(time) FROM items INDEXED BY items_by_time").fetchone()
    return list(map(from_seconds, key_array(found[0]).tolist()))


def newest_time(db: Transaction, filters: Filters) -> datetime | None:
    """The time of the latest item that passes and has a story."""
    condition, values = filters.as_sql()
    row = db.execute(
        f"""SELECT time FROM items INDEXED BY items_by_time
        WHERE {condition} AND story IS NOT NULL ORDER BY time DESC LIMIT 1""",
        values,
    ).fetchone()
    return from_seconds(row[0]) if row else None


def remove(db: Transaction, keys: Iterable[int]) -> int:
    """Delete items. A feed that still lists one does not bring it back, but its file would."""
    listed = key_list(keys)
    _promote_copies(db, listed)
    db.execute(
        """DELETE FROM listings WHERE item IN (SELECT value FROM json_each(?))
        AND origin NOT IN (SELECT id FROM feeds)""",
        (listed,),
    )
    query = "DELETE FROM items WHERE key IN (SELECT value FROM json_each(?))"
    if removed := db.execute(query, (listed,)).rowcount:
        settings.advance_revision(db)
    return removed


def remove_older(db: Transaction, cutoff: datetime, limit: int) -> int:
    """Delete up to `limit` items from before `cutoff`."""
    query = "SELECT key, published = time FROM items WHERE time < ? ORDER BY time LIMIT ?"
    rows = db.execute(query, (to_seconds(cutoff), limit)).fetchall()
    # Its date keeps a dated entry from coming back, so it needs no listing to do that.
    db.executemany("DELETE FROM listings WHERE item = ?", ((key,) for key, dated in rows if dated))
    return remove(db, (key for key, _ in rows))


def _promote_copies(db: Transaction, listed: str) -> None:
    """Make the first surviving copy of each doomed original the original of the others."""
    heirs = db.execute(
        """SELECT min(key), duplicate_of FROM items
        WHERE duplicate_of IN (SELECT value FROM json_each(:keys))
            AND key NOT IN (SELECT value FROM json_each(:keys))
        GROUP BY duplicate_of""",
        {"keys": listed},
    ).fetchall()
    db.executemany(
        "UPDATE items SET duplicate_of = nullif(:heir, key) WHERE duplicate_of = :original",
        ({"heir": heir, "original": original} for heir, original in heirs),
    )


def _item(row: tuple[Any, ...]) -> Item:
    key, item_id, title, text, lang, published, source, url, kind, time, *place = row
    article = Article(
        item_id, title, text, lang, from_optional_seconds(published), source, url, kind
    )
    return Item(key, article, from_seconds(time), *place)
