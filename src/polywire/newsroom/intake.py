"""Storing what a feed or a file lists: each article once, and edits in place."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple

from polywire.newsroom import retention
from polywire.newsroom.identity import Clues, Ids, is_version_of, may_edit
from polywire.newsroom.results import Changes
from polywire.records import Article, Kind
from polywire.store import entries, tasks, tones, words
from polywire.store.database import Database, Transaction
from polywire.store.entries import Entry
from polywire.store.values import hash_of
from polywire.text.copies import page_key

# A fraction of a second of writing, which is how long another writer may have to wait.
_ROWS_A_TRANSACTION = 1000


class _Arrival(NamedTuple):
    entry: Entry
    clues: Clues
    time: datetime


@dataclass(slots=True)
class Intake:
    """One reading of one feed or file, which may come in several batches."""

    origin: int
    now: datetime
    is_polled: bool = False
    wants_full_text: bool = False
    ids_are_final: bool = False
    """An id that the origin has listed before names the same item, however much has changed."""
    _claimed: set[int] = field(default_factory=set)
    """Items that an entry of this reading already stands for, so that no other one can."""

    def take(self, db: Transaction, articles: Sequence[Article], ids: Ids) -> Changes:
        arrivals = self._new_or_changed(db, self._arrivals(articles, ids))
        return _with_unchanged(self._store(db, arrivals), len(articles))

    def take_in_steps(self, database: Database, articles: Sequence[Article], ids: Ids) -> Changes:
        """The same for many rows, in transactions short enough to let other writers in."""
        arrivals = self._arrivals(articles, ids)
        with database.reading() as db:
            arrivals = self._new_or_changed(db, arrivals)
        changes = Changes()
        for start in range(0, len(arrivals), _ROWS_A_TRANSACTION):
            with database.writing() as db:
                # Another process may be adding the same file.
                step = self._new_or_changed(db, arrivals[start : start + _ROWS_A_TRANSACTION])
                changes += self._store(db, step)
        return _with_unchanged(changes, len(articles))

    def _arrivals(self, articles: Sequence[Article], ids: Ids) -> list[_Arrival]:
        listed = self._distinct(articles, ids)
        id_counts = Counter(entry.article.id for entry in listed)
        link_counts = Counter(entry.link_hash for entry in listed)
        return [
            _Arrival(
                entry,
                Clues(ids, id_counts[entry.article.id] == 1, link_counts[entry.link_hash] == 1),
                time,
            )
            for entry, time in zip(listed, self._times(listed), strict=True)
        ]

    def _new_or_changed(self, db: Transaction, arrivals: list[_Arrival]) -> list[_Arrival]:
        """Unchanged entries claim their items, so that no other entry is mistaken for them."""
        remaining = []
        for arrival in arrivals:
            entry, ids = arrival.entry, arrival.clues.ids
            listing = entries.listed_unchanged(db, entry, any_id=ids != "given")
            if listing is None:
                remaining.append(arrival)
            elif listing.item is not None and listing.item not in self._claimed:
                self._claimed.add(listing.item)
                if self.is_polled and listing.id != entry.article.id:
                    entries.note_listing(db, listing.item, entry)
        return remaining

    def _store(self, db: Transaction, arrivals: list[_Arrival]) -> Changes:
        cutoff = retention.cutoff(db, self.now)
        added: dict[Kind, list[int]] = {"article": [], "post": []}
        edited, too_old = [], 0
        for entry, clues, time in arrivals:
            if stored := self._earlier_version(db, entry, clues):
                key = stored.key
                if _differs(entry.article, stored.article) and may_edit(entry, stored, clues.ids):
                    entries.revise(db, key, entry)
                    edited.append(key)
            elif cutoff and time < cutoff:
                too_old += 1
                continue
            elif entries.was_removed(db, entry):
                continue
            else:
                key = entries.insert(db, entry, time, self.now)
                added[entry.article.kind].append(key)
            entries.note_listing(db, key, entry)
            self._claimed.add(key)

        written = added["article"] + added["post"] + edited
        words.index(db, written)
        tasks.add(db, "vector", written)
        tones.queue(db, written)
        tasks.add(db, "story", added["article"])
        tasks.add(db, "reaction", added["post"])
        if self.wants_full_text:
            tasks.add(db, "full_text", added["article"] + edited)
        return Changes(added=len(written) - len(edited), edited=len(edited), too_old=too_old)

    def _distinct(self, articles: Sequence[Article], ids: Ids) -> list[Entry]:
        distinct: dict[tuple[int, str], Entry] = {}
        for article in articles:
            entry = _entry(article, self.origin)
            distinct.setdefault((entry.digest, article.id if ids == "given" else ""), entry)
        return list(distinct.values())

    def _times(self, listed: Sequence[Entry]) -> list[datetime]:
        """An undated entry is new in a live feed, and as old as the row before it in a file."""
        dates = [entry.article.published for entry in listed]
        stand_in = self.now if self.is_polled else next(filter(None, dates), self.now)
        times = []
        for date in dates:
            times.append(min(date or stand_in, self.now))
            if date and not self.is_polled:
                stand_in = date
        return times

    def _earlier_version(
        self, db: Transaction, entry: Entry, clues: Clues
    ) -> entries.Candidate | None:
        versions = [
            stored
            for stored in entries.candidates(db, entry)
            if stored.key not in self._claimed
            and (
                stored.listed_as == entry.article.id
                if self.ids_are_final
                else is_version_of(entry, stored, clues)
            )
        ]
        return min(versions, key=lambda at: _differs(entry.article, at.article), default=None)


def _with_unchanged(changes: Changes, total: int) -> Changes:
    return replace(changes, unchanged=total - changes.added - changes.edited - changes.too_old)


def _entry(article: Article, origin: int) -> Entry:
    if article.published:
        article = replace(article, published=article.published.replace(microsecond=0))
    link = page_key(article.url)
    return Entry(
        article,
        origin,
        digest=hash_of(
            *(article.title, article.text, article.url, article.source),
            *(article.lang, article.kind, str(article.published)),
        ),
        title_hash=hash_of(article.source, article.title or article.text),
        link_hash=hash_of(link) if link else None,
    )


def _differs(new: Article, old: Article) -> bool:
    return replace(new, id=old.id, published=new.published or old.published) != old
