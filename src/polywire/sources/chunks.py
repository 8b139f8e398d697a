"""What every reader yields: a run of one input's rows, each with its place in that input."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

import polars as pl

from polywire.errors import InputError
from polywire.sources.cells import to_column

BATCH_ROWS = 10_000
# The widest real exports have about 500.
MAX_COLUMNS = 2_000
LIST_NAME = "the list"
RAW_COLUMN = "input_raw"


class Record(NamedTuple):
    place: int
    values: Mapping[str, Any]
    problem: str | None = None


def malformed(place: int, raw: str, problem: str) -> Record:
    """A row that cannot be split into cells. What it said is kept."""
    return Record(place, {RAW_COLUMN: raw.rstrip("\r\n")}, problem)


@dataclass(frozen=True)
class Chunk:
    name: str
    frame: pl.DataFrame
    places: Sequence[int]
    unit: str = "row"
    """What `places` count: lines, rows, items or entries."""
    problems: Mapping[int, str] = field(default_factory=dict)
    """Why a row is malformed, by its index in `frame`."""

    @property
    def is_feed(self) -> bool:
        return self.unit == "entry"

    def locate(self, row: int) -> str:
        return f"{self.name}, {self.unit} {self.places[row]}"

    def check_rows(self) -> None:
        """For inputs that have no `error` column to put a malformed row's problem in."""
        for row, problem in self.problems.items():
            raise InputError(f"{self.locate(row)}: {problem}")


def chunk_records(
    name: str, unit: str, records: Iterable[Record], header: Sequence[str] = ()
) -> Iterator[Chunk]:
    """Gather records into chunks. An input with no records still gives one, for its header."""
    remaining = iter(records)
    yield _gather(name, unit, list(islice(remaining, BATCH_ROWS)), header)
    while (chunk := _gather(name, unit, list(islice(remaining, BATCH_ROWS)), header)).places:
        yield chunk


def _gather(name: str, unit: str, records: list[Record], header: Sequence[str]) -> Chunk:
    rows = [record.values for record in records]
    names = dict.fromkeys(header)
    for row in rows:
        if not row.keys() <= names.keys():
            names.update(dict.fromkeys(row))
    if len(names) > MAX_COLUMNS:
        raise InputError(f"{name} has over {MAX_COLUMNS:,} columns, the limit for a table")
    columns = [to_column(key, [row.get(key) for row in rows]) for key in names]
    if rows and not columns:
        columns = [pl.Series(RAW_COLUMN, [None] * len(rows))]
    problems = {row: record.problem for row, record in enumerate(records) if record.problem}
    return Chunk(name, pl.DataFrame(columns), [record.place for record in records], unit, problems)


def chunk_frames(name: str, frames: Iterable[pl.DataFrame]) -> Iterator[Chunk]:
    start = 1
    for frame in frames:
        for offset in range(0, max(frame.height, 1), BATCH_ROWS):
            part = frame.slice(offset, BATCH_ROWS)
            yield Chunk(name, part, range(start, start + part.height))
            start += part.height
