"""Subscribing to feeds, and describing them without their secrets."""

from collections.abc import Sequence
from datetime import UTC, datetime
from http import HTTPStatus
from typing import TYPE_CHECKING, Literal

from polywire.errors import InputError
from polywire.newsroom.results import Feed
from polywire.sources.web.addresses import redacted
from polywire.store import feeds
from polywire.store.database import Transaction
from polywire.store.feeds import Subscription

if TYPE_CHECKING:
    from polywire.sources import opml


def subscribe(
    db: Transaction, wanted: Sequence["opml.Subscription"], *, allow_private: bool, full_text: bool
) -> set[int]:
    """The ids of these feeds. For one that is known, the options can only be switched on."""
    ids = set()
    for each in wanted:
        feed = feeds.find(db, each.url) or feeds.add(
            db, each.url, each.title, each.site, each.folder
        )
        feeds.choose(db, feed, allow_private or None, full_text or None)
        ids.add(feed)
    return ids


def find(db: Transaction, feed: int | str) -> int:
    """A feed's id, from its id or its address as it was added or as it is shown."""
    found = [
        each.id
        for each in feeds.all_of(db)
        if feed and str(feed) in (str(each.id), each.address, each.moved_to, redacted(each.address))
    ]
    if len(found) != 1:
        problem = "several feeds have the address" if found else "there is no feed"
        raise InputError(f"{problem} {redacted(str(feed))!r}: `polywire feeds` lists their ids")
    return found[0]


def describe(db: Transaction) -> list[Feed]:
    counts, now = feeds.item_counts(db), datetime.now(UTC)
    return [
        Feed(
            id=feed.id,
            url=redacted(feed.address),
            title=feed.title,
            site=redacted(feed.site),
            folder=feed.folder,
            health=_health(feed),
            error=feed.error,
            failures=feed.failures,
            items=counts.get(feed.id, 0),
            checked=feed.checked,
            succeeded=feed.succeeded,
            resting_until=feed.due if feed.due and feed.due > now else None,
            allow_private=feed.allow_private,
            full_text=feed.full_text,
        )
        for feed in feeds.all_of(db)
    ]


def _health(feed: Subscription) -> Literal["new", "ok", "failing", "gone"]:
    if feed.status == HTTPStatus.GONE:
        return "gone"
    if feed.failures:
        return "failing"
    return "ok" if feed.succeeded else "new"
