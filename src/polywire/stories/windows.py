"""An archive too big to link at once, as overlapping windows of time.

Each window is linked on its own, so they can run anywhere and in any order. It begins with the end
of the one before, and the stories of those shared articles tell which stories continue.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from polywire.records import Indices
from polywire.stories.linking import Linking, biggest_first

# A window's own part has at least this many articles and days.
LEAST_ARTICLES = 30_000
_LEAST_DAYS = 2
# The part that it shares is at least the first many days, and up to the second while that is cheap.
_SHARED_DAYS = (1, 3)
_CHEAP_SHARE = 0.25
_DAY = 86_400


@dataclass(frozen=True)
class Window:
    rows: Indices
    """Ascending."""
    is_own: NDArray[np.bool_]
    """False for the rows that an earlier window has."""


def plan_windows(seconds: NDArray[np.float64]) -> list[Window]:
    """`seconds` is each article's time, or NaN. Without most dates there is just one window.

    An undated article goes with the last dated one before it in the input.
    """
    count, is_dated = len(seconds), ~np.isnan(seconds)
    if 2 * is_dated.sum() <= count:
        return [Window(np.arange(count), np.ones(count, dtype=bool))]
    dated = np.where(is_dated, np.arange(count), np.argmax(is_dated))
    placed = seconds[np.maximum.accumulate(dated)] / _DAY
    order = np.argsort(placed, kind="stable")
    days = placed[order]
    windows, start = [], 0
    while start < count:
        end = max(start + LEAST_ARTICLES, int(np.searchsorted(days, days[start] + _LEAST_DAYS)))
        end = count if count - end < LEAST_ARTICLES // 2 else end
        least, most = np.searchsorted(days, days[start] - np.array(_SHARED_DAYS))
        shared = min(least, max(most, start - int(_CHEAP_SHARE * LEAST_ARTICLES)))
        by_row = np.argsort(order[shared:end])
        windows.append(Window(order[shared:end][by_row], by_row >= start - shared))
        start = end
    return windows


def join_windows(count: int, linked: Iterable[tuple[Window, Linking]]) -> Linking:
    """The whole archive's stories, from its windows in order.

    A story continues the earlier one that has most of its shared articles. Earlier stories are
    never merged, so that one doubtful window cannot chain them.
    """
    story, duplicate_of = np.full(count, -1), np.full(count, -1)
    match, stories = np.ones(count, dtype=np.float32), 0
    for window, linking in linked:
        own, rows = window.is_own, window.rows
        label = stories + np.arange(linking.story.max(initial=-1) + 1)
        stories += len(label)
        pairs = np.stack([linking.story[~own], story[rows[~own]]])
        (later, earlier), votes = np.unique(pairs, axis=1, return_counts=True)
        by_votes = np.lexsort((-votes, later))
        best = by_votes[np.unique(later[by_votes], return_index=True)[1]]
        label[later[best]] = earlier[best]
        story[rows[own]], match[rows[own]] = label[linking.story[own]], linking.match[own]

        is_copy = own & (linking.duplicate_of >= 0)
        copies, originals = rows[is_copy], rows[linking.duplicate_of[is_copy]]
        further = duplicate_of[originals]
        duplicate_of[copies] = np.where(further >= 0, further, originals)
        story[copies] = story[duplicate_of[copies]]
    return Linking(biggest_first(story), duplicate_of, match)
