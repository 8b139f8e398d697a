"""A site's own users and item ids: their clicks, their recommendations and their erasure."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from polywire.errors import InputError
from polywire.newsroom.readers import reader_name
from polywire.newsroom.receiving import SITE
from polywire.store import items, origins, readers
from polywire.store.database import Database, Transaction


@dataclass(frozen=True, slots=True)
class Click:
    user: str
    item: str
    time: datetime | None = None


def reader_of(user: str) -> str:
    """No account's name has a colon, so a site cannot reach an account's history."""
    return reader_name(f"site:{user}")


def record_clicks(database: Database, clicks: Sequence[Click]) -> list[str]:
    """All or nothing, in order of time. Returns the ids that name no item, or several."""
    now = datetime.now(UTC)
    timed = [(min(at.time or now, now), reader_of(at.user), at.item) for at in clicks]
    with database.writing() as db:
        keys = keys_of(db, {at.item for at in clicks})
        for time, reader, item in sorted(timed, key=lambda at: at[0]):
            if item in keys:
                readers.record(db, reader, keys[item], time, None)
    return sorted({at.item for at in clicks} - keys.keys())


def keys_of(db: Transaction, ids: Iterable[str]) -> dict[str, int]:
    """For those that name one item. An id that the site has sent wins over a file's or a feed's."""
    site = origins.find(db, SITE)
    found = {
        each: items.keys_with_id(db, each, site) or items.keys_with_id(db, each) for each in ids
    }
    return {each: keys[0] for each, keys in found.items() if len(keys) == 1}


def key_of(database: Database, item: str) -> int:
    with database.reading() as db:
        if found := keys_of(db, [item]):
            return found[item]
        count = len(items.keys_with_id(db, item))
    problem = f"{count} files or feeds list an" if count else "there is no"
    raise InputError(f"{problem} item {item!r}")
