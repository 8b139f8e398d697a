"""Asking feeds for news, and keeping each one's health."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from hashlib import blake2b
from http import HTTPStatus
from typing import TYPE_CHECKING

from polywire.errors import InputError
from polywire.newsroom.results import Changes, Failure
from polywire.progress import progress
from polywire.sources.web import schedule
from polywire.sources.web.addresses import redacted
from polywire.sources.web.fetching import Reply, Request, fetch_all
from polywire.store import feeds, images, origins
from polywire.store.database import Database
from polywire.store.feeds import Subscription

if TYPE_CHECKING:
    from polywire.sources.feeds import Feed

_SLOW_DOWN = (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)
_NO_FEED = "not a feed, and no feed was found on the site"


def is_due(feed: Subscription, *, force: bool) -> bool:
    """Not even `force` overrides a server that has asked us to slow down."""
    if force and feed.status not in _SLOW_DOWN:
        return True
    return feed.status != HTTPStatus.GONE and (feed.due is None or feed.due <= datetime.now(UTC))


@dataclass(slots=True)
class Poll:
    """One round of requests. A feed that fails is noted, and never stops the others."""

    database: Database
    deadline: float
    allow_private: bool = False
    hopeless: dict[int, Failure] = field(default_factory=dict)
    """Feeds whose address is refused, or leads to no feed: asking again will not help."""

    def run(self, due: Sequence[Subscription]) -> Changes:
        # Those that a deadline cut off last time come first.
        due = sorted(due, key=lambda feed: feed.checked.timestamp() if feed.checked else 0)
        changes = Changes()
        leads: dict[Subscription, list[str]] = {}
        with progress("Fetching feeds", len(due), "feeds") as advance:
            for position, reply in fetch_all([self._request(feed) for feed in due], self.deadline):
                feed = due[position]
                try:
                    changes += self._receive(feed, reply)
                except InputError as error:
                    # A feed that has worked is never swapped for one that an error page names.
                    if feed.succeeded:
                        changes += self._fail(feed, replace(reply, error=str(error)))
                    else:
                        from polywire.sources.web.pages import feed_addresses

                        leads[feed] = feed_addresses(reply)
                advance(1)
        changes += self._discover(leads)
        return replace(changes, feeds_unreached=len(due) - changes.feeds_checked)

    def _request(self, feed: Subscription) -> Request:
        allowed = self.allow_private or feed.allow_private
        return Request(feed.moved_to or feed.address, allowed, feed.etag, feed.last_modified)

    def _receive(self, feed: Subscription, reply: Reply) -> Changes:
        """Raises InputError if the answer is not a feed."""
        if reply.error:
            return self._fail(feed, reply)
        if reply.status == HTTPStatus.NOT_MODIFIED or _digest(reply) == feed.digest:
            return self._succeed(feed, reply, None)
        return self._succeed(feed, reply, _parse(reply))

    def _discover(self, leads: dict[Subscription, list[str]]) -> Changes:
        """Try each site's likeliest feed address, then the next for those still without one."""
        changes = Changes()
        while leads:
            trying, leads = list(leads.items()), {}
            requests = [replace(self._request(site), address=left[0]) for site, left in trying]
            for position, reply in fetch_all(requests, self.deadline):
                site, (address, *others) = trying[position]
                try:
                    if not reply.error:
                        changes += self._succeed(
                            replace(site, address=address), reply, _parse(reply)
                        )
                        continue
                except InputError:
                    pass
                if others:
                    leads[site] = others
                elif reply.status and reply.status < HTTPStatus.TOO_MANY_REQUESTS:
                    changes += self._fail(site, Reply(_NO_FEED, refused=True))
                else:
                    changes += self._fail(site, reply)
        return changes

    def _succeed(self, feed: Subscription, reply: Reply, parsed: "Feed | None") -> Changes:
        now = datetime.now(UTC)
        confirmed = reply.status == HTTPStatus.NOT_MODIFIED
        polled = replace(
            feed,
            moved_to=reply.address if reply.moved else feed.moved_to,
            # A 304 may bring newer validators, and otherwise confirms the old ones.
            etag=reply.headers.get("etag", feed.etag if confirmed else ""),
            last_modified=reply.headers.get(
                "last-modified", feed.last_modified if confirmed else ""
            ),
            checked=now,
            succeeded=now,
            due=now + schedule.rest_after_success(reply.headers, now),
            status=reply.status,
            failures=0,
            error="",
        )
        changes = Changes(feeds_checked=1)
        with self.database.writing() as db:
            if not feeds.exists(db, feed.id):
                return changes
            if not feed.succeeded and (twin := feeds.twin_of(db, polled)):
                feeds.choose(db, twin, None, feed.full_text or None)
                origins.remove(db, feed.id)
                return changes
            if parsed:
                from polywire.newsroom.intake import Intake

                articles = [entry.article for entry in parsed.entries if entry.article.content]
                intake = Intake(feed.id, now, is_polled=True, wants_full_text=feed.full_text)
                changes += intake.take(db, articles, "guids")
                pictures = {each.article.id: each.image for each in parsed.entries if each.image}
                images.save(db, feed.id, pictures)
                polled = replace(
                    polled,
                    title=feed.title or parsed.title,
                    site=parsed.site or feed.site,
                    digest=_digest(reply),
                )
            feeds.save_poll(db, polled)
        return changes

    def _fail(self, feed: Subscription, reply: Reply) -> Changes:
        now, failures = datetime.now(UTC), feed.failures + 1
        failed = replace(
            feed,
            # The move may have been a mistake, or a hotel's login page.
            moved_to="",
            checked=now,
            # A refusal troubles no server, and --allow-private should work at once.
            due=None
            if reply.refused
            else now + schedule.rest_after_failure(reply.headers, now, failures),
            status=reply.status,
            failures=failures,
            error=reply.error,
        )
        with self.database.writing() as db:
            feeds.save_poll(db, failed)
        failure = Failure(redacted(feed.address), reply.error)
        if reply.refused:
            self.hopeless[feed.id] = failure
        return Changes(feeds_checked=1, failures=(failure,))


def _digest(reply: Reply) -> str:
    return blake2b(reply.body, digest_size=16).hexdigest()


def _parse(reply: Reply) -> "Feed":
    # The parsers take longer to import than 200 unchanged feeds take to poll.
    from polywire.sources.feeds import parse_feed

    # Relative links would inherit a password, and a link such as "#top" a token too.
    base = redacted(reply.address)
    return parse_feed(reply.body, url=base, content_type=reply.headers.get("content-type"))
