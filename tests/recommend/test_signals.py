from datetime import UTC, datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polywire import Article
from polywire.inference.pooling import unit
from polywire.recommend.activity import Activity
from polywire.recommend.catalogue import Catalogue
from polywire.recommend.fusion import interest, mean_similarity
from polywire.recommend.impressions import HOUR, Impressions, Labelled
from polywire.recommend.lists import Lists
from polywire.recommend.news import News, Tags
from polywire.recommend.rankers import DEFAULT_RANKER
from polywire.recommend.signals import SIGNALS, Evidence
from polywire.recommend.topics import _largest, topic_vectors

VECTORS = unit(np.random.default_rng(0).normal(size=(12, 16)))
NEWS = News([Article(str(n)) for n in range(12)], [Tags("ab"[n % 2]) for n in range(12)])
CATALOGUE = Catalogue(NEWS, VECTORS, VECTORS, VECTORS)

articles = st.integers(0, 11)
impression = st.tuples(
    st.integers(0, 3),
    st.integers(0, 30).map(lambda hours: hours * HOUR),
    st.lists(articles, max_size=60),
    st.lists(st.tuples(articles, st.booleans()), min_size=1, max_size=6),
)


def labelled_of(rows):
    readers, times, histories, shown = zip(*rows, strict=True)
    candidates = Lists.of([[article for article, _ in row] for row in shown])
    impressions = Impressions(np.array(readers), np.array(times), Lists.of(histories), candidates)
    return Labelled(impressions, np.array([label for row in shown for _, label in row]))


def one(history, candidates, time=0):
    return labelled_of([(0, time, history, [(n, False) for n in candidates])]).impressions


@given(st.lists(impression, min_size=1, max_size=15), st.integers(0, 30), st.randoms())
def test_no_signal_depends_on_its_own_or_later_labels(rows, hour, random):
    labelled = labelled_of(rows)
    asked = labelled.impressions
    times = asked.times[asked.candidates.owners]
    flips = np.array([random.random() < 0.5 for _ in times]) & (times >= hour * HOUR)
    for name, signal in SIGNALS.items():
        before, after = (
            signal(Evidence(CATALOGUE, asked, Activity.of_impressions(Labelled(asked, labels))))
            for labels in (labelled.clicked, labelled.clicked ^ flips)
        )
        assert np.array_equal(before[times <= hour * HOUR], after[times <= hour * HOUR]), name


@given(st.lists(impression, min_size=1, max_size=15))
def test_counts_equal_a_plain_loop(rows):
    labelled = labelled_of(rows)
    events = Activity.of_impressions(labelled)
    [(clicks, expected)] = events.counts(labelled.impressions, [5 * HOUR])
    seen = events.seen_before(labelled.impressions)
    for n in range(len(events)):
        earlier = (events.articles == events.articles[n]) & (events.times < events.times[n])
        recent = earlier & (events.times >= events.times[n] - 5 * HOUR)
        assert clicks[n] == events.clicked[recent].sum()
        assert expected[n] == pytest.approx(events.expected[recent].sum(), abs=1e-4)
        assert seen[n] == (events.readers[earlier] == events.readers[n]).any()


@given(st.lists(impression, min_size=1, max_size=15))
def test_late_fusion_is_the_mean_dot_product_with_the_last_fifty(rows):
    expected = [
        (VECTORS[history[-50:]] @ VECTORS[article]).mean() if history else 0
        for _, _, history, shown in rows
        for article, _ in shown
    ]
    found = mean_similarity(VECTORS, labelled_of(rows).impressions)
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_one_strong_interest_beats_the_middle_of_two():
    vectors = np.array([[1, 0, 0], [0, 1, 0], [0.5, 0.5, 0.5**0.5]], np.float32)
    on_one, between = interest(vectors, one([1, 0], [0, 2]))
    assert np.ptp(mean_similarity(vectors, one([1, 0], [0, 2]))) == 0
    assert on_one > between


def test_recent_clicks_count_more():
    older, newer = interest(np.eye(2, dtype=np.float32), one([0, 1], [0, 1]))
    assert newer > older


def test_a_category_counts_against_its_share_of_the_catalogue():
    read, unread = Evidence(CATALOGUE, one([0, 2, 4], [6, 7]), None).category_lift()
    assert (read, unread) == pytest.approx((np.log(16 / 13), np.log(10 / 13)))


def test_with_no_history_the_fresh_and_the_popular_lead():
    dates = [datetime.fromtimestamp(hours * HOUR, UTC) for hours in (0, 47, 0)]
    news = News([Article("", published=date) for date in dates], [Tags()] * 3)
    clicks = Activity.of_clicks(np.arange(1, 6), np.full(5, 2), np.full(5, 47 * HOUR))
    catalogue = Catalogue(news, *[VECTORS[:3]] * 3)
    stale, fresh, popular = DEFAULT_RANKER.scores(catalogue, one([], [0, 1, 2], 48 * HOUR), clicks)
    assert stale < fresh < popular


def test_the_quick_top_k_is_exact():
    values = np.random.default_rng(0).random((20, 640)).astype(np.float32)
    assert np.array_equal(np.sort(_largest(values, 7)), np.sort(np.argsort(values)[:, -7:]))


def share_of_own_subject(vectors, subjects):
    """Among each article's 20 nearest."""
    products = vectors[::10] @ vectors.T
    nearest = np.argsort(-products)[:, 1:21]
    return (subjects[nearest] == subjects[::10, None]).mean()


def test_topics_bring_one_subjects_articles_together_and_words_and_categories_help():
    random, subjects = np.random.default_rng(0), np.arange(6000) % 61
    vectors = unit(random.normal(size=(61, 48))[subjects] + 1.5 * random.normal(size=(6000, 48)))
    vectors[1] = 0

    def share(titles, categories):
        news = News([Article("", title) for title in titles], list(map(Tags, categories)))
        topics = topic_vectors(news, vectors)
        assert not topics[1].any()
        return share_of_own_subject(topics, subjects)

    blank, names = [""] * 6000, subjects.astype(str)
    alone = share(blank, blank)
    assert 1 - alone < (1 - share_of_own_subject(vectors, subjects)) / 2
    assert 1 - share(names, blank) < (1 - alone) / 2
    assert 1 - share(blank, names) < (1 - alone) / 2
