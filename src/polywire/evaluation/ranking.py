"""Ranking metrics as MIND's official scorer defines them: per impression, and then averaged."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from polywire.recommend.impressions import Integers, Labelled, ranks, sort_keys
from polywire.recommend.lists import Lists
from polywire.records import Floats

Values: TypeAlias = NDArray[np.float64]

_RESAMPLES = 1000
_SHOWN = 10
# Diversity is a mean over lists, and this many fix it to the decimal that is printed.
_DIVERSITY_LISTS = 5000


@dataclass(frozen=True, slots=True)
class Estimate:
    """A mean and its 95% interval, in percent."""

    mean: float
    low: float
    high: float


def accuracy(labelled: Labelled, scores: Floats) -> dict[str, Values]:
    """AUC, MRR, nDCG@5 and nDCG@10 of each impression. Each needs a click and a non-click."""
    candidates, clicks = labelled.impressions.candidates, labelled.clicks
    owners = candidates.owners[labelled.clicked]
    rank = ranks(candidates, scores)[labelled.clicked]

    def total(values: NDArray[np.floating]) -> Values:
        return np.asarray(np.bincount(owners, values, minlength=len(labelled)), np.float64)

    # AUC is the Mann-Whitney statistic, in which tied candidates share their mean rank.
    keys = sort_keys(candidates, scores)
    ordered, own = np.sort(keys), keys[labelled.clicked]
    tied_rank = (np.searchsorted(ordered, own) + 1 + np.searchsorted(ordered, own, "right")) / 2
    wrong_pairs = total(tied_rank - candidates.offsets[owners]) - clicks * (clicks + 1) / 2
    metrics = {
        "AUC": 1 - wrong_pairs / (clicks * (candidates.lengths - clicks)),
        "MRR": total(1 / rank) / clicks,
    }
    for k in (5, 10):
        ideal = np.cumsum(1 / np.log2(np.arange(k) + 2))[np.minimum(clicks, k) - 1]
        metrics[f"nDCG@{k}"] = total((rank <= k) / np.log2(rank + 1)) / ideal
    return metrics


def recall(labelled: Labelled, scores: Floats, k: int) -> Values:
    """For impressions that stand for one click each: whether the top k hold it."""
    candidates = labelled.impressions.candidates
    found = labelled.clicked & (ranks(candidates, scores) <= k)
    return np.bincount(candidates.owners[found], minlength=len(labelled)).astype(np.float64)


def estimates(metrics: Mapping[str, Values], readers: Integers) -> dict[str, Estimate]:
    """Bootstrap intervals. Whole readers are resampled, since a reader's impressions are alike."""
    _, reader = np.unique(readers, return_inverse=True)
    columns = [*metrics.values(), np.ones(len(readers))]
    sums = np.stack([np.bincount(reader, column) for column in columns])
    random, count = np.random.default_rng(0), sums.shape[1]
    draws = (random.integers(count, size=count, dtype=np.int32) for _ in range(_RESAMPLES))
    totals = np.array([sums @ np.bincount(drawn, minlength=count) for drawn in draws])
    lows, highs = 100 * np.quantile(totals[:, :-1] / totals[:, -1:], [0.025, 0.975], axis=0)
    return {
        name: Estimate(100 * float(values.mean()), float(low), float(high))
        for (name, values), low, high in zip(metrics.items(), lows, highs, strict=True)
    }


def variety(candidates: Lists, scores: Floats, vectors: Floats) -> dict[str, float]:
    """Of the top tens, in percent: their mean cosine distance, and the candidates they reach."""
    top = candidates.where(ranks(candidates, scores) <= _SHOWN)
    reached, offered = (np.count_nonzero(np.bincount(lists.flat)) for lists in (top, candidates))
    several = np.flatnonzero(top.lengths > 1)
    top = top.take(several[:: len(several) // _DIVERSITY_LISTS + 1])
    members = (np.ones(len(top.flat), np.float32), top.flat, top.offsets)
    lists = sparse.csr_array(members, shape=(len(top), len(vectors)))
    # The squared length of a sum is the sum of all its pairs' products, each with itself included.
    products = np.square(lists @ vectors).sum(axis=1) - lists @ np.square(vectors).sum(axis=1)
    cosines = products / (top.lengths * (top.lengths - 1))
    diversity = 1 - cosines.mean() if len(top) else 0.0
    return {"diversity": 100 * float(diversity), "coverage": 100 * float(reached / offered)}
