import numpy as np

from polywire.inference.pooling import unit
from polywire.recommend.activity import Activity
from polywire.recommend.feed import Taste, choose
from polywire.recommend.pool import Labels, Pool
from polywire.recommend.rankers import DEFAULT_RANKER

NOW = 10**9
NO_CLICKS = Activity.of_clicks(*np.zeros((3, 0), np.int64))


def vectors_about(subjects, seed=0):
    """Stories of one subject are about 0.5 alike, and others not at all."""
    noise = unit(np.random.default_rng(seed).normal(size=(len(subjects), 512)))
    return unit(np.eye(512)[subjects] + noise)


def picked(subjects, liked=(), disliked=(), *, coverage=None, languages=None, variety=0.3, count=4):
    size = len(subjects)
    pool = Pool.of(
        np.ones(size, np.intp),
        vectors_about(subjects),
        np.full(size, NOW),
        Labels.of(languages or ["en"] * size),
        Labels.of([str(n) for n in range(size)]),
        np.array(coverage or [1] * size, np.float32),
    )
    feedback = (vectors_about(list(each), seed=1) for each in (liked, disliked))
    taste = Taste(*feedback, np.ones(size, bool), (), True, variety)
    return [pick.story for pick in choose(pool, taste, DEFAULT_RANKER, NO_CLICKS, NOW, count)]


def test_with_no_history_broad_stories_come_before_one_offs_in_other_languages():
    languages = ["en", "en", "en", "sw", "th", "ko"]
    found = picked([*range(6)], coverage=[12, 8, 5, 1, 1, 1], languages=languages, count=3)
    assert found == [0, 1, 2]


def test_the_stronger_interest_comes_first_then_the_weaker_and_the_disliked_last():
    subjects = np.arange(16) % 4
    found = picked(subjects, liked=[2, 2, 1], disliked=[3], variety=0, count=16)
    assert subjects[found].tolist() == [2] * 4 + [1] * 4 + [0] * 4 + [3] * 4


def test_the_shortlist_of_a_large_pool_keeps_a_minor_interest():
    subjects = np.array([0] * 600 + [1] * 20 + [*range(2, 100)] * 6)
    found = picked(subjects, liked=[1, 0, 0, 0], count=20)
    assert subjects[found[0]] == 0
    assert 1 in subjects[found]
