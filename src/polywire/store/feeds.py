"""Subscriptions, and what each one's last poll left behind."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, fields
from datetime import datetime

from polywire.store import origins
from polywire.store.database import Transaction
from polywire.store.values import from_optional_seconds, key_list, to_seconds


@dataclass(frozen=True, slots=True)
class Subscription:
    """A feed as it is stored. Its addresses may hold a password, so never show them as they are."""

    id: int
    address: str = field(repr=False)
    title: str
    site: str
    folder: str
    allow_private: bool
    full_text: bool
    moved_to: str = field(repr=False)
    """Where permanent redirects last led."""
    etag: str
    last_modified: str
    digest: str
    """Of the last body, for servers that answer no conditional request."""
    checked: datetime | None
    succeeded: datetime | None
    due: datetime | None
    """It is left alone until then."""
    status: int | None
    """Of the last HTTP answer, if there was one."""
    failures: int
    """In a row."""
    error: str


_COLUMNS = [column.name for column in fields(Subscription)]
_TIMES = ("checked", "succeeded", "due")
_CHOSEN_BY_OWNER = ("allow_private", "full_text")


def all_of(db: Transaction) -> list[Subscription]:
    query = f"SELECT {', '.join(_COLUMNS)} FROM feeds JOIN origins USING (id) ORDER BY id"
    rows = [dict(zip(_COLUMNS, row, strict=True)) for row in db.execute(query)]
    for row in rows:
        row.update({name: from_optional_seconds(row[name]) for name in _TIMES})
        row.update({name: bool(row[name]) for name in _CHOSEN_BY_OWNER})
    return [Subscription(**row) for row in rows]


def find(db: Transaction, address: str, besides: int | None = None) -> int | None:
    """The feed that was added under this address, or has moved to it."""
    row = db.execute(
        """SELECT id FROM (
            SELECT id FROM origins JOIN feeds USING (id) WHERE address = :address
            UNION ALL SELECT id FROM feeds WHERE moved_to = nullif(:address, '')
        ) WHERE id IS NOT :besides""",
        {"address": address, "besides": besides},
    ).fetchone()
    return row[0] if row else None


def exists(db: Transaction, feed: int) -> bool:
    return db.execute("SELECT 1 FROM feeds WHERE id = ?", (feed,)).fetchone() is not None


def add(db: Transaction, address: str, title: str, site: str, folder: str) -> int:
    feed = origins.find_or_add(db, address)
    db.execute(
        "INSERT INTO feeds (id, title, site, folder) VALUES (?, ?, ?, ?)",
        (feed, title, site, folder),
    )
    return feed


def choose(db: Transaction, feed: int, allow_private: bool | None, full_text: bool | None) -> None:
    """Change the options that are not None."""
    db.execute(
        """UPDATE feeds SET allow_private = coalesce(?, allow_private),
        full_text = coalesce(?, full_text) WHERE id = ?""",
        (allow_private, full_text, feed),
    )


def save_poll(db: Transaction, feed: Subscription) -> None:
    values = asdict(feed) | {name: to_seconds(getattr(feed, name)) for name in _TIMES}
    polled = [name for name in _COLUMNS if name not in ("id", "address", *_CHOSEN_BY_OWNER)]
    assignments = ", ".join(f"{name} = :{name}" for name in polled)
    db.execute(f"UPDATE feeds SET {assignments} WHERE id = :id", values)
    db.execute(
        "UPDATE origins SET address = :address WHERE id = :id AND address != :address", values
    )


def item_counts(db: Transaction) -> dict[int, int]:
    return dict(db.execute("SELECT origin, count(item) FROM listings GROUP BY origin"))


def may_reach_private(db: Transaction, keys: Iterable[int]) -> set[int]:
    """Those of the items that came from a feed which is allowed on private addresses."""
    rows = db.execute(
        """SELECT key FROM items JOIN feeds ON feeds.id = origin
        WHERE allow_private AND key IN (SELECT value FROM json_each(?))""",
        (key_list(keys),),
    )
    return {key for (key,) in rows}


def twin_of(db: Transaction, feed: Subscription) -> int | None:
    """Another subscription that already leads to where this one does."""
    return find(db, feed.address, feed.id) or find(db, feed.moved_to, feed.id)
