import numpy as np
import pytest
from scipy.linalg import subspace_angles

from polywire.errors import InputError
from polywire.languages import svcca


def views(count=200, noise=0.3):
    """Two views that share two of their factors."""
    random = np.random.default_rng(0)
    shared = random.normal(size=(count, 2))
    factors = [np.hstack([shared, random.normal(size=(count, 1))]) for _ in range(2)]
    rows = [f @ np.linalg.qr(random.normal(size=(9, 3)))[0].T for f in factors]
    return shared, *(r + noise * random.normal(size=r.shape) + 5 for r in rows)


def named(rows):
    return {str(number): row for number, row in enumerate(rows)}


def test_correlations_are_the_cosines_between_the_two_subspaces(monkeypatch):
    monkeypatch.setattr(svcca, "SYNTAX_VARIANCE", 0.99999)
    monkeypatch.setattr(svcca, "LEARNED_VARIANCE", 0.99999)
    _, first, second = views()
    _, correlations = svcca.project(first, named(first), named(second))
    angles = subspace_angles(first - first.mean(axis=0), second - second.mean(axis=0))
    assert correlations == pytest.approx(np.cos(angles)[::-1])


def test_languages_with_no_learned_vector_get_the_shared_factors():
    shared, first, second = views()
    vectors, _ = svcca.project(first[150:], named(first), named(second[:150]))
    assert vectors.shape == (50, 2)
    assert np.cos(subspace_angles(vectors, shared[150:])).min() > 0.85


def test_too_few_languages_are_refused():
    _, first, second = views(count=4, noise=5)
    with pytest.raises(InputError, match="too few for CCA"):
        svcca.project(first, named(first), named(second))
