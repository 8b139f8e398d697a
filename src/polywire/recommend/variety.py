"""Choosing a list that is good as a whole: maximal marginal relevance (Carbonell and Goldstein)."""

from collections.abc import Sequence

import numpy as np

from polywire.records import Floats, Indices

# Unrelated stories are about this close, and two halves of one event about this.
_UNRELATED, _ALIKE = 0.15, 0.6
# In standard deviations of relevance: what looking like an earlier pick costs, and what each
# earlier pick of the same interest, source or language does, the first more than the later ones.
_LIKENESS_COST = 6.0
_REPEAT_COST = 2.0


def varied(
    relevance: Floats, vectors: Floats, groupings: Sequence[Indices], variety: float, count: int
) -> Indices:
    """`count` rows, best first. Each grouping numbers every row's group, or has -1 for none."""
    groups = np.array(groupings)
    likeness = np.zeros(len(relevance), np.float32)
    repeats = np.zeros(groups.shape, np.float32)
    # At a variety of 1, relevance still breaks ties.
    worth = max(1 - variety, 1e-3) * relevance.astype(np.float64)
    picks = []
    for _ in range(min(count, len(relevance))):
        cost = _LIKENESS_COST * likeness + _REPEAT_COST * np.log1p(repeats).sum(axis=0)
        pick = int(np.argmax(worth - variety * cost))
        picks.append(pick)
        worth[pick] = -np.inf
        closeness = (vectors @ vectors[pick] - _UNRELATED) / (_ALIKE - _UNRELATED)
        likeness = np.maximum(likeness, np.maximum(closeness, 0) ** 2)
        repeats += (groups == groups[:, [pick]]) & (groups >= 0)
    return np.array(picks, np.intp)
