"""The cascade: the same-story score settles most pairs, and a verifier is asked about the rest.

All pairs would take O(n²) calls. Here the sure merges are made first, and one pair of articles
speaks for each two clusters that are still in doubt, the most doubtful first, up to a budget.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from polywire.records import Article, Floats, Indices
from polywire.stories.linkage import distinct_pairs, member_pairs
from polywire.stories.verifier import Verifier

DOUBT = 2.5
"""Log-odds. A pair that is nearer than this to even odds is in doubt."""
# The score sees sources, times and whole texts, which the verifier does not, so it keeps a say.
_VERIFIER_SAY = 0.5

Judge = Callable[[Indices, Indices], Floats]
"""The log-odds of some pairs."""


def verified_pairs(
    log_odds: Floats,
    articles: Sequence[Article],
    first: Indices,
    second: Indices,
    verifier: Verifier,
    shift: float,
) -> Floats:
    """`log_odds` of pairs of articles, with the verifier's say in those that are in doubt."""
    asked = most_doubtful(log_odds + shift, verifier.calls * len(np.unique([first, second])))
    verified = log_odds.copy()
    verified[asked] += _change(log_odds[asked], articles, first[asked], second[asked], verifier)
    return verified


def most_doubtful(log_odds: Floats, budget: float) -> Indices:
    order = np.argsort(np.abs(log_odds), kind="stable")
    return order[np.abs(log_odds[order]) < DOUBT][: int(budget)]


@dataclass(frozen=True)
class Doubts:
    """Groups of articles, after the merges that are sure."""

    cluster: Indices
    """Each group's."""
    size: Floats
    leaders: Sequence[Article]
    """Each group's most typical article."""
    fresh: Indices
    """How many of each group's articles are not in a story yet."""

    def settled(
        self, judge: Judge, pairs: tuple[Indices, Indices], verifier: Verifier, shift: float
    ) -> Judge:
        """`judge`, with each verdict added to all pairs of groups from the same two clusters."""
        left, right = distinct_pairs(self.cluster[pairs[0]], self.cluster[pairs[1]])
        if not len(left):
            return judge
        first, second, owner = member_pairs(self.cluster, left, right)
        scores, weights = judge(first, second), self.size[first] * self.size[second]
        mean = (np.bincount(owner, scores * weights) / np.bincount(owner, weights)).astype(
            np.float32
        )
        # The pair that speaks for two clusters is the one whose score is most like theirs.
        order = np.lexsort((np.abs(scores - mean[owner]), owner))
        typical = order[np.unique(owner[order], return_index=True)[1]]

        has_fresh, has_known = self._ages()
        open_ = np.flatnonzero(has_fresh[left] | has_fresh[right])
        asked = open_[most_doubtful(mean[open_] + shift, verifier.calls * self.fresh.sum())]
        # Two stories that an earlier run left apart stay so, unless the verifier is asked again.
        change = np.where(has_known[left] & has_known[right], -DOUBT, 0).astype(np.float32)
        speakers = typical[asked]
        change[asked] = _change(
            mean[asked], self.leaders, first[speakers], second[speakers], verifier
        )
        keys = left * len(self.cluster) + right

        def verified(one: Indices, other: Indices) -> Floats:
            low, high = np.sort([self.cluster[one], self.cluster[other]], axis=0)
            wanted = low * len(self.cluster) + high
            place = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
            return np.asarray(judge(one, other) + change[place] * (keys[place] == wanted))

        return verified

    def _ages(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        fresh = np.bincount(self.cluster, self.fresh)
        return fresh > 0, fresh < np.bincount(self.cluster, self.size)


def _change(
    log_odds: Floats,
    articles: Sequence[Article],
    first: Indices,
    second: Indices,
    verifier: Verifier,
) -> Floats:
    verdicts = verifier.log_odds([articles[a] for a in first], [articles[b] for b in second])
    return np.asarray(_VERIFIER_SAY * (verdicts - log_odds), dtype=np.float32)
