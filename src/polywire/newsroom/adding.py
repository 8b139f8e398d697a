"""Whatever a user hands over: addresses, OPML lists, files and records."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path

from polywire.errors import InputError
from polywire.newsroom import subscriptions
from polywire.newsroom.full_text import fetch_full_texts
from polywire.newsroom.identity import Ids
from polywire.newsroom.intake import Intake
from polywire.newsroom.polling import Poll, is_due
from polywire.newsroom.results import Changes
from polywire.progress import progress
from polywire.records import Article
from polywire.sources import opml
from polywire.sources.columns import Columns
from polywire.sources.feeds import MAX_FEED_BYTES
from polywire.sources.opening import STANDARD_INPUT, open_bytes, read_bytes
from polywire.sources.table import Inputs, Table, read_batches
from polywire.sources.web.addresses import is_address
from polywire.store import feeds, origins
from polywire.store.database import Database


@dataclass(slots=True)
class Adding:
    """One call of `add`. A source that cannot be used is noted, and the others still go in."""

    database: Database
    columns: Columns | None
    allow_private: bool
    full_text: bool
    origin: str = ""
    """What files are remembered as, in place of their paths."""
    refusals: list[str] = field(default_factory=list)
    _typed: set[str] = field(default_factory=set)
    """Addresses that were named one by one, and not in a list."""

    def read(self, sources: Iterable[Inputs]) -> tuple[Changes, list[opml.Subscription]]:
        """Store the files and records, and gather the feeds."""
        changes, wanted = Changes(), []
        for source in _one_by_one(sources):
            try:
                if is_address(source):
                    wanted.append(opml.Subscription(str(source).strip()))
                    self._typed.add(wanted[-1].url)
                elif isinstance(source, str | Path) and _is_opml(Path(source)):
                    wanted += _read_opml(Path(source))
                else:
                    changes += self._store_tables(source)
            except InputError as error:
                self.refusals.append(f"{error}{_hint(source)}")
        return changes, wanted

    def follow(self, wanted: list[opml.Subscription], deadline: float) -> Changes:
        """Subscribe, and fetch at once. A new address that can never work is dropped again."""
        with self.database.writing() as db:
            before = {feed.id for feed in feeds.all_of(db)}
            ids = subscriptions.subscribe(
                db, wanted, allow_private=self.allow_private, full_text=self.full_text
            )
            due = [
                feed for feed in feeds.all_of(db) if feed.id in ids and is_due(feed, force=False)
            ]
        poll = Poll(self.database, deadline)
        changes = poll.run(due)
        # A list keeps its dead feeds, where the owner can see them beside their titles.
        dropped = {
            feed.id: poll.hopeless[feed.id]
            for feed in due
            if feed.id in poll.hopeless and feed.id not in before and feed.address in self._typed
        }
        with self.database.writing() as db:
            for feed_id, failure in dropped.items():
                origins.remove(db, feed_id)
                self.refusals.append(f"{failure.url}: {failure.error}")
        fetch_full_texts(self.database, deadline, allow_private=False)
        return replace(
            changes,
            feeds_resting=len(ids) - len(due),
            failures=tuple(each for each in changes.failures if each not in dropped.values()),
        )

    def _store_tables(self, source: Inputs) -> Changes:
        changes, now = Changes(), datetime.now(UTC)
        is_stored_file = isinstance(source, str | Path) and Path(source) != STANDARD_INPUT
        with progress("Storing", None, "rows") as advance:
            for name, tables in groupby(read_batches(source, self.columns), lambda at: at.name):
                address = self.origin or (origins.file_address(name) if is_stored_file else "")
                with self.database.writing() as db:
                    origin = origins.find_or_add(db, address)
                intake = Intake(origin, now)
                for table in tables:
                    changes += Changes(unusable=len(table.errors) - len(table.articles))
                    for ids, articles in _by_kind_of_id(table).items():
                        changes += intake.take_in_steps(self.database, articles, ids)
                    advance(len(table.errors))
        return changes


def _one_by_one(sources: Iterable[Inputs]) -> Iterable[Inputs]:
    """A list of addresses is taken for just that, where any other list of strings holds texts."""
    for source in sources:
        if isinstance(source, list | tuple) and source and all(map(_is_place, source)):
            yield from source
        else:
            yield source


def _is_place(source: object) -> bool:
    return isinstance(source, os.PathLike) or (is_address(source) and " " not in str(source))


def _is_opml(path: Path) -> bool:
    """Several readers export their lists as .xml."""
    if path.suffix.lower() == ".xml" and path.is_file():
        with open_bytes(path) as file:
            return b"<opml" in file.read(1024)
    return path.suffix.lower() == ".opml"


def _read_opml(path: Path) -> list[opml.Subscription]:
    content = read_bytes(path, MAX_FEED_BYTES, "a list of feeds")
    try:
        return opml.parse_opml(content)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _hint(source: object) -> str:
    is_missing = isinstance(source, str) and not os.path.exists(source) and source != "-"  # noqa: PTH110
    return " (a web address starts with https://)" if is_missing else ""


def _by_kind_of_id(table: Table) -> dict[Ids, list[Article]]:
    kinds: dict[Ids, list[Article]] = {}
    for row, article in zip(table.rows, table.articles, strict=True):
        if written := table.written_ids[row]:
            ids: Ids = "guids" if table.is_feed else "given"
            kinds.setdefault(ids, []).append(replace(article, id=written))
        else:
            kinds.setdefault("none", []).append(article)
    return kinds
