"""Which reader reads which file. A format's library is imported only when it is needed."""

from collections.abc import Callable, Collection, Iterator
from contextlib import closing
from pathlib import Path

from polywire.errors import InputError
from polywire.sources.chunks import Chunk, Record, chunk_records
from polywire.sources.columns import name_key
from polywire.sources.delimited import read_delimited
from polywire.sources.json_tables import read_json, read_json_lines
from polywire.sources.opening import STANDARD_INPUT, NoArticlesError, read_lines
from polywire.sources.parquet import read_parquet


def _read_workbook(path: Path, expected: Collection[str]) -> Iterator[Chunk]:
    from polywire.sources.workbooks import read_workbook

    return read_workbook(path, expected)


def _read_feed(path: Path, _expected: Collection[str]) -> Iterator[Chunk]:
    from polywire.sources.feed_tables import read_feed

    return read_feed(path)


def _read_plain_text(path: Path, expected: Collection[str]) -> Iterator[Chunk]:
    with closing(read_lines(path)) as lines:
        first = next((line for line in lines if line.strip()), None)
    if first is None:
        raise NoArticlesError(f"{path} is empty")
    # Excel's "Unicode Text" is a tab-separated table under this extension.
    if "\t" in first and any(name_key(cell) in expected for cell in first.split("\t")):
        return read_delimited(path, expected)
    numbered = enumerate(read_lines(path), 1)
    records = (Record(n, {"text": line.rstrip("\r\n")}) for n, line in numbered if line.strip())
    return chunk_records(str(path), "line", records)


_READERS: dict[str, Callable[[Path, Collection[str]], Iterator[Chunk]]] = {
    ".csv": read_delimited,
    ".tsv": read_delimited,
    ".xlsx": _read_workbook,
    ".json": read_json,
    ".jsonl": read_json_lines,
    ".ndjson": read_json_lines,
    ".parquet": read_parquet,
    ".txt": _read_plain_text,
    ".xml": _read_feed,
    ".rss": _read_feed,
    ".atom": _read_feed,
    ".rdf": _read_feed,
}


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_readable(path: Path) -> bool:
    return _suffix(path) in _READERS


def read_file(path: Path, expected: Collection[str]) -> Iterator[Chunk]:
    """A file's rows. `expected` holds the keys of column names that help to find its header."""
    if path == STANDARD_INPUT:
        return read_json_lines(path, expected)
    if not is_readable(path):
        raise InputError(f"cannot tell the format of {path}: polywire reads {', '.join(_READERS)}")
    return _READERS[_suffix(path)](path, expected)
