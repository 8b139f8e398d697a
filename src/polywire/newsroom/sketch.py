"""A block of vectors at one bit a dimension, from which distances to a query can be estimated.

This is the estimator of RaBitQ (Gao and Long) without its random rotation. A vector x is kept as
the signs of r = x - mean; the query's offset from the mean, q, is rounded to four bits, so that
q . sign(r) takes four passes of AND and popcount; and q . r is about that times |r|² / sum(|r|).
Each block has its own mean, so nothing has to be trained and the archive may drift.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from polywire.records import Floats, Indices

_QUERY_BITS = 4
_PLANES = np.arange(_QUERY_BITS, dtype=np.uint8)[:, None]
_PLANE_VALUES = (2.0 ** np.arange(_QUERY_BITS)).astype(np.float32)
_WORD_BITS = 64


@dataclass(frozen=True, slots=True)
class Sketch:
    keys: Indices
    signs: NDArray[np.uint64]
    """A row for each 64 dimensions and a column for each vector, which NumPy sums fastest."""
    mean: Floats
    squared_length: Floats
    scale: Floats
    positives: Floats
    """How many of each vector's signs are set."""

    @classmethod
    def of(cls, keys: Indices, vectors: Floats) -> Self:
        mean = vectors.mean(axis=0)
        residuals = vectors - mean
        squared_length = np.einsum("ij,ij->i", residuals, residuals)
        scale = squared_length / np.maximum(np.abs(residuals).sum(axis=1), np.float32(1e-9))
        positive = residuals > 0
        signs = np.ascontiguousarray(_packed(positive).T)
        return cls(keys, signs, mean, squared_length, scale, positive.sum(axis=1, dtype=np.float32))

    def cosines(self, query: Floats) -> Floats:
        """An estimate for each vector. The query and the vectors have unit length."""
        offset = query - self.mean
        low = offset.min()
        step = (offset.max() - low) / (2**_QUERY_BITS - 1) or np.float32(1)
        levels = np.rint((offset - low) / step).astype(np.uint8)
        planes = _packed((levels >> _PLANES) & 1)
        overlap = np.bitwise_count(planes[:, :, None] & self.signs).sum(axis=1, dtype=np.uint16)
        over_positives = step * (_PLANE_VALUES @ overlap) + low * self.positives
        over_all = step * np.float32(levels.sum()) + low * len(levels)
        product = self.scale * (2 * over_positives - over_all)
        estimates: Floats = 1 + product - (offset @ offset + self.squared_length) / 2
        return estimates

    def to_bytes(self) -> bytes:
        integers = np.concatenate([[len(self.keys), len(self.mean)], self.keys]).astype("<i8")
        floats = np.concatenate([self.mean, self.squared_length, self.scale, self.positives])
        return integers.tobytes() + self.signs.tobytes() + floats.astype("<f4").tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        count, width = np.frombuffer(data, "<i8", 2).tolist()
        keys = np.frombuffer(data, "<i8", count, offset=16)
        start = 16 + keys.nbytes
        signs = np.frombuffer(data, np.uint64, count * -(-width // _WORD_BITS), offset=start)
        floats = np.frombuffer(data, "<f4", offset=start + signs.nbytes)
        return cls(
            keys, signs.reshape(-1, count), floats[:width], *floats[width:].reshape(3, count)
        )


def _packed(bits: NDArray[np.bool_] | NDArray[np.uint8]) -> NDArray[np.uint64]:
    rows, width = bits.shape
    packed = np.zeros((rows, -(-width // _WORD_BITS) * 8), dtype=np.uint8)
    packed[:, : -(-width // 8)] = np.packbits(bits, axis=1)
    return packed.view(np.uint64)
