"""Writing xlsx workbooks. Text is always written as text, and all of it is written."""

import math
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import polars as pl
import xlsxwriter
from xlsxwriter.exceptions import XlsxWriterException

from polywire.errors import OutputError
from polywire.progress import log
from polywire.sources.cells import as_text
from polywire.sources.workbooks import CONTINUATION

# Excel's limits. It counts UTF-16 units, of which a character takes one or two.
_SHEET_ROWS = 1_048_576
_CELL_UNITS = 32_767
_EXACT_DIGITS = 15
_PART_CHARACTERS = _CELL_UNITS // 2
_FIRST_YEAR = 1900
_WIDTHS = (10, 60)


def fit_cells(frame: pl.DataFrame) -> pl.DataFrame:
    """The frame in types that a sheet holds exactly, long texts running on in further columns."""
    return pl.DataFrame([part for column in frame for part in _split_long(_fit_type(column))])


def _fit_type(column: pl.Series) -> pl.Series:
    dtype = column.dtype
    if dtype.is_integer():
        too_long = (column.cast(pl.Float64).abs() >= 10**_EXACT_DIGITS).any()
        return as_text(column) if too_long else column
    if dtype in (pl.Datetime, pl.Date) and not (column.dt.year() < _FIRST_YEAR).any():
        if isinstance(dtype, pl.Datetime) and dtype.time_zone:
            return column.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
        return column
    return column if dtype.is_float() or dtype in (pl.Boolean, pl.Null) else as_text(column)


def _split_long(column: pl.Series) -> list[pl.Series]:
    if column.dtype != pl.String or not (column.str.len_bytes() > _CELL_UNITS).any():
        return [column]
    units = column.str.len_chars() + column.str.count_matches(r"[\x{10000}-\x{10FFFF}]")
    long = (units > _CELL_UNITS).fill_null(False)
    if not long.any():
        return [column]
    parts = [column.str.slice(0, _PART_CHARACTERS).zip_with(long, column)]
    longest = max(column.str.len_chars().drop_nulls())
    for part, start in enumerate(range(_PART_CHARACTERS, longest, _PART_CHARACTERS), 1):
        rest = column.str.slice(start, _PART_CHARACTERS).set(~long, None)
        parts.append(rest.alias(CONTINUATION.format(name=column.name, part=part)))
    log.warning("%s: texts too long for a cell run on in %r", column.name, parts[1].name)
    return parts


def write_workbook(sheets: Mapping[str, Iterable[pl.DataFrame]], path: Path) -> None:
    """Write each title's frames, which have been through `fit_cells` and share one schema."""
    options = {"constant_memory": True, "use_zip64": True, "nan_inf_to_errors": True}
    try:
        with xlsxwriter.Workbook(path, options) as book:
            for title, frames in sheets.items():
                _write_table(book, title, frames)
    except XlsxWriterException as error:
        raise OutputError(f"cannot write the workbook: {error}") from error


def _write_table(book: Any, title: str, frames: Iterable[pl.DataFrame]) -> None:
    sheet, row, sheets = None, 1, 1
    for frame in frames:
        sheet = sheet or _add_sheet(book, title, frame)
        writers = [_cell_writer(book, dtype) for dtype in frame.dtypes]
        for values in frame.iter_rows():
            if row == _SHEET_ROWS:
                row, sheets = 1, sheets + 1
                sheet = _add_sheet(book, f"{title} {sheets}", frame)
                log.warning("the rows fill a sheet, and go on in sheet %r", sheet.name)
            for column, value in enumerate(values):
                if value is not None:
                    writers[column](sheet, row, column, value)
            row += 1


def _add_sheet(book: Any, title: str, frame: pl.DataFrame) -> Any:
    sheet = book.add_worksheet(title)
    bold = book.add_format({"bold": True})
    narrowest, widest = _WIDTHS
    for place, column in enumerate(frame.head(100)):
        sheet.write_string(0, place, column.name, bold)
        longest = max(len(str(value)) for value in (column.name, *column))
        sheet.set_column(place, place, min(max(longest + 2, narrowest), widest))
    sheet.freeze_panes(1, 0)
    return sheet


def _cell_writer(book: Any, dtype: pl.DataType) -> Callable[[Any, int, int, Any], object]:
    if dtype == pl.String:
        return _write_text
    if dtype == pl.Boolean:
        return lambda sheet, *cell: sheet.write_boolean(*cell)
    if dtype.is_temporal():
        shown = book.add_format({"num_format": "yyyy-mm-dd" + " hh:mm:ss" * (dtype != pl.Date)})
        return lambda sheet, *cell: sheet.write_datetime(*cell, shown)
    return lambda sheet, *cell: math.isnan(cell[2]) or sheet.write_number(*cell)


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own markup and copy it into the file unescaped.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)
