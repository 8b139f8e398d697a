"""Many lists of different lengths in flat arrays, so that no step loops over impressions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from polywire.records import Indices
from polywire.text.counts import ranges

Flags: TypeAlias = NDArray[np.bool_]


@dataclass(frozen=True)
class Lists:
    """List `i` is `values[starts[i]:ends[i]]`. Lists may share values, as histories do."""

    values: Indices
    starts: Indices
    ends: Indices

    @classmethod
    def of(cls, lists: Sequence[Sequence[int] | Indices]) -> "Lists":
        values = np.fromiter(chain.from_iterable(lists), np.intp)
        return cls.from_lengths(values, np.array([len(entry) for entry in lists], np.intp))

    @classmethod
    def from_lengths(cls, values: Indices, lengths: Indices) -> "Lists":
        ends = np.cumsum(lengths, dtype=np.intp)
        return cls(values, ends - lengths, ends)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, row: int) -> Indices:
        return self.values[self.starts[row] : self.ends[row]]

    @cached_property
    def lengths(self) -> Indices:
        return self.ends - self.starts

    @cached_property
    def owners(self) -> Indices:
        """For each entry of `flat`, the number of its list."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @cached_property
    def offsets(self) -> Indices:
        """Where each list begins in `flat`, and where the last one ends."""
        return np.concatenate([[0], np.cumsum(self.lengths)])

    @cached_property
    def places(self) -> Indices:
        """For each entry of `flat`, its position in its list."""
        return ranges(np.zeros_like(self.starts), self.lengths)

    @cached_property
    def flat(self) -> Indices:
        """All lists, end to end."""
        return self.values[ranges(self.starts, self.lengths)]

    def entries(self, rows: Indices) -> Indices:
        """Where in `flat` the lists of these rows are."""
        return ranges(self.offsets[rows], self.lengths[rows])

    def take(self, rows: Indices) -> "Lists":
        return Lists(self.values, self.starts[rows], self.ends[rows])

    def last(self, count: int) -> "Lists":
        return Lists(self.values, np.maximum(self.starts, self.ends - count), self.ends)

    def where(self, keep: Flags) -> "Lists":
        """Each list with only those entries of `flat` that `keep` marks."""
        lengths = np.bincount(self.owners[keep], minlength=len(self))
        return Lists.from_lengths(self.flat[keep], lengths)

    def padded(self, width: int | None = None) -> tuple[Indices, Flags]:
        """A matrix with a list a row, filled up with zeros, and which of its cells are real."""
        real = np.arange(width or self.lengths.max(initial=1)) < self.lengths[:, None]
        matrix = np.zeros(real.shape, np.intp)
        matrix[real] = self.flat
        return matrix, real


def blocks(histories: Lists, candidates: Lists, cells: int) -> list[Indices]:
    """Rows of like shape, about `cells` articles at a time, so that padding stays small."""
    # Sizes within a factor of 2^(1/4) share a block: a tenth of padding on average.
    widths = np.ceil(4 * np.log2(candidates.lengths + 1))
    order = np.lexsort((histories.lengths, widths))
    block = np.cumsum((histories.lengths + candidates.lengths)[order]) // cells
    cuts = np.flatnonzero((np.diff(block) != 0) | (np.diff(widths[order]) != 0)) + 1
    return np.split(order, cuts) if len(order) else []
