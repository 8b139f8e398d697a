"""More to learn from: the clicks that a log gives only as its readers' histories.

A few thousand impressions hold so few distinct candidates that a network learns which of them were
popular, and does worse the next day than it did untrained. Histories span far more articles.
"""

import numpy as np

from polywire.recommend.impressions import Impressions, Labelled
from polywire.recommend.lists import Lists

_CLICKS_A_READER = 3
_NEGATIVES = 4


def with_past_clicks(labelled: Labelled, seed: int) -> Labelled:
    """Adds an impression for each of a reader's latest past clicks, among other readers' clicks."""
    shown = labelled.impressions
    _, firsts = np.unique(shown.readers, return_index=True)
    histories = shown.histories.take(firsts)
    places = histories.ends[:, None] - 1 - np.arange(_CLICKS_A_READER)
    has_earlier = places > histories.starts[:, None]
    rows, places = firsts[np.nonzero(has_earlier)[0]], places[has_earlier]
    if not len(rows):
        return labelled
    others = np.random.default_rng(seed).choice(histories.flat, (len(rows), _NEGATIVES))
    candidates = np.column_stack([histories.values[places], others])
    widths = np.full(len(rows), 1 + _NEGATIVES)
    every = np.concatenate([np.arange(len(shown)), rows])
    impressions = Impressions(
        shown.readers[every],
        shown.times[every],
        Lists(
            histories.values,
            shown.histories.starts[every],
            np.concatenate([shown.histories.ends, places]),
        ),
        Lists.from_lengths(
            np.concatenate([shown.candidates.flat, candidates.ravel()]),
            np.concatenate([shown.candidates.lengths, widths]),
        ),
    )
    clicked = np.arange(candidates.size) % (1 + _NEGATIVES) == 0
    return Labelled(impressions, np.concatenate([labelled.clicked, clicked]))
