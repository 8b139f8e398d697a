"""How well a grouping agrees with the true one."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Scores:
    precision: float
    recall: float

    @property
    def f1(self) -> float:
        total = self.precision + self.recall
        return 2 * self.precision * self.recall / total if total else 0.0


def bcubed(predicted: ArrayLike, truth: ArrayLike) -> Scores:
    """Bagga and Baldwin's measure: for each item, how much its two groups overlap."""
    found, true = (np.unique(labels, return_inverse=True)[1] for labels in (predicted, truth))
    _, cell, sizes = np.unique(found * len(true) + true, return_inverse=True, return_counts=True)
    shared = sizes[cell]
    return Scores(*(float((shared / np.bincount(side)[side]).mean()) for side in (found, true)))
