from datetime import UTC, datetime

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from polywire import Article
from polywire.recommend.activity import Activity
from polywire.recommend.clicks import ClickLog
from polywire.recommend.impressions import HOUR
from polywire.recommend.news import News, Tags

moments = st.integers(0, 40).map(lambda steps: steps * 1000)
clicks = st.lists(st.tuples(st.integers(0, 4), st.integers(0, 9), moments), min_size=1, max_size=40)
dates = st.lists(st.none() | moments, min_size=10, max_size=10)


def log_of(rows, published):
    articles = [
        Article("", published=(t and datetime.fromtimestamp(t, UTC)) or None) for t in published
    ]
    return ClickLog.of(Activity.of_clicks(*np.array(rows).T), News(articles, [Tags()] * 10), 3)


def is_live(log, published, article, time):
    """By what was known before `time` alone."""
    earlier = log.activity.times[(log.activity.articles == article) & (log.activity.times < time)]
    is_out = bool(published[article]) and published[article] <= time
    born = min([*(earlier + 1), *([published[article]] if is_out else [])], default=-np.inf)
    return max([born, *earlier]) >= time - 3 * HOUR


def read_before(log, reader, time):
    events = log.activity
    return events.articles[(events.readers == reader) & (events.times < time)].tolist()


@given(clicks, dates)
def test_candidates_are_all_that_was_live_and_unread(rows, published):
    log = log_of(rows, published)
    [(_, impressions)] = log.among_all(log.activity.readers, log.activity.times)
    for n, (reader, time) in enumerate(zip(impressions.readers, impressions.times, strict=True)):
        read = read_before(log, reader, time)
        assert impressions.histories[n].tolist() == read
        live = [a for a in range(10) if is_live(log, published, a, time) and a not in read]
        assert sorted(impressions.candidates[n]) == live


@given(clicks, dates)
def test_negatives_are_out_and_unread(rows, published):
    log = log_of(rows, published)
    labelled = log.among_sampled(np.arange(len(log.activity)), negatives=5)
    shown = labelled.impressions
    assert (labelled.clicks == 1).all()
    for n, (reader, time) in enumerate(zip(shown.readers, shown.times, strict=True)):
        candidates = shown.candidates[n].tolist()
        assert len(set(candidates)) == len(candidates)
        assert not set(candidates) & set(read_before(log, reader, time))
        # What is live is looked up once an hour, at its first click.
        first = log.activity.times[log.activity.times // HOUR == time // HOUR][0]
        for article in candidates:
            assert any(is_live(log, published, article, moment) for moment in (first, time))


@given(clicks, st.floats(0, 0.9))
def test_the_split_is_by_time_and_repeats_count_once(rows, share):
    log = log_of(rows, [None] * 10)
    earlier, later = (log.activity.times[part] for part in log.split(share))
    assert len(earlier) + len(later) == len({row[:2] for row in rows})
    assert earlier.max(initial=-1) < later.min(initial=10**9)


def test_the_click_has_no_fixed_place_among_its_negatives():
    log = log_of([(reader, 9, 5000 + reader) for reader in range(200)], [1000] * 10)
    labelled = log.among_sampled(np.arange(200), negatives=4)
    assert len(set(labelled.impressions.candidates.places[labelled.clicked])) >= 4
