"""Handing a result to the user: as a file, or printed where it cannot steer the terminal."""

import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from polywire.progress import log

if TYPE_CHECKING:
    import polars as pl

_ROWS_SHOWN = 20
_NARROWEST = 8
# A table that is printed whole is a result, and a figure with its interval must not be cut.
_WIDEST_FIGURE = 20
_PROSE_WIDTH = 100
_GAP = "  "
# Control characters, and the marks that would reverse the rest of a line.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """The text on one line, with nothing that a terminal would obey or fail to encode."""
    encoding = sys.stdout.encoding or "utf-8"
    return " ".join(_UNSAFE.sub(" ", text).split()).encode(encoding, "replace").decode(encoding)


def deliver(frame: "pl.DataFrame", output: Path | None, show: Sequence[str] | None = None) -> None:
    """Write the frame to `output`, or without one print its columns named in `show`."""
    deliver_batches([frame], output, show)


def deliver_batches(
    frames: Iterable["pl.DataFrame"], output: Path | None, show: Sequence[str] | None = None
) -> None:
    """`deliver` for a table that comes a piece at a time."""
    from polywire.sources.cells import stack
    from polywire.sources.output import STANDARD_OUTPUT, write_batches

    heads: list[pl.DataFrame] = []
    total = 0

    def counted() -> Iterator["pl.DataFrame"]:
        nonlocal total
        for frame in frames:
            total += frame.height
            yield frame

    if output is None:
        for frame in counted():
            if total - frame.height < _ROWS_SHOWN:
                heads.append(frame.head(_ROWS_SHOWN))
        print_frame(stack(heads), show, total=total)
        return
    write_batches(counted(), output)
    if output != STANDARD_OUTPUT:
        log.info("wrote %s to %s", count(total, "row"), output)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def print_frame(
    frame: "pl.DataFrame",
    show: Sequence[str] | None = None,
    *,
    limit: int | None = _ROWS_SHOWN,
    total: int | None = None,
) -> None:
    """Print a table as wide as the terminal, without its empty columns.

    `total` is the number of rows, where the frame holds only the first of them.
    """
    from rich.cells import cell_len, set_cell_size

    head = frame if limit is None else frame.head(limit)
    names = [name for name in show or frame.columns if name in frame]
    cells = {name: [_cell(value) for value in head[name]] for name in names}
    columns = [[printable(name), *texts] for name, texts in cells.items() if any(texts)]
    narrowest = _NARROWEST if limit else _WIDEST_FIGURE
    widths = _fit([max(map(cell_len, column)) for column in columns], narrowest)
    for row in zip(*columns, strict=True):
        fitted = (
            set_cell_size(text, width)
            if cell_len(text) <= width
            else set_cell_size(text, width - 1) + "…"
            for text, width in zip(row, widths, strict=True)
        )
        line = _GAP.join(fitted).rstrip()
        print(line.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding))
    if hidden := (total or frame.height) - head.height:
        print(f"and {count(hidden, 'more row')}; -o FILE writes them all")
    elif not head.height:
        print("no rows")


def print_scores(scores: "pl.DataFrame", as_json: bool) -> None:
    """An evaluation's table, or with `as_json` its rows as a JSON array.

    A table with intervals, in the columns `x_low` and `x_high`, gets one decimal.
    """
    if as_json:
        print(scores.write_json())
    else:
        has_intervals = any(f"{name}_low" in scores for name in scores.columns)
        print_frame(_with_intervals(scores) if has_intervals else scores, limit=None)


def print_estimates(scores: "pl.DataFrame", as_json: bool, unit: str = "in percent") -> None:
    """`print_scores` for a table with intervals, and a line that says what they are."""
    print_scores(scores, as_json)
    log.info("%s, with 95%% intervals", unit)


def _with_intervals(scores: "pl.DataFrame") -> "pl.DataFrame":
    """Each interval goes under its figure, since beside it no terminal is wide enough."""
    import polars as pl

    names = [name for name in scores.columns if not name.endswith(("_low", "_high"))]
    lines = []
    for row in scores.to_dicts():
        figures = {name: row[name] for name in names}
        lines.append({n: f"{v:.1f}" if isinstance(v, float) else v for n, v in figures.items()})
        bounded = (name for name in names if row.get(f"{name}_low") is not None)
        lines.append({n: f"{row[f'{n}_low']:.1f}-{row[f'{n}_high']:.1f}" for n in bounded})
    return pl.DataFrame(lines, infer_schema_length=None)


def print_brief(text: str, citations: Sequence[str], indent: int = 0) -> None:
    """Print prose wrapped for reading, and under it each citation on a line of its own."""
    width = max(_NARROWEST, min(_PROSE_WIDTH, shutil.get_terminal_size().columns) - indent)
    for line in filter(None, [*textwrap.wrap(printable(text), width), *map(printable, citations)]):
        print(" " * indent + line)


def _cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.3f}"
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M}"
    return printable(str(value)[:500])


def _fit(widths: list[int], narrowest: int) -> list[int]:
    """Narrow the widest columns until the table fits."""
    room = shutil.get_terminal_size((160, 24)).columns - len(_GAP) * (len(widths) - 1)
    cap = max(widths, default=0)
    while cap > narrowest and sum(min(width, cap) for width in widths) > room:
        cap -= 1
    return [min(width, cap) for width in widths]
