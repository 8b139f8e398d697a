"""The same-story score: the log-odds that two articles, or two groups, report one event.

Its weights began as logistic regressions on the development sets, and were then rounded and moved
to where the clusters of all those sets were best: see `benchmarks/stories_development.py`.
"""

from dataclasses import dataclass

import numpy as np

from polywire.records import Floats, Indices
from polywire.stories.gists import Gists
from polywire.stories.groups import Groups
from polywire.stories.meanings import Meanings

# The same likeness means more where little else is near. Crowding past the upper bounds is not
# held against a pair, since a big story is its own crowd.
_WORD_CROWDING = (0.04, 0.15)
_MEANING_CROWDING = (0.06, 0.38)
# Where two groups in different languages are not both encoded, nothing speaks for them.
_UNSEEN = -1.0
# Within one language, vectors agree more easily than the score across languages expects.
_SAME_LANGUAGE_HANDICAP = 3.0
# At this share of groups with a clear match abroad, faint matches are believed in full.
_MATCHES_ARE_USUAL = 0.7


def by_words(groups: Groups, first: Indices, second: Indices, quiet: Floats | float = 0) -> Floats:
    shared = groups.shared_words(first, second)
    return words_only(shared, quiet) + circumstances(groups, first, second)


def circumstances(groups: Groups, first: Indices, second: Indices) -> Floats:
    """Time and source. Undated articles count as half a day apart, which is usual in a story."""
    late = np.nan_to_num(0.9 * groups.days_apart(first, second) ** 0.8 - 0.55)
    return np.asarray(-late - 4 * groups.shared_source(first, second), dtype=np.float32)


def prospects(groups: Groups, gists: Gists, first: Indices, second: Indices) -> Floats:
    """How promising a pair across languages is before either is encoded."""
    gist, marks = gists.likeness(first, second), groups.shared_marks(first, second)
    return np.asarray(10 * gist + 11 * marks + circumstances(groups, first, second) - 5.5)


@dataclass(frozen=True)
class Score:
    groups: Groups
    language: Indices
    crowding: Floats
    meanings: Meanings | None = None
    prevalence: float = 0.0
    """From 0 where few groups have a match in another language, to 1 where nearly all do."""

    def __call__(self, first: Indices, second: Indices) -> Floats:
        low, high = _WORD_CROWDING
        quiet = high - np.clip((self.crowding[first] + self.crowding[second]) / 2, low, high)
        shared = self.groups.shared_words(first, second)
        setting = circumstances(self.groups, first, second)
        alone = words_only(shared, quiet)
        same = self.language[first] == self.language[second]
        score = np.where(same, alone + setting, np.maximum(alone + setting, _UNSEEN))
        if self.meanings is not None:
            seen = np.flatnonzero(self.meanings.encoded[first] & self.meanings.encoded[second])
            within, across = self._by_meaning(self.meanings, first[seen], second[seen])
            within += 17 * shared[seen] + 14 * quiet[seen]
            within = np.maximum(within, across - _SAME_LANGUAGE_HANDICAP)
            # Languages can be misread, and close ones share words.
            across = np.maximum(across, alone[seen])
            score[seen] = np.where(same[seen], within, across) + setting[seen]
        return score.astype(np.float32)

    def matched_abroad(self) -> Indices:
        """The groups that score above zero with a group in another language."""
        if self.meanings is None:
            return np.zeros(0, dtype=np.intp)
        first, second = self.meanings.pairs
        abroad = self.language[first] != self.language[second]
        pairs = np.stack([first[abroad], second[abroad]])
        return np.unique(pairs[:, self(*pairs) > 0])

    def with_prevalence(self, among: int) -> "Score":
        """In a wire of translations every article has a match abroad; in a real stream few do.

        No one threshold serves both, so clear matches are counted first. A few imagined groups
        without a match keep a handful of articles from proving anything.
        """
        share = len(self.matched_abroad()) / (among + 6)
        prevalence = min(share / _MATCHES_ARE_USUAL, 1.0)
        return Score(self.groups, self.language, self.crowding, self.meanings, prevalence)

    def _by_meaning(
        self, meanings: Meanings, first: Indices, second: Indices
    ) -> tuple[Floats, Floats]:
        low, high = _MEANING_CROWDING
        cosine = meanings.cosine(first, second)
        crowding = meanings.crowding[first, self.language[second]] / 2
        crowding += meanings.crowding[second, self.language[first]] / 2
        quiet = high - np.clip(crowding, low, high)
        within = 10 * cosine + 13 * quiet - 9.3
        across = 15 * cosine + 9 * self.groups.shared_marks(first, second) - 11.5
        across += 4 * meanings.gists.likeness(first, second)
        across += 3 * quiet + self.prevalence * (21 * quiet + 0.5)
        return np.asarray(within), np.asarray(across)


def words_only(shared: Floats, quiet: Floats | float) -> Floats:
    return np.asarray(22 * shared + 24 * quiet - 5.8, dtype=np.float32)
