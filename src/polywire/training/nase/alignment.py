"""Which tokens of a translation stand for which word: IBM Model 1, in both directions at once."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from polywire.records import Indices
from polywire.text.counts import ranges
from polywire.text.matrices import Sparse, summed

_ROUNDS = 6
# Translations keep roughly to the same order. fast_align (Dyer et al.) starts from this tension.
_TENSION = 4.0
# Added to a word's count, so that a word seen once does not claim all of its sentence.
_SMOOTHING = 1.0


def align(sources: Sequence[Sequence[int]], targets: Sequence[Sequence[int]]) -> Sparse:
    """How often each source number is expected to be translated by each target number."""
    source, target = (
        np.array([number for text in side for number in text], dtype=np.intp)
        for side in (sources, targets)
    )
    source_sizes, target_sizes = (np.array(list(map(len, side))) for side in (sources, targets))
    # A link joins one place in a source text to one place in its translation.
    fan = np.repeat(target_sizes, source_sizes)
    left = np.repeat(np.arange(len(source)), fan)
    right = ranges(np.repeat(target_sizes.cumsum() - target_sizes, source_sizes), fan)
    prior = np.exp(-_TENSION * np.abs(_places(source_sizes)[left] - _places(target_sizes)[right]))

    width = int(target.max()) + 1
    entries, entry = np.unique(source[left] * width + target[right], return_inverse=True)
    word, token = np.divmod(entries, width)
    counts: NDArray[np.floating] = np.ones(len(entries))
    forward = backward = counts
    for _ in range(_ROUNDS):
        # A link counts as far as both directions believe in it (Liang et al.'s agreement).
        belief = _shares(forward[entry] * prior, right) * _shares(backward[entry] * prior, left)
        counts = np.bincount(entry, np.sqrt(belief)) + 1e-12
        forward = counts / (np.bincount(word, counts)[word] + _SMOOTHING)
        backward = counts / (np.bincount(token, counts)[token] + _SMOOTHING)
    return summed(word, token, counts, (int(source.max()) + 1, width))


def _places(sizes: Indices) -> NDArray[np.float64]:
    """How far through its text each word is, from 0 to 1."""
    return np.asarray((ranges(np.zeros_like(sizes), sizes) + 0.5) / np.repeat(sizes, sizes))


def _shares(values: NDArray[np.floating], groups: Indices) -> NDArray[np.float64]:
    return np.asarray(values / np.bincount(groups, values)[groups])
