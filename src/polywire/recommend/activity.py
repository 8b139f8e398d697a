"""What readers were shown and clicked. Every question about it is asked as of a moment, and is
answered from strictly earlier events, so an impression's own or later labels cannot reach it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from polywire.recommend.impressions import Impressions, Integers, Labelled
from polywire.recommend.lists import Flags
from polywire.records import Floats, Indices

# Sums run through other articles' later events. Whole numbers cancel exactly; floats would not.
_PARTS_A_CLICK = 2**20
# Seconds within a thousand years of 1970 fit below an article's number.
_TIME_BITS = 36
_ARTICLE_BITS = 24
# A log of clicks hides how often an article was shown, and much clicked means much shown. With
# nothing expected, yesterday's hits would lead: that costs 15 points of recall@20 on EB-NeRD's
# training days, and 7 on MIND's.
_EXPECTED_OF_A_BARE_CLICK = 0.5


@dataclass(frozen=True)
class Activity:
    """One entry for each time that a reader met an article."""

    readers: Integers
    articles: Indices
    times: Integers
    clicked: Flags
    expected: Floats
    """The clicks that an average article would have had in its place."""

    @classmethod
    def of_impressions(cls, labelled: Labelled) -> "Activity":
        impressions, shown = labelled.impressions, labelled.impressions.candidates
        expected = (labelled.clicks / np.maximum(shown.lengths, 1)).astype(np.float32)
        readers, times = impressions.readers[shown.owners], impressions.times[shown.owners]
        return cls(readers, shown.flat, times, labelled.clicked, expected[shown.owners])

    @classmethod
    def of_clicks(cls, readers: Integers, articles: Indices, times: Integers) -> "Activity":
        expected = np.full(len(times), _EXPECTED_OF_A_BARE_CLICK, np.float32)
        return cls(readers, articles, times, np.ones(len(times), bool), expected)

    def __len__(self) -> int:
        return len(self.times)

    def take(self, rows: Indices | Flags) -> "Activity":
        return Activity(*(getattr(self, field.name)[rows] for field in fields(self)))

    def joined(self, other: "Activity") -> "Activity":
        columns = ([getattr(part, field.name) for part in (self, other)] for field in fields(self))
        return Activity(*map(np.concatenate, columns))

    def counts(self, asked: Impressions, windows: Sequence[int]) -> list[tuple[Floats, Floats]]:
        """For each window in seconds, every candidate's clicks and expected clicks within it."""
        keys, *totals = self._timeline
        questions = _timed(asked.candidates.flat, asked.times[asked.candidates.owners])
        order = np.argsort(questions)  # Searching in order is many times faster.
        questions = questions[order]
        ends = np.searchsorted(keys, questions)
        answers = np.empty((len(windows), 2, len(order)), np.float32)
        for window, answer in zip(windows, answers, strict=True):
            starts = np.searchsorted(keys, questions - window)
            for total, column in zip(totals, answer, strict=True):
                column[order] = (total[ends] - total[starts]) / _PARTS_A_CLICK
        return [(clicks, expected) for clicks, expected in answers]

    def first_seen(self, articles: int) -> NDArray[np.float64]:
        """When anyone first met each of a catalogue's articles, or infinity."""
        firsts = np.full(articles, np.inf)
        np.minimum.at(firsts, self.articles, self.times.astype(np.float64))
        return firsts

    def seen_before(self, asked: Impressions) -> Flags:
        """For every candidate, whether its reader has met it already."""
        owners = asked.candidates.owners
        if not len(self):
            return np.zeros(len(owners), bool)
        pairs, firsts = self._first_meetings
        questions = _paired(asked.readers[owners], asked.candidates.flat)
        order, places = np.argsort(questions), np.empty(len(questions), np.intp)
        places[order] = np.searchsorted(pairs[:-1], questions[order])
        return np.asarray((pairs[places] == questions) & (firsts[places] < asked.times[owners]))

    @cached_property
    def _timeline(self) -> tuple[Integers, Integers, Integers]:
        """Events by article and time, with running totals of clicks and expected clicks."""
        keys = _timed(self.articles, self.times)
        order = np.argsort(keys)
        clicks, expected = (
            np.concatenate([[0], np.cumsum((values[order] * _PARTS_A_CLICK).astype(np.int64))])
            for values in (self.clicked, self.expected)
        )
        return keys[order], clicks, expected

    @cached_property
    def _first_meetings(self) -> tuple[Integers, Integers]:
        pairs = _paired(self.readers, self.articles)
        order = np.argsort(pairs)
        pairs = pairs[order]
        starts = np.flatnonzero(np.concatenate([[True], pairs[1:] != pairs[:-1]]))
        return pairs[starts], np.minimum.reduceat(self.times[order], starts)


def _timed(articles: Indices, times: Integers) -> Integers:
    return (articles.astype(np.int64) << _TIME_BITS) + times


def _paired(readers: Integers, articles: Indices) -> Integers:
    return (readers << _ARTICLE_BITS) + articles
