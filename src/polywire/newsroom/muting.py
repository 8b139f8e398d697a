"""Which of the recent articles a reader has muted."""

from dataclasses import dataclass, field

import numpy as np

from polywire.newsroom.query import parse_query
from polywire.recommend.lists import Flags
from polywire.recommend.pool import Labels
from polywire.records import Indices
from polywire.store import words
from polywire.store.database import Transaction
from polywire.store.readers import Reader

_PHRASES_KEPT = 4096


@dataclass(frozen=True)
class Mutes:
    """Each article's key, story and case-folded source. A phrase is looked up once for all."""

    keys: Indices
    stories: Indices
    sources: Labels
    _matches: dict[str, tuple[Indices, Indices]] = field(default_factory=dict)

    def of(self, db: Transaction, reader: Reader) -> Flags:
        """Those of a muted source or with a muted phrase, and all of a story that headlines one."""
        muted = self.sources.are(tuple(name.casefold() for name in reader.muted_sources))
        for phrase in reader.muted_words:
            for rows in self._matches.get(phrase) or self._match(db, phrase):
                muted[rows] = True
        return muted

    def _match(self, db: Transaction, phrase: str) -> tuple[Indices, Indices]:
        # As one bare piece of a query, so that a final * works and OR is a word like any other.
        piece = "-".join(phrase.lower().translate(dict.fromkeys(map(ord, '"“”„«»'), " ")).split())
        wanted = parse_query(piece).alternatives[0][0]
        in_titles, anywhere = (
            np.isin(self.keys, words.holding(db, wanted, self.keys.min(), column))
            for column in ("title", None)
        )
        headlined = np.isin(self.stories, self.stories[in_titles])
        found = np.flatnonzero(headlined), np.flatnonzero(anywhere)
        if len(self._matches) < _PHRASES_KEPT:
            self._matches[phrase] = found
        return found
