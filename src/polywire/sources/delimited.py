"""CSV and TSV as people save them: any usual separator, notes above the header, stray quotes."""

import csv
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import polars as pl

from polywire.errors import InputError
from polywire.sources.chunks import RAW_COLUMN, Chunk, Record, chunk_records, malformed
from polywire.sources.formulas import unguard_formulas
from polywire.sources.header import HEADER_SEARCH_ROWS, column_names, find_header, note_preamble
from polywire.sources.opening import MAX_RECORD_CHARACTERS, NoArticlesError, read_lines

_SEPARATORS = ",\t;|"
# Each unclosed quote has the lines after it read again, which must not take quadratic time.
_MAX_LINES_READ_AGAIN = 2_000_000


def read_delimited(path: Path, expected: Collection[str]) -> Iterator[Chunk]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
    lines = read_lines(path)
    head = list(islice(lines, HEADER_SEARCH_ROWS))
    if not any(line.strip() for line in head):
        raise NoArticlesError(f"{path} is empty")

    separator, top = _find_layout(str(path), head, expected)
    padded = head[top].count(f"{separator} ") == head[top].count(separator) > 0

    body = _Lines(str(path), chain(head[top:], lines), top)
    rows = csv.reader(body, delimiter=separator, skipinitialspace=padded, strict=True)
    try:
        cells = next(rows)
    except csv.Error as error:
        raise InputError(f"{path}, line {top + 1}: the header has a stray quote") from error
    names = column_names(unguard_formulas(pl.Series(cells, dtype=pl.String)).to_list())
    records = _records(body, rows, separator, names, len(cells))
    for chunk in chunk_records(str(path), "line", records, names):
        columns = [unguard_formulas(column.cast(pl.String)) for column in chunk.frame]
        yield replace(chunk, frame=pl.DataFrame(columns))


def _find_layout(name: str, head: list[str], expected: Collection[str]) -> tuple[str, int]:
    """The separator, and the number of lines above the header."""
    grids, starts = {}, {}
    for mark in _SEPARATORS:
        rows = csv.reader(head, delimiter=mark, skipinitialspace=True)
        try:
            parsed = [(row, rows.line_num) for row in rows]
        except csv.Error as error:
            raise InputError(f"{name}, line {rows.line_num}: {error}") from error
        grids[mark] = [row for row, _ in parsed]
        starts[mark] = [0, *(end for _, end in parsed)]
    headers = {mark: find_header(grid, expected) for mark, grid in grids.items()}
    separator = max(headers, key=lambda mark: (headers[mark].recognised, headers[mark].agreeing))
    row = headers[separator].row
    note_preamble(name, "line", starts[separator][row] + 1, grids[separator][:row])
    return separator, starts[separator][row]


class _Lines:
    """Feeds lines to the parser, and takes back those that an unclosed quote swallowed."""

    def __init__(self, name: str, lines: Iterable[str], number: int) -> None:
        self._name, self._lines = name, iter(lines)
        self._returned: deque[str] = deque()
        self._read_again = 0
        self._size = 0
        self.number = number
        self.record: list[str] = []

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line = self._returned.popleft() if self._returned else next(self._lines)
        self.record.append(line)
        self._size += len(line)
        if self._size > MAX_RECORD_CHARACTERS:
            raise csv.Error
        return line

    def start_record(self) -> int:
        """The number of the line where the next record starts."""
        self.number += len(self.record)
        self.record, self._size = [], 0
        return self.number + 1

    def keep_first_line(self) -> str:
        self._read_again += len(self.record) - 1
        if self._read_again > _MAX_LINES_READ_AGAIN + self.number:
            raise InputError(f"{self._name}, line {self.number + 1}: too many unclosed quotes")
        self._returned.extendleft(reversed(self.record[1:]))
        del self.record[1:]
        return self.record[0]


def _records(
    lines: _Lines, rows: Iterator[list[str]], separator: str, names: list[str], width: int
) -> Iterator[Record]:
    while True:
        place = lines.start_record()
        try:
            cells = next(rows, None)
            if cells is None:
                return
            if len(lines.record) > 1 and _swallowed(lines.record, cells, separator, width):
                raise csv.Error
        except csv.Error:
            # Tab-separated files seldom quote, so there a quotation mark is part of the text.
            line = lines.keep_first_line().rstrip("\r\n")
            cells = line.split(separator) if width > 1 else [line]
            if len(cells) != width or (separator != "\t" and line.count('"') % 2):
                yield malformed(place, line, "a quote is not closed where its cell ends")
                continue
        if width == 1 and len(cells) > 1 and any(cells):
            cells = ["".join(lines.record).rstrip("\r\n")]
        if not any(map(str.strip, cells)):
            continue
        values = {name: cell or None for name, cell in zip(names, cells, strict=False)}
        if len(cells) == width > len(names):
            unnamed = enumerate(cells[len(names) :], len(names) + 1)
            values |= {f"column_{number}": cell for number, cell in unnamed if cell}
        elif len(cells) < len(names) or any(map(str.strip, cells[len(names) :])):
            values[RAW_COLUMN] = "".join(lines.record).rstrip("\r\n")
            yield Record(place, values, f"expected {len(names)} cells, found {len(cells)}")
            continue
        yield Record(place, values)


def _swallowed(record: list[str], cells: list[str], separator: str, width: int) -> bool:
    """Whether a record of several lines is really several rows, joined by two stray quotes."""
    whole_rows = width > 1 and all(line.count(separator) == width - 1 for line in record)
    return whole_rows and (separator == "\t" or len(cells) != width)
