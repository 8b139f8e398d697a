import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from polywire.stories.linkage import average_linkage, member_pairs
from polywire.text.matrices import numbered


def link(scores, weights=None, start=None):
    weights = np.ones(len(scores)) if weights is None else weights

    def totals(cluster, left, right):
        first, second, owner = member_pairs(cluster, left, right)
        return np.bincount(owner, scores[first, second] * weights[first] * weights[second])

    return numbered(average_linkage(weights, np.nonzero(scores > 0), totals, start).tolist())


def random_scores(seed, count, bias):
    half = np.random.default_rng(seed).uniform(-1, 1, (count, count))
    return half + half.T + bias


cases = given(st.integers(0, 10**6), st.integers(2, 40), st.floats(-1.5, 1))


@cases
def test_equals_scipy_though_it_is_given_only_the_positive_pairs(seed, count, bias):
    scores = random_scores(seed, count, bias)
    tree = linkage(squareform(5 - scores, checks=False), "average")
    assert link(scores).tolist() == numbered(fcluster(tree, 5, "distance").tolist()).tolist()


@cases
def test_a_weight_counts_as_that_many_items(seed, count, bias):
    scores = random_scores(seed, count, bias)
    np.fill_diagonal(scores, 100)
    weights = np.random.default_rng(seed).integers(1, 4, count)
    item = np.repeat(np.arange(count), weights)
    assert link(scores, weights)[item].tolist() == link(scores[np.ix_(item, item)]).tolist()


@cases
def test_items_that_start_together_stay_together(seed, count, bias):
    start = np.random.default_rng(seed).integers(0, count, count)
    cluster = link(random_scores(seed, count, bias), start=start)
    assert len(set(zip(start, cluster, strict=True))) == len(set(start))


def test_a_chain_does_not_become_one_cluster():
    distance = np.abs(np.arange(12)[:, None] - np.arange(12))
    assert np.bincount(link(np.where(distance == 1, 1.0, -2.0))).max() == 2


def test_equal_scores_all_merge():
    assert set(link(np.ones((200, 200)))) == {0}
