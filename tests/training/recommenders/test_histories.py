import numpy as np

from polywire.recommend.impressions import Impressions, Labelled
from polywire.recommend.lists import Lists
from polywire.training.recommenders.histories import with_past_clicks


def test_a_past_click_follows_only_the_clicks_before_it_and_a_reader_counts_once():
    histories = Lists.of([[1, 2, 3, 4, 5], [6, 7], [], [6, 7]])
    shown = Impressions(np.array([0, 1, 2, 1]), np.arange(4), histories, Lists.of([[8, 9]] * 4))
    widened = with_past_clicks(Labelled(shown, np.array([False, True] * 4)), seed=0)
    found = widened.impressions
    examples = [
        (found.histories[row].tolist(), click)
        for row, click in enumerate(found.candidates.flat[widened.clicked])
    ]
    assert examples[:2] == [([1, 2, 3, 4, 5], 9), ([6, 7], 9)]
    assert examples[4:] == [([1, 2, 3, 4], 5), ([1, 2, 3], 4), ([1, 2], 3), ([6], 7)]
