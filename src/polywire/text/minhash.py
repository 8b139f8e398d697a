"""Texts that share most of their runs of three words (MinHash bands, then an exact check)."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from polywire.records import Floats, Indices
from polywire.text.counts import Occurrences
from polywire.text.matrices import Sparse, row_products

# Texts with a Jaccard similarity of 0.75 share one of these bands 99.6 times in 100.
_BANDS, _ROWS = 10, 3
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Shingles:
    def __init__(self, found: Occurrences) -> None:
        self._sets = sparse.vstack([_sets(batch) for _, batch in found.batches()], format="csr")
        self._sizes = np.diff(self._sets.indptr)

    def jaccard(self, first: Indices, second: Indices) -> Floats:
        shared = row_products(self._sets, first, second)
        union = np.maximum(self._sizes[first] + self._sizes[second] - shared, 1)
        return np.asarray(shared / union, dtype=np.float32)

    def bands(self) -> NDArray[np.uint64]:
        """[bands, texts]. Similar texts agree in at least one band; 0 stands for too few words."""
        filled = np.flatnonzero(self._sizes)
        shingles = self._sets.indices.astype(np.uint32) + np.uint32(1)
        factors = np.random.default_rng(0).integers(2**31, size=(_BANDS, _ROWS), dtype=np.uint32)
        keys = np.zeros((_BANDS, len(self._sizes)), dtype=np.uint64)
        for band, row in np.ndindex(factors.shape):
            permuted = shingles * (2 * factors[band, row] + 1)
            lowest = np.minimum.reduceat(permuted, self._sets.indptr[filled])
            keys[band, filled] = _mixed(keys[band, filled] + lowest)
        return keys


def _sets(found: Occurrences) -> Sparse:
    word = found.word.astype(np.uint64) + np.uint64(1)
    hashes = _mixed(_mixed(_mixed(word[:-2]) + word[1:-1]) + word[2:])
    whole = found.text[:-2] == found.text[2:]
    columns = (hashes[whole] >> np.uint64(34)).astype(np.int32)
    ends = np.cumsum(np.bincount(found.text[:-2][whole], minlength=found.texts))
    entries = np.ones(len(columns), dtype=np.float32), columns, np.r_[0, ends].astype(np.int32)
    sets = sparse.csr_array(entries, shape=(found.texts, 2**30))
    sets.sum_duplicates()
    sets.data[:] = 1
    return sets


def _mixed(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    values = values * _MIX
    return (values ^ (values >> np.uint64(29))) * _MIX
