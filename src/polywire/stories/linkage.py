"""True average linkage over a sparse list of candidate pairs.

Two clusters can only average above zero if some pair of their members does, so the candidates
decide which clusters are compared, while each comparison counts all their pairs. Clusters that
are each other's best match merge in the same round, which gives the result of merging one pair at
a time (reciprocal agglomerative clustering, Sumengen et al. 2021).
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from polywire.records import Indices
from polywire.text.counts import ranges
from polywire.text.matrices import numbered

# Enough for a steady mean. Without a bound, one huge story would cost its size squared.
MOST_PAIRS = 400
_GOLDEN_RATIO = (5**0.5 - 1) / 2

Scores = NDArray[np.floating]
Totals = Callable[[Indices, Indices, Indices], Scores]
"""Given each item's cluster and pairs of clusters: the sum of the scores between their members."""


def average_linkage(
    weights: Scores, pairs: tuple[Indices, Indices], totals: Totals, start: Indices | None = None
) -> Indices:
    """Each item's cluster, numbered from 0. Clusters merge while they average above zero.

    `weights` says how many articles each item stands for, as `totals` must also. Items with one
    label in `start` begin in one cluster.
    """
    cluster = np.arange(len(weights)) if start is None else numbered(start.tolist())
    size = np.bincount(cluster, weights)
    count = len(size)
    first, second = distinct_pairs(cluster[pairs[0]], cluster[pairs[1]])
    if not len(first):
        return cluster
    total = np.asarray(totals(cluster, first, second), dtype=np.float64)
    while (alive := total > 0).any():
        first, second, total = first[alive], second[alive], total[alive]
        partner = _reciprocal_partners(count, first, second, total / (size[first] * size[second]))
        merged = np.minimum(np.arange(count), partner)
        touched = (partner[first] != first) | (partner[second] != second)
        left, right = distinct_pairs(merged[first[touched]], merged[second[touched]])

        # A merged pair's total is the sum over up to four pairs of halves. Some are known.
        owner, one, other = _halves(left, right, partner)
        keys, wanted = first[touched] * count + second[touched], one * count + other
        order = np.argsort(keys)
        place = order[np.searchsorted(keys, wanted, sorter=order).clip(max=len(keys) - 1)]
        parts = total[touched][place]
        if (unknown := keys[place] != wanted).any():
            parts[unknown] = totals(cluster, one[unknown], other[unknown])

        first = np.concatenate([first[~touched], left])
        second = np.concatenate([second[~touched], right])
        total = np.concatenate([total[~touched], np.bincount(owner, parts, len(left))])
        cluster, size = merged[cluster], np.bincount(merged, size, count)
    return np.unique(cluster, return_inverse=True)[1]


def distinct_pairs(first: Indices, second: Indices) -> tuple[Indices, Indices]:
    """Each unordered pair of different items once, the lower first."""
    low, high = np.minimum(first, second).astype(np.intp), np.maximum(first, second).astype(np.intp)
    span = int(high.max(initial=0)) + 1
    keys = np.sort((low * span + high)[low != high])
    return np.divmod(keys[np.diff(keys, prepend=-1) > 0], span)


def member_pairs(
    cluster: Indices, left: Indices, right: Indices, most: int | None = None
) -> tuple[Indices, ...]:
    """Every pair of members of each pair of clusters, and which pair of clusters it is from.

    Two clusters with more than `most` pairs give that many, evenly spread.
    """
    members, sizes = np.argsort(cluster, kind="stable"), np.bincount(cluster)
    starts, counts = sizes.cumsum() - sizes, sizes[left] * sizes[right]
    taken = counts if most is None else np.minimum(counts, most)
    owner = np.repeat(np.arange(len(left)), taken)
    pair = ranges(np.zeros_like(taken), taken)
    # Steps of the golden ratio fall evenly on both clusters' members, whatever their numbers.
    spread = (pair * _GOLDEN_RATIO % 1 * counts[owner]).astype(np.intp)
    one, other = np.divmod(np.where((taken < counts)[owner], spread, pair), sizes[right][owner])
    return members[starts[left][owner] + one], members[starts[right][owner] + other], owner


def involved(cluster: Indices, left: Indices, right: Indices) -> tuple[Indices, ...]:
    """The members of these pairs of clusters, their clusters numbered anew, and the pairs so."""
    needed, places = np.unique(np.concatenate([left, right]), return_inverse=True)
    renumbered = np.full(len(cluster), -1)
    renumbered[needed] = np.arange(len(needed))
    members = np.flatnonzero(renumbered[cluster] >= 0)
    return members, renumbered[cluster[members]], places[: len(left)], places[len(left) :]


def _reciprocal_partners(count: int, first: Indices, second: Indices, score: Scores) -> Indices:
    """For each cluster, the one that it merges with in this round, or itself."""
    # Ties are broken by a hash. By position, a thousand equal items would merge one a round.
    tie = ((first * count + second).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)) >> 32
    rank = (score.astype(np.float32).view(np.uint32).astype(np.uint64) << 32) | tie
    best = np.zeros(count, dtype=np.uint64)
    np.maximum.at(best, first, rank)
    np.maximum.at(best, second, rank)
    mutual = (best[first] == rank) & (best[second] == rank)
    partner = np.arange(count)
    partner[first[mutual]], partner[second[mutual]] = second[mutual], first[mutual]
    return partner


def _halves(left: Indices, right: Indices, partner: Indices) -> tuple[Indices, Indices, Indices]:
    """For pairs of merged clusters, the pairs of their halves, and which pair each belongs to."""
    one = np.concatenate([left, left, partner[left], partner[left]])
    other = np.concatenate([right, partner[right], right, partner[right]])
    split_left, split_right = partner[left] != left, partner[right] != right
    real = np.concatenate(
        [np.ones_like(split_left), split_right, split_left, split_left & split_right]
    )
    owner = np.tile(np.arange(len(left)), 4)[real]
    return owner, np.minimum(one, other)[real], np.maximum(one, other)[real]
