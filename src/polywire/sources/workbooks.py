"""Reading xlsx workbooks a row at a time.

openpyxl is slower than the readers written in Rust, but those turn every number into a float,
which changes long ids, and they drop the cell formats that hold an id's leading zeros.
"""

import re
import warnings
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from polywire.errors import InputError
from polywire.progress import log
from polywire.sources.cells import to_text
from polywire.sources.chunks import Chunk, Record, chunk_records
from polywire.sources.header import HEADER_SEARCH_ROWS, column_names, find_header, note_preamble
from polywire.sources.opening import MEGABYTE, NoArticlesError, check_inflation, open_bytes

# How workbook_output.py names the columns that take the rest of a text too long for one cell.
CONTINUATION = "{name} (continued {part})"
_CONTINUATION = re.compile(r"(.*) \(continued \d+\)", re.DOTALL)
_BARE_FORMULA = re.compile(rb'<c r="\w+"(?: s="\d+")?><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_FORMULA_BYTES = 2**17
# What a damaged archive or its XML raises; XML errors are kinds of SyntaxError, and zipfile
# answers a password or an unknown compression with a RuntimeError.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    RuntimeError,
    SyntaxError,
    TypeError,
    ValueError,
)


def read_workbook(path: Path, expected: Collection[str]) -> Iterator[Chunk]:
    """The sheet that looks most like the table wanted, and any others with the same columns."""
    with _opened(path) as book:
        yield from _read_sheets(path, book, expected)


def count_sheets(path: Path) -> int:
    """How many sheets hold anything. Old versions of Excel add two empty ones."""
    with _opened(path) as book:
        for sheet in book.worksheets:
            sheet.reset_dimensions()
        return len(book.chartsheets) + sum(any(map(any, s.values)) for s in book.worksheets)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with open_bytes(path) as file:
            archive = zipfile.ZipFile(file)
            inflated = sum(member.file_size for member in archive.infolist())
            check_inflation(str(path), path.stat().st_size, inflated)
            # openpyxl warns of styles and extensions that it would not write back.
            warnings.filterwarnings("ignore", module="openpyxl")
            book = openpyxl.load_workbook(file, read_only=True, data_only=_is_calculated(archive))
            with closing(book):
                yield book
    except _DAMAGE as error:
        raise InputError(f"{path} is damaged, encrypted or not an xlsx file: {error}") from error


def _is_calculated(archive: zipfile.ZipFile) -> bool:
    """Whether formulas have values. pandas saves a text that starts with = as one without."""
    for name in archive.namelist():
        if "worksheets/" in name:
            with archive.open(name) as sheet:
                tail = b""
                while block := sheet.read(MEGABYTE):
                    if b"</f>" in tail + block and _BARE_FORMULA.search(tail + block):
                        return False
                    tail = block[-_FORMULA_BYTES:]
    return True


def _read_sheets(path: Path, book: Any, expected: Collection[str]) -> Iterator[Chunk]:
    sheets = [_Sheet(sheet, expected) for sheet in book.worksheets]
    sheets = [sheet for sheet in sheets if sheet.names]
    if not sheets:
        raise NoArticlesError(f"{path} is empty")
    main = max(sheets, key=lambda sheet: (sheet.visible, sheet.recognised))
    for sheet in sheets:
        name = str(path) if len(sheets) == 1 else f"{path}, sheet {sheet.title}"
        if set(sheet.names) != set(main.names) or sheet.visible != main.visible:
            log.warning("%s: not read, as it is hidden or has other columns", name)
            continue
        note_preamble(name, "row", sheet.top + 1, sheet.grid[: sheet.top])
        whole = [column for column in sheet.names if column not in sheet.continued]
        yield from chunk_records(name, "row", sheet.records(), whole)


class _Sheet:
    def __init__(self, sheet: Any, expected: Collection[str]) -> None:
        # Some exporters state a wrong size, and openpyxl would stop there.
        sheet.reset_dimensions()
        self.title: str = sheet.title
        self.visible: bool = sheet.sheet_state == "visible"
        rows = ([_value(cell) for cell in row] for row in sheet.iter_rows())
        head = list(islice(rows, HEADER_SEARCH_ROWS)) or [[]]
        self.grid = [[to_text(value) or "" for value in row] for row in head]
        self.top, self.recognised, _ = find_header(self.grid, expected)
        self.names = column_names(self.grid[self.top])
        self.continued = {
            name: match[1]
            for name in self.names
            if (match := _CONTINUATION.fullmatch(name)) and match[1] in self.names
        }
        self._rows = chain(head[self.top + 1 :], rows)

    def records(self) -> Iterator[Record]:
        width = len(self.names)
        for place, cells in enumerate(self._rows, self.top + 2):
            if all(cell is None or (isinstance(cell, str) and cell.isspace()) for cell in cells):
                continue
            values = dict(zip(self.names, cells, strict=False))
            unnamed = enumerate(cells[width:], width + 1)
            values |= {f"column_{number}": cell for number, cell in unnamed if cell is not None}
            for part, name in self.continued.items():
                if rest := values.pop(part, None):
                    values[name] = f"{values[name] or ''}{rest}"
            yield Record(place, values)


def _value(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, str):
        return (unescape(value) if "_x" in value else value) or None
    if type(value) is int and len(digits := cell.number_format) > 1 and not digits.strip("0"):
        return str(value).zfill(len(digits))
    return value
