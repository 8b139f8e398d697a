import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polywire.evaluation.ranking import accuracy, estimates, recall, variety
from polywire.recommend.impressions import Impressions, Labelled
from polywire.recommend.lists import Lists

entries = st.lists(st.tuples(st.booleans(), st.integers(-3, 3)), min_size=2, max_size=14)
decided = entries.filter(lambda row: len({label for label, _ in row}) == 2)


def labelled_of(labels):
    lists, zeros = Lists.of([range(len(row)) for row in labels]), np.zeros(len(labels), int)
    return Labelled(Impressions(zeros, zeros, lists, lists), np.concatenate(labels).astype(bool))


def by_definition(row):
    pairs = [(a > b) + (a == b) / 2 for hit, a in row if hit for miss, b in row if not miss]
    gains = np.array([label for label, _ in sorted(row, key=lambda entry: -entry[1])])
    discounts = 1 / np.log2(np.arange(len(row)) + 2)
    ndcgs = [gains[:k] @ discounts[:k] / discounts[: min(k, gains.sum())].sum() for k in (5, 10)]
    return [np.mean(pairs), np.mean(1 / (np.flatnonzero(gains) + 1)), *ndcgs]


@given(st.lists(decided, min_size=1, max_size=6))
def test_metrics_equal_their_definitions(rows):
    scores = np.array([score for row in rows for _, score in row], np.float32)
    found = accuracy(labelled_of([[label for label, _ in row] for row in rows]), scores)
    assert list(found) == ["AUC", "MRR", "nDCG@5", "nDCG@10"]
    np.testing.assert_allclose(np.array([*found.values()]).T, list(map(by_definition, rows)))


def test_a_click_that_was_no_candidate_is_a_miss():
    labelled = labelled_of([[0, 1, 0], [0, 0, 1], [0, 0, 0]])
    assert recall(labelled, np.tile(np.float32([3, 2, 1]), 3), k=2).tolist() == [1, 0, 0]


def test_intervals_resample_readers():
    values = np.repeat(np.random.default_rng(0).random(400), 4)
    apart = estimates({"m": values}, np.arange(1600))["m"]
    together = estimates({"m": values}, np.arange(1600) // 4)["m"]
    assert apart.low < apart.mean < apart.high
    assert apart.high - apart.low == pytest.approx(2 * 196 * values.std() / 40, rel=0.1)
    assert together.high - together.low == pytest.approx(2 * (apart.high - apart.low), rel=0.15)


def test_diversity_and_coverage_are_of_the_top_ten():
    vectors = np.repeat(np.eye(2, dtype=np.float32), 10, axis=0)
    lists = Lists.of([range(20)])
    alike = variety(lists, -np.arange(20, dtype=np.float32), vectors)
    mixed = variety(lists, np.float32(np.arange(20) % 2), vectors)
    assert alike == {"diversity": 0, "coverage": 50}
    assert mixed["diversity"] == pytest.approx(100 * 50 / 90)
