"""What is known about articles, or about groups of them, before any is encoded."""

from dataclasses import dataclass

import numpy as np

from polywire.records import Floats, Indices
from polywire.text.matrices import (
    Sparse,
    paired_products,
    products_but_largest,
    row_products,
    summed,
)


@dataclass(frozen=True)
class Groups:
    """One row a group. Each is the mean of its articles' rows, so that the product of two rows is
    the average over all pairs of their articles."""

    size: Floats
    words: Sparse
    marks: Sparse
    sources: Sparse
    days: Floats
    """The mean time of publication, or NaN."""

    def __len__(self) -> int:
        return len(self.size)

    def pooled(self, group: Indices, rows: Indices | None = None) -> "Groups":
        """`rows` (by default all) gathered into groups numbered from 0."""
        rows = np.arange(len(self)) if rows is None else rows
        size = np.bincount(group, self.size[rows]).astype(np.float32)
        mean = summed(group, rows, self.size[rows] / size[group], (len(size), len(self)))
        matrices = [mean @ matrix for matrix in (self.words, self.marks, self.sources)]
        for matrix in matrices:
            matrix.sort_indices()
        with np.errstate(invalid="ignore"):
            days = (mean @ np.nan_to_num(self.days)) / (mean @ ~np.isnan(self.days))
        return Groups(size, matrices[0], matrices[1], matrices[2], days)

    def likeness_to_fellows(self, pooled: "Groups", group: Indices) -> Floats:
        """For single articles: the mean of the words each shares with the rest of its group."""
        size = pooled.size[group]
        with_all = paired_products(self.words, np.arange(len(self)), pooled.words, group) * size
        return (np.maximum(with_all - 1, 0) / np.maximum(size - 1, 1)).astype(np.float32)

    def shared_words(self, first: Indices, second: Indices) -> Floats:
        return row_products(self.words, first, second)

    def shared_marks(self, first: Indices, second: Indices) -> Floats:
        """Apart from the strongest: one shared name is a shared subject, several are an event."""
        return products_but_largest(self.marks, first, second)

    def shared_source(self, first: Indices, second: Indices) -> Floats:
        return row_products(self.sources, first, second)

    def days_apart(self, first: Indices, second: Indices) -> Floats:
        return np.asarray(np.abs(self.days[first] - self.days[second]))
