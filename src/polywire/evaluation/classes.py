"""Scores of a classifier. UMSAB's measure is each language's macro-F1, and their mean."""

import numpy as np
from numpy.typing import NDArray

from polywire.records import Floats, Indices

_CALIBRATION_BINS = 10


def confusion(truth: Indices, predicted: Indices, labels: int) -> Indices:
    """How often the label of each row was taken for the label of each column."""
    return np.bincount(truth * labels + predicted, minlength=labels**2).reshape(labels, labels)


def macro_f1(truth: Indices, predicted: Indices) -> float:
    """From 0 to 100, over the labels that occur on either side, as in scikit-learn."""
    counts = confusion(truth, predicted, int(max(truth.max(), predicted.max())) + 1)
    uses = counts.sum(axis=0) + counts.sum(axis=1)
    return float(np.mean(200 * counts.diagonal()[uses > 0] / uses[uses > 0]))


def f1_by_language(
    truth: Indices, predicted: Indices, languages: NDArray[np.str_]
) -> dict[str, float]:
    return {
        str(language): macro_f1(truth[languages == language], predicted[languages == language])
        for language in np.unique(languages)
    }


def mean_f1(truth: Indices, predicted: Indices, languages: NDArray[np.str_]) -> float:
    return float(np.mean(list(f1_by_language(truth, predicted, languages).values())))


def calibration_error(truth: Indices, probabilities: Floats) -> float:
    """The mean gap between confidence and accuracy, in points (ECE; Guo et al., 2017)."""
    confidence = probabilities.max(axis=1)
    bins = np.minimum(confidence * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
    gaps = np.bincount(bins, weights=confidence - (probabilities.argmax(axis=1) == truth))
    return float(100 * np.abs(gaps).sum() / len(truth))
