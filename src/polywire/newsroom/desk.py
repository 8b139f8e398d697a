"""The newsroom as each reader sees it: in their languages, with their mutes and marks."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from polywire.errors import InputError, ModelError
from polywire.newsroom.digests import Digest, Telling, load_digests
from polywire.newsroom.edition import Edition
from polywire.newsroom.latest import Latest
from polywire.newsroom.related import nearest_stories
from polywire.newsroom.results import Recommendation
from polywire.newsroom.room import Newsroom
from polywire.newsroom.stock import Stock
from polywire.recommend.lists import Flags
from polywire.store import habits, marks, readers, stories, vectors
from polywire.store.database import Transaction
from polywire.store.filters import Filters

Action: TypeAlias = Literal["read", "unread", "up", "down", "clear"]
"""`clear` takes a thumb back."""

# Set by eye on a real stream: this close, two stories are as a rule one event.
_SAME_EVENT = 0.68
# Many people keep their browser in English, and follow feeds in another language.
_LEAST_SHARE_OF_A_GUESS = 0.1


@dataclass(frozen=True, slots=True)
class BlindSpot:
    digest: Digest
    nearest: Digest | None
    """A story on the same subject in the reader's languages, as a hint of what this one is."""


class Desk:
    """Threads may share it. While `refresh` is called often, no reader waits for a ranking."""

    def __init__(self, room: Newsroom) -> None:
        self.room = room
        self.editions = Latest(Edition.load)
        self._kept = self.editions, room.recommending.stocks

    def refresh(self) -> None:
        for kept in self._kept:
            kept.may_lag = True
            with self.room.database.reading() as db:
                kept.refresh(db)

    def follow_encoder(self) -> None:
        """After an upgrade the same model may give other vectors. Then every item is queued."""
        with self.room.database.reading() as db:
            stored = vectors.fingerprint(db)
        if stored and stored != self.room.encoding.encoder().fingerprint:
            with self.room.database.working_alone():
                self.room.encoding.adopt()

    def is_current(self) -> bool:
        with self.room.database.reading() as db:
            return all(kept.is_current(db) for kept in self._kept)

    @contextmanager
    def view(self, reader: str, guess: tuple[str, ...] = ()) -> Iterator["View"]:
        """`guess` stands in for the languages of a reader who has named none."""
        with self.room.database.reading() as db:
            yield View(self, db, reader, guess)

    def mark(self, reader: str, digest: Digest, action: Action, key: int | None = None) -> None:
        """It holds for the whole story. What is learnt comes from `key`, or else from the lead."""
        thumb = {"read": None, "up": 1, "down": -1}
        with self.room.database.writing() as db:
            if action != "read":
                is_unread = action == "unread"
                marks.clear(db, reader, digest.story, clicks=is_unread, thumbs=not is_unread)
            if action in thumb:
                readers.record(db, reader, key or digest.lead.key, datetime.now(UTC), thumb[action])

    def forget(self, reader: str) -> None:
        """Their clicks and thumbs. Their wishes stay."""
        with self.room.database.writing() as db:
            marks.forget(db, reader)


class View:
    """One reader's look at one moment."""

    def __init__(self, desk: Desk, db: Transaction, reader: str, guess: tuple[str, ...]) -> None:
        self.db = db
        self.reader = readers.get(db, reader)
        self.languages = self.reader.languages or guess
        self.edition = desk.editions.get(db)
        self._room = desk.room

    @cached_property
    def guess(self) -> tuple[str, ...]:
        """The guessed languages, if the reader has named none and they fit this newsroom."""
        if self.reader.languages or self.edition is None:
            return ()
        fits = self.edition.share_in(self.languages) >= _LEAST_SHARE_OF_A_GUESS
        return self.languages if fits else ()

    def digests(self, ids: Iterable[int], sentences: int = 1) -> list[Digest]:
        return load_digests(self.db, ids, replace(self._telling, sentences=sentences))

    def story(self, story: int, sentences: int = 1) -> Digest:
        """After a merge, an old id gives the surviving story."""
        survivor = stories.survivor_of(self.db, story)
        found = [] if survivor is None else self.digests([survivor], sentences)
        if not found:
            raise InputError(f"there is no story {story}")
        return found[0]

    def top_ids(self) -> list[int]:
        """A guess at the languages puts their stories first, but hides none."""
        if self.edition is None:
            return []
        shown = self.edition.top(self._muted, self.reader.languages)
        if self.guess:
            readable = self.edition.top(self._muted, self.guess)
            shown = np.concatenate([readable, shown[~np.isin(shown, readable)]])
        return list(shown.tolist())

    def recommendations(self, limit: int) -> list[Recommendation]:
        if self._stock is None:
            return []
        languages = self.reader.languages
        if self.guess:
            languages = (*self.guess, *habits.languages_read(self.db, self.reader.name))
        return self._room.recommending.recommend(
            self.reader.name, limit, Filters(languages=languages)
        )

    def history_ids(self, limit: int) -> list[int]:
        return marks.latest_stories(self.db, self.reader.name, limit)

    def blind_spot_ids(self) -> list[int]:
        if not (self.edition and self.languages):
            return []
        return list(self.edition.blind_spots(self._muted, self.languages).tolist())

    def blind_spots(self, ids: Iterable[int]) -> list[BlindSpot]:
        """Without those that their languages cover after all, earlier or as another story."""
        missed = [
            (digest, near[:1])
            for digest in self.digests(ids)
            if not any(code in self.languages for code, _ in digest.spread.languages)
            for near in [self.nearest(digest, self.languages)]
            if not (near and near[0][1] >= _SAME_EVENT)
        ]
        hints = {at.story: at for at in self.digests({s for _, near in missed for s, _ in near})}
        return [BlindSpot(at, hints.get(near[0][0]) if near else None) for at, near in missed]

    def nearest(self, digest: Digest, languages: tuple[str, ...]) -> list[tuple[int, float]]:
        """Other recent stories on its subject, in one of `languages` if any are named."""
        if (stock := self._stock) is None:
            return []
        shown = ~stock.mutes.of(self.db, self.reader)
        if languages:
            shown &= stock.pool.languages.are(languages)
        return nearest_stories(self.db, stock, digest, stock.pool.holding(shown))

    @cached_property
    def _stock(self) -> Stock | None:
        """The news can be read without the model. Its failure shows when the desk is refreshed."""
        with suppress(ModelError):
            return self._room.recommending.stock(self.db)
        return None

    @cached_property
    def _muted(self) -> Flags:
        return self.edition.mutes.of(self.db, self.reader) if self.edition else np.zeros(0, bool)

    @cached_property
    def _telling(self) -> Telling:
        muted = set(self.edition.mutes.keys[self._muted].tolist()) if self.edition else set()
        return Telling(self.reader.name, self.languages, muted)
