"""Multi-view language vectors (Oncevay et al., 2020): SVD of each view, then CCA between them."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from polywire.errors import InputError

Matrix: TypeAlias = NDArray[np.float64]
View: TypeAlias = Mapping[str, Matrix]
"""A vector for each language."""

# The paper's: the variance that each view keeps, and the weakest correlation that is kept.
SYNTAX_VARIANCE, LEARNED_VARIANCE = 0.65, 0.60
MIN_CORRELATION = 0.5


def project(wanted: Matrix, syntax: View, learned: View) -> tuple[Matrix, Matrix]:
    """Rows of syntax features in the space that both views share, and its correlations.

    Only the fit needs learned vectors, so any language with syntax features can be projected.
    """
    shared = [lang for lang in learned if lang in syntax]
    if len(shared) < 3:
        raise InputError(f"only {len(shared)} of the learned vectors' languages are in URIEL")
    first, second = (np.array([view[lang] for lang in shared]) for view in (syntax, learned))
    whiten_first, whiten_second = _svd(first, SYNTAX_VARIANCE), _svd(second, LEARNED_VARIANCE)
    if (dimensions := whiten_first.shape[1] + whiten_second.shape[1]) >= len(shared):
        raise InputError(
            f"{len(shared)} languages are too few for CCA on {dimensions} dimensions, "
            "where any two views would correlate fully"
        )
    # CCA is the SVD of the whitened views' cross-covariance.
    mean = first.mean(axis=0)
    covariance = ((first - mean) @ whiten_first).T @ (second - second.mean(axis=0)) @ whiten_second
    directions, correlations, _ = np.linalg.svd(covariance, full_matrices=False)
    kept = correlations >= MIN_CORRELATION
    if kept.sum() < 2:
        raise InputError("the learned vectors share fewer than two dimensions with syntax")
    return (wanted - mean) @ whiten_first @ directions[:, kept], correlations


def _svd(rows: Matrix, variance: float) -> Matrix:
    """The map from centred rows to their leading components, each scaled to unit length."""
    _, lengths, axes = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    if not lengths[0] > 0:
        raise InputError("every language has the same vector")
    count = int(np.searchsorted(np.cumsum(lengths**2) / np.sum(lengths**2), variance)) + 1
    return np.asarray(axes[:count].T / lengths[:count])
