import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polywire.stories import windows
from polywire.stories.linking import Linking, biggest_first
from polywire.stories.windows import join_windows, plan_windows

DAY = 86_400


@pytest.fixture(scope="module", autouse=True)
def _small_windows():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(windows, "LEAST_ARTICLES", 8)
        yield


@given(st.lists(st.floats(0, 40) | st.just(np.nan), max_size=80))
def test_each_article_has_one_window_which_holds_the_day_before_it(days):
    days = np.array(days)
    planned = plan_windows(days * DAY)
    own = np.concatenate([window.rows[window.is_own] for window in planned])
    assert sorted(own) == list(range(len(days)))
    for window in planned:
        for row in window.rows[window.is_own]:
            before = np.flatnonzero((days < days[row] - 1e-6) & (days > days[row] - 0.999))
            assert set(before) <= set(window.rows)


@given(st.integers(0, 10**6))
def test_stories_shorter_than_a_day_come_out_whole(seed):
    random = np.random.default_rng(seed)
    event = random.integers(0, 40, 150)
    days = random.uniform(0, 30, 40)[event] + random.uniform(0, 0.9, 150)
    planned = plan_windows(days * DAY)

    def perfectly(window):
        count = len(window.rows)
        return Linking(biggest_first(event[window.rows]), np.full(count, -1), np.ones(count))

    joined = join_windows(150, [(window, perfectly(window)) for window in planned])
    assert len(planned) > 3
    assert joined.story.tolist() == biggest_first(event).tolist()


def test_a_copy_of_a_copy_names_the_original_in_an_earlier_window():
    def window(rows, is_own, duplicate_of):
        linking = Linking(np.zeros(2, int), np.array(duplicate_of), np.ones(2))
        return windows.Window(np.array(rows), np.array(is_own)), linking

    linked = [window([0, 1], [True, True], [-1, 0]), window([1, 2], [False, True], [-1, 0])]
    assert join_windows(3, linked).duplicate_of.tolist() == [-1, 0, 0]


def test_an_undated_archive_is_one_window():
    assert len(plan_windows(np.r_[np.full(60, np.nan), np.arange(40) * DAY])) == 1
