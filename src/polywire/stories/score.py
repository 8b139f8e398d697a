"""The same-story score: the log-odds that two articles, or two groups, report one event.

Its weights began as logistic regressions on the development sets, and were then rounded and moved
to where the clusters of all those sets were best: see `benchmarks/stories_development.py`.
"""

from dataclasses import dataclass, replace

import numpy as np

from polywire.records import Floats, Indices
from polywire.stories.gists import Gists
from polywire.stories.groups import Groups
from polywire.stories.linkage import distinct_pairs
from polywire.stories.meanings import Meanings
from polywire.text.matrices import summed

# The same likeness means more where little else is near. Crowding past the upper bounds is not
# held against a pair, since a big story is its own crowd.
_WORD_CROWDING = (0.04, 0.15)
_MEANING_CROWDING = (0.06, 0.38)
# Among a few articles in a language no crowd can show, and yet they often share a subject.
_FEW_ARTICLES, _UNKNOWN_CROWD = (4, 14), 3.0
# Where two groups in different languages are not both encoded, nothing speaks for them.
_UNSEEN = -1.0
# A language can be misread, so each pair may also pass by the rule for the other kind, with this
# handicap: vectors agree more easily within a language, and across them only brands share words.
_HANDICAP = 3.0
# At this share of groups with a clear match abroad, faint matches are believed in full.
_MATCHES_ARE_USUAL = 0.7
_MOST_SAMPLED = 2000
_LENIENCE = (3.5, 10.0)
# Half of these have a match, so that a handful of articles proves nothing either way.
_IMAGINED_GROUPS = 6


def by_words(groups: Groups, first: Indices, second: Indices, quiet: Floats | float = 0) -> Floats:
    shared = groups.shared_words(first, second)
    return words_only(shared, quiet) + circumstances(groups, first, second)


def circumstances(groups: Groups, first: Indices, second: Indices) -> Floats:
    """Time and source. Undated articles count as half a day apart, which is usual in a story."""
    days = groups.days_apart(first, second)
    late = np.nan_to_num(0.9 * days**0.8 + 0.5 * np.maximum(days - 7, 0) - 0.55)
    return np.asarray(-late - 4 * groups.shared_source(first, second), dtype=np.float32)


def prospects(groups: Groups, gists: Gists, first: Indices, second: Indices) -> Floats:
    """How promising a pair across languages is before either is encoded."""
    gist, marks = gists.likeness(first, second), groups.shared_marks(first, second)
    return np.asarray(10 * gist + 25 * marks + circumstances(groups, first, second) - 5.5)


@dataclass(frozen=True)
class Score:
    groups: Groups
    language: Indices
    crowding: Floats
    meanings: Meanings | None = None
    lenience: float = 0.0
    """Log-odds that are granted to a pair across languages where little else is near it."""

    def __call__(self, first: Indices, second: Indices) -> Floats:
        low, high = _WORD_CROWDING
        quiet = high - np.clip((self.crowding[first] + self.crowding[second]) / 2, low, high)
        shared = self.groups.shared_words(first, second)
        setting = circumstances(self.groups, first, second)
        alone = words_only(shared, quiet)
        same = self.language[first] == self.language[second]
        score = np.where(same, alone + setting, np.maximum(alone - _HANDICAP + setting, _UNSEEN))
        if self.meanings is not None:
            seen = np.flatnonzero(self.meanings.encoded[first] & self.meanings.encoded[second])
            within, across = self._by_meaning(self.meanings, first[seen], second[seen])
            within += 17 * shared[seen] + 14 * quiet[seen]
            within = np.maximum(within, across - _HANDICAP)
            across = np.maximum(across, alone[seen] - _HANDICAP)
            score[seen] = np.where(same[seen], within, across) + setting[seen]
        company = np.bincount(self.language, self.groups.size)[self.language[first]]
        score -= same * np.interp(company, _FEW_ARTICLES, [_UNKNOWN_CROWD, 0])
        return score.astype(np.float32)

    def seen(self, first: Indices, second: Indices) -> tuple[Indices, Indices]:
        """Those of the pairs that there is evidence on: in one language, or both encoded."""
        kept = self.language[first] == self.language[second]
        if self.meanings is not None:
            kept |= self.meanings.encoded[first] & self.meanings.encoded[second]
        return first[kept], second[kept]

    def matches_abroad(self) -> Indices:
        """[2, pairs]: the groups in different languages that score above zero."""
        if self.meanings is None:
            return np.zeros((2, 0), dtype=np.intp)
        first, second = self.meanings.pairs
        pairs = np.stack([first, second])[:, self.language[first] != self.language[second]]
        return pairs[:, self(*pairs) > 0]

    def adapted(self, among: int) -> "Score":
        """This score, believing faint matches as far as the input shows that they are real.

        In a wire of translated extracts nearly every article has a match abroad, often a faint
        one; in a real stream few do, and what is faint is false. No one threshold serves both.
        So clear matches are counted, and then pairs that are known to match only because both
        clearly match a third show how faint a true match can be here.
        """
        if self.meanings is None:
            return self
        clear = self.matches_abroad()
        links = summed(clear.ravel(), clear[::-1].ravel(), 1, (len(self.groups),) * 2)
        first, second = distinct_pairs(*(links[:_MOST_SAMPLED] @ links).nonzero())
        faintest = self._by_meaning(self.meanings, first, second)[1] if len(first) else 0
        needed = np.clip(3.5 - 1.4 * np.quantile(faintest, 0.1), *_LENIENCE)
        share = (len(np.unique(clear)) + _IMAGINED_GROUPS / 2) / (among + _IMAGINED_GROUPS)
        return replace(self, lenience=float(needed * min(share / _MATCHES_ARE_USUAL, 1)))

    def _by_meaning(
        self, meanings: Meanings, first: Indices, second: Indices
    ) -> tuple[Floats, Floats]:
        low, high = _MEANING_CROWDING
        cosine = meanings.cosine(first, second)
        crowding = meanings.crowding[first, self.language[second]] / 2
        crowding += meanings.crowding[second, self.language[first]] / 2
        quiet = high - np.clip(crowding, low, high)
        within = 10 * cosine + 13 * quiet - 9.3
        across = 18 * cosine + 12 * self.groups.shared_marks(first, second) - 13.2
        # What many outlets report at home is likelier to be reported abroad.
        across += 0.7 * np.log(np.minimum(self.groups.size[first] * self.groups.size[second], 20))
        across += 1.5 * meanings.gists.likeness(first, second)
        across += (4 + self.lenience / (high - low)) * quiet
        return np.asarray(within), np.asarray(across)


def words_only(shared: Floats, quiet: Floats | float) -> Floats:
    return np.asarray(22 * shared + 24 * quiet - 5.8, dtype=np.float32)
