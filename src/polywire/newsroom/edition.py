"""The recent stories in order of importance, ranked once for all readers."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from polywire.newsroom.muting import Mutes
from polywire.newsroom.ranking import story_weights
from polywire.newsroom.stock import recent_articles
from polywire.recommend.lists import Flags
from polywire.recommend.pool import Labels
from polywire.records import UNKNOWN_LANGUAGE, Indices
from polywire.store.database import Transaction
from polywire.store.filters import Filters
from polywire.store.values import from_seconds

# One outlet's report is not yet a story that a language has missed.
_FEWEST_SOURCES_OF_A_BLIND_SPOT = 2
_MOST_ARTICLES = 100_000


@dataclass(frozen=True)
class Edition:
    story_ids: Indices
    """Best first: the top stories, and after them older ones by their latest article."""
    places: Indices
    """For each article, its story's place in that order."""
    sources: Indices
    """How many each story has."""
    languages: Labels
    mutes: Mutes
    newest: datetime

    @classmethod
    def load(cls, db: Transaction) -> "Edition | None":
        found = recent_articles(db, _MOST_ARTICLES)
        if found is None:
            return None
        ids, starts, owners = np.unique(found.stories, return_index=True, return_inverse=True)
        weighed, weights = story_weights(db, Filters())
        scores = np.zeros(len(ids))
        scores[np.isin(ids, weighed)] = weights[np.isin(weighed, ids)]
        order = np.lexsort((-np.maximum.reduceat(found.seconds, starts), -scores))
        places = np.argsort(order)[owners]

        outlets = Labels.of([source.casefold() for source in found.sources])
        # An article that names no source counts as one, as it does in the ranking.
        voices = np.where(outlets.are(("",)), -found.keys, outlets.numbers)
        sources = np.bincount(np.unique(np.stack([places, voices]), axis=1)[0])
        languages = Labels.of(found.languages.tolist())
        mutes, newest = Mutes(found.keys, places, outlets), from_seconds(int(found.seconds.max()))
        return cls(ids[order], places, sources, languages, mutes, newest)

    def top(self, muted: Flags, languages: tuple[str, ...]) -> Indices:
        """The stories with something to show in one of `languages`, or in any if none is named."""
        shown = ~muted & self.languages.are(languages) if languages else ~muted
        return self.story_ids[self._holding(shown)]

    def share_in(self, languages: tuple[str, ...]) -> float:
        """How many of the stories have an article in one of `languages`, from 0 to 1."""
        return float(self._holding(self.languages.are(languages)).mean())

    def blind_spots(self, muted: Flags, languages: tuple[str, ...]) -> Indices:
        """The stories that several sources report, and none in one of `languages`."""
        foreign = self._holding(~muted & ~self.languages.are((UNKNOWN_LANGUAGE,)))
        missed = foreign & ~self._holding(self.languages.are(languages))
        return self.story_ids[missed & (self.sources >= _FEWEST_SOURCES_OF_A_BLIND_SPOT)]

    def language_counts(self) -> list[tuple[str, int]]:
        """Largest first."""
        counts = zip(
            self.languages.names, np.bincount(self.languages.numbers).tolist(), strict=True
        )
        return sorted((at for at in counts if at[0] != UNKNOWN_LANGUAGE), key=lambda at: -at[1])

    def _holding(self, articles: Flags) -> Flags:
        return np.bincount(self.places[articles], minlength=len(self.story_ids)) > 0
