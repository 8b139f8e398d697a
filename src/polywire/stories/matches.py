"""How well each article fits its story."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from polywire.records import Floats, Indices
from polywire.stories.linkage import member_pairs
from polywire.stories.score import words_only
from polywire.stories.tight_groups import TightGroups


def match_scores(
    tight: TightGroups,
    story: Indices,
    probability: Callable[[Indices, Indices], Floats],
) -> Floats:
    """Each original's mean probability with the rest of its story; 1 if it is the whole story."""
    size, group = tight.groups.size, tight.of_original
    several = np.flatnonzero(np.bincount(story) > 1)
    first, second, _ = member_pairs(story, several, several)
    first, second = first[first < second], second[first < second]
    agreement = probability(first, second)
    ends, weights = np.r_[first, second], np.tile(agreement, 2) * size[np.r_[second, first]]
    outside = np.bincount(ends, weights, len(size))

    fellows = size[group] - 1
    inside = fellows * expit(words_only(tight.centrality, 0))
    others = np.bincount(story, size)[story][group] - 1
    mean = (inside + outside[group]) / np.maximum(others, 1)
    return np.where(others > 0, mean, 1).astype(np.float32)
