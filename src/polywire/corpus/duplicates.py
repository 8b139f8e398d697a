"""The one step of cleaning that needs the rows before: which rows repeat an earlier one."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polywire.corpus.inspection import Inspection, Verdict
from polywire.corpus.sketches import LEAST_ESTIMATE, SIGNATURE_SIZE, Keys, similarities
from polywire.records import Indices

NO_ROW = -1


class Decision(NamedTuple):
    verdicts: NDArray[np.int8]
    originals: Indices
    """For a duplicate, the row that it repeats, counted from 0 over all batches; or `NO_ROW`."""


class Duplicates:
    """Takes inspections in the corpus's order. How the rows were batched changes nothing."""

    def __init__(self) -> None:
        self._rows = 0
        self._by_hash, self._by_key = _FirstSeen(), _FirstSeen()
        self._signatures = np.zeros((0, SIGNATURE_SIZE), np.uint8)

    def decide(self, inspection: Inspection) -> Decision:
        verdicts = inspection.verdicts.copy()
        rows = self._rows + np.arange(len(verdicts))
        self._rows += len(rows)
        first = self._by_hash.add(inspection.hashes, rows)
        repeats = (first != rows) & (verdicts != Verdict.UNREADABLE)
        originals = np.where(repeats, first, NO_ROW)
        verdicts[repeats] = Verdict.DUPLICATE
        if len(inspection.keys):
            sketched = np.flatnonzero(inspection.verdicts == Verdict.KEPT)
            new = ~repeats[sketched]
            self._remember(rows[sketched], inspection)
            later, earlier = self._near(rows[sketched[new]], inspection.keys[new])
            verdicts[later - rows[0]] = Verdict.NEAR_DUPLICATE
            originals[later - rows[0]] = earlier
        return Decision(verdicts, originals)

    def _remember(self, rows: Indices, inspection: Inspection) -> None:
        if self._rows > len(self._signatures):
            grown = np.zeros((2 * self._rows, SIGNATURE_SIZE), np.uint8)
            grown[: len(self._signatures)] = self._signatures
            self._signatures = grown
        self._signatures[rows] = inspection.signatures

    def _near(self, rows: Indices, keys: Keys) -> tuple[Indices, Indices]:
        """The rows that are like the first row with one of their keys, and the earliest such."""
        owners = np.broadcast_to(rows[:, None], keys.shape)[keys != 0]
        first = self._by_key.add(keys[keys != 0], owners)
        later, earlier = np.unique(np.stack([owners, first])[:, owners != first], axis=1)
        alike = similarities(self._signatures[later], self._signatures[earlier]) >= LEAST_ESTIMATE
        found, places = np.unique(later[alike], return_index=True)
        return found, earlier[alike][places]


class _FirstSeen:
    """A map from keys to rows in 16 bytes a key: sorted runs, merged when they are of like size."""

    def __init__(self) -> None:
        self._runs: list[tuple[Keys, Indices]] = []

    def add(self, keys: Keys, rows: Indices) -> Indices:
        """For each key, the first row that had it, which may be its own."""
        distinct, inverse = np.unique(keys, return_inverse=True)
        first, new = np.full(len(distinct), np.iinfo(np.intp).max), np.ones(len(distinct), bool)
        np.minimum.at(first, inverse, rows)
        for known, theirs in self._runs:
            at = np.searchsorted(known, distinct).clip(max=len(known) - 1)
            seen = known[at] == distinct
            first[seen], new[seen] = theirs[at[seen]], False
        run = distinct[new], first[new]
        while self._runs and len(self._runs[-1][0]) <= len(run[0]) * 1.5:
            known, theirs = self._runs.pop()
            at = np.searchsorted(known, run[0])
            run = np.insert(known, at, run[0]), np.insert(theirs, at, run[1])
        if len(run[0]):
            self._runs.append(run)
        return first[inverse]
