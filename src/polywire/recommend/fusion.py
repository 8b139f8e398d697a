"""Late fusion: a candidate's score comes from its dot products with each article of the history."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from polywire.inference.sessions import usable_cores
from polywire.recommend.impressions import HISTORY_LENGTH, Impressions
from polywire.recommend.lists import Lists, blocks
from polywire.records import Floats, Indices

# Round values, checked on MIND's training days.
_TEMPERATURE = 0.35
_HALF_LIFE_CLICKS = 40
# The vectors of a block should stay in a core's cache.
_ARTICLES_AT_ONCE = 2048


def mean_similarity(vectors: Floats, impressions: Impressions) -> Floats:
    """The NaSE paper's late fusion."""
    return _fused(vectors, impressions, lambda products, weights: products @ weights, np.inf)


def interest(vectors: Floats, impressions: Impressions) -> Floats:
    """A soft maximum in place of the mean, with recent clicks counting more.

    A candidate close to one of several interests beats one that is mildly close to them all.
    """

    def soft_maximum(products: Floats, weights: Floats) -> Floats:
        products *= np.float32(1 / _TEMPERATURE)
        return np.log1p(np.expm1(products, out=products) @ weights)

    return _fused(vectors, impressions, soft_maximum, _HALF_LIFE_CLICKS)


def by_blocks(
    histories: Lists, candidates: Lists, size: int, score: Callable[[Lists, Indices], Floats]
) -> Floats:
    """Every candidate's score, from a function of some histories and their padded candidates."""
    scores = np.empty(candidates.offsets[-1], np.float32)

    def fill(rows: Indices) -> None:
        padded, real = candidates.take(rows).padded()
        scores[candidates.entries(rows)] = score(histories.take(rows), padded)[real]

    parts = blocks(histories, candidates, size)
    with ThreadPoolExecutor(usable_cores()) as workers:
        # One reader's request is not worth starting a thread.
        list(workers.map(fill, parts) if len(parts) > 1 else map(fill, parts))
    return scores


def _fused(
    vectors: Floats,
    impressions: Impressions,
    pool: Callable[[Floats, Floats], Floats],
    half_life: float,
) -> Floats:
    """`pool` gets products [list, candidate, click] and weights [list, click, 1]. No history: 0."""

    def score(histories: Lists, candidates: Indices) -> Floats:
        clicks, real = histories.padded()
        ages = histories.lengths[:, None] - np.arange(clicks.shape[1])
        weights = (real * 0.5 ** (ages / half_life)).astype(np.float32)
        weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
        products = vectors[candidates] @ vectors[clicks].transpose(0, 2, 1)
        return pool(products, weights[:, :, None])[:, :, 0]

    histories = impressions.histories.last(HISTORY_LENGTH)
    return by_blocks(histories, impressions.candidates, _ARTICLES_AT_ONCE, score)
