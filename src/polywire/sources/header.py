"""Finding the row of column names in a grid that may have a title or notes above it."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from polywire.progress import log
from polywire.sources.columns import name_key

HEADER_SEARCH_ROWS = 50


class Header(NamedTuple):
    row: int
    recognised: int
    """How many of its cells are names that the caller expects."""
    agreeing: int
    """How many rows are as long as it is, if it has several cells."""


def find_header(rows: Sequence[Sequence[str]], expected: Collection[str]) -> Header:
    """The row with most `expected` name keys; failing that, the first that spans the table."""
    extents = [_extent(row) for row in rows]
    usual = max(Counter(filter(None, extents)).items(), key=lambda c: c[::-1], default=(0, 0))[0]
    scores = [len({name_key(cell) for cell in row}.intersection(expected)) for row in rows]
    # Under a full row with a known name comes data, where "post" or "text" may be a mere value.
    full = (
        number
        for number, row in enumerate(rows)
        if scores[number] and extents[number] >= usual > 2 and all(row[1 : extents[number]])
    )
    candidates = range(next(full, len(rows) - 1) + 1)
    best = max(candidates, key=lambda number: (scores[number], extents[number] >= usual))
    width = len(rows[best])
    return Header(best, scores[best], sum(len(row) == width for row in rows) if width > 1 else 0)


def _extent(cells: Sequence[str]) -> int:
    return max((place for place, cell in enumerate(cells, 1) if cell.strip()), default=0)


def column_names(cells: Sequence[str]) -> list[str]:
    """A distinct name for each cell of a header, up to the last one that is filled."""
    names: dict[str, None] = {}
    for place, cell in enumerate(cells[: _extent(cells)], 1):
        name = cell.strip() or f"column_{place}"
        while name in names:
            name += f"_{place}"
        names[name] = None
    return list(names)


def note_preamble(name: str, unit: str, place: int, above: Sequence[Sequence[str]]) -> None:
    if any(map(_extent, above)):
        log.warning("%s: the table starts at %s %d; what is above is not read", name, unit, place)
