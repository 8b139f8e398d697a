"""The first, cheap pass: articles whose words alone show that they report one event."""

from dataclasses import dataclass

import numpy as np

from polywire.records import Floats, Indices
from polywire.stories import neighbours
from polywire.stories.groups import Groups
from polywire.stories.linkage import average_linkage, distinct_pairs, involved
from polywire.stories.originals import Originals
from polywire.stories.score import by_words
from polywire.text.counts import ranges

# Log-odds. Of model-labelled pairs that this joined in a real stream, 99% were right.
_SURE = 2.3
_CANDIDATES, _CANDIDATE_FLOOR = 15, 0.08
# A group's nearest few may be its own story. The next ones show how crowded its subject is.
_CROWD = slice(3, 10)


@dataclass(frozen=True)
class TightGroups:
    of_original: Indices
    groups: Groups
    centrality: Floats
    """Each original's mean likeness to the others of its group."""
    leader: Indices
    """Each group's most central original."""
    languages: list[str]
    pairs: tuple[Indices, Indices]
    """Groups that share words."""
    crowding: Floats
    """Each group's similarity to groups that are near it but, most likely, other stories."""

    @classmethod
    def among(
        cls, originals: Originals, start: Indices | None = None, shift: float = 0.0
    ) -> "TightGroups":
        each = originals.each

        def totals(cluster: Indices, left: Indices, right: Indices) -> Floats:
            members, group, first, second = involved(cluster, left, right)
            pooled = each.pooled(group, members)
            score = by_words(pooled, first, second) - _SURE + min(shift, 0)
            return score * pooled.size[first] * pooled.size[second]

        candidates = neighbours.by_terms(each.words, _CANDIDATES, _CANDIDATE_FLOOR)
        group = average_linkage(each.size, candidates, totals, start)
        groups = each.pooled(group)
        centrality = each.likeness_to_fellows(groups, group)
        by_centrality = np.lexsort((-centrality, group))
        leader = by_centrality[np.unique(group[by_centrality], return_index=True)[1]]
        first, second = neighbours.by_terms(groups.words, _CROWD.stop)
        return cls(
            group,
            groups,
            centrality,
            leader,
            [originals.articles[original].lang for original in leader],
            distinct_pairs(first, second),
            _crowding(len(groups), first, groups.shared_words(first, second)),
        )


def _crowding(count: int, group: Indices, similarity: Floats) -> Floats:
    order, sizes = np.lexsort((-similarity, group)), np.bincount(group, minlength=count)
    rank = ranges(np.zeros_like(sizes), sizes)
    counted = order[(rank >= _CROWD.start) & (rank < _CROWD.stop)]
    total = np.bincount(group[counted], similarity[counted], count)
    return (total / (_CROWD.stop - _CROWD.start)).astype(np.float32)
