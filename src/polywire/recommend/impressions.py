"""What a ranker is asked: lists of candidates, each shown to a reader with a history."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from polywire.recommend.lists import Flags, Lists
from polywire.records import Floats, Indices

Integers: TypeAlias = NDArray[np.int64]

HOUR = 3600
# The NaSE paper's, and the usual length on MIND.
HISTORY_LENGTH = 50


@dataclass(frozen=True)
class Impressions:
    """Articles are rows of a catalogue. Labels are kept apart, so a ranker cannot see them."""

    readers: Integers
    """A number for each reader, the same in every log."""
    times: Integers
    """Seconds since 1970."""
    histories: Lists
    """Oldest click first."""
    candidates: Lists

    def __len__(self) -> int:
        return len(self.times)

    def take(self, rows: Indices) -> "Impressions":
        return Impressions(
            self.readers[rows],
            self.times[rows],
            self.histories.take(rows),
            self.candidates.take(rows),
        )


@dataclass(frozen=True)
class Labelled:
    """Impressions, and which of their candidates (in the order of `flat`) were clicked."""

    impressions: Impressions
    clicked: Flags

    def __len__(self) -> int:
        return len(self.impressions)

    @property
    def clicks(self) -> Indices:
        """How many each impression has."""
        return np.bincount(self.impressions.candidates.owners[self.clicked], minlength=len(self))

    def take(self, rows: Indices) -> "Labelled":
        entries = self.impressions.candidates.entries(rows)
        return Labelled(self.impressions.take(rows), self.clicked[entries])

    def decided(self) -> "Labelled":
        """The impressions with a click and a non-click. The others have no right order."""
        clicks, shown = self.clicks, self.impressions.candidates.lengths
        return self.take(np.flatnonzero((clicks > 0) & (clicks < shown)))


def sort_keys(candidates: Lists, scores: Floats) -> Integers:
    """Integers that sort by impression and then by falling score: one sort serves all lists."""
    bits = (scores.astype(np.float32) + np.float32(0)).view(np.int32)  # adding 0 turns -0 into 0
    rising = np.where(bits < 0, bits ^ 0x7FFFFFFF, bits)
    return np.asarray((candidates.owners.astype(np.int64) << 32) - rising)


def ranks(candidates: Lists, scores: Floats) -> Indices:
    """Each candidate's place in its impression, from 1. Ties keep the order of the list."""
    places = np.empty(len(scores), np.intp)
    places[np.argsort(sort_keys(candidates, scores), kind="stable")] = candidates.places + 1
    return places
