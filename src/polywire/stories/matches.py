"""How well each article fits its story."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from polywire.records import Floats, Indices
from polywire.stories.score import words_only
from polywire.stories.tight_groups import TightGroups
from polywire.text.counts import ranges

_NEXT_GROUPS = 24


def match_scores(
    tight: TightGroups,
    story: Indices,
    probability: Callable[[Indices, Indices], Floats],
) -> Floats:
    """Each original's mean probability with the rest of its story; 1 if it is the whole story."""
    size, group = tight.groups.size, tight.of_original
    first, second = _fellows(story)
    ends, weights = np.r_[first, second], size[np.r_[second, first]]
    agreement = np.bincount(ends, np.tile(probability(first, second), 2) * weights, len(size))
    outside = agreement / np.maximum(np.bincount(ends, weights, len(size)), 1)
    outside *= np.bincount(story, size)[story] - size

    fellows = size[group] - 1
    inside = fellows * expit(words_only(tight.centrality, 0))
    others = np.bincount(story, size)[story][group] - 1
    mean = (inside + outside[group]) / np.maximum(others, 1)
    return np.where(others > 0, mean, 1).astype(np.float32)


def _fellows(story: Indices) -> tuple[Indices, Indices]:
    """Each pair of groups in a story; in a huge story, each group with those next in line."""
    order, places = np.argsort(story, kind="stable"), np.arange(len(story))
    later = np.minimum(np.bincount(story).cumsum()[story[order]] - places - 1, _NEXT_GROUPS)
    return np.repeat(order, later), order[ranges(places + 1, later)]
