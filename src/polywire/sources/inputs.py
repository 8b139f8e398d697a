"""Everything that a caller may pass as input, as a list of sources to read in turn."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, Protocol, TypeAlias, TypeVar, runtime_checkable

import numpy as np
import polars as pl

from polywire.errors import InputError
from polywire.progress import log
from polywire.records import Article
from polywire.sources.cells import to_column
from polywire.sources.chunks import LIST_NAME, Chunk, Record, chunk_frames, chunk_records
from polywire.sources.formats import is_readable, read_file
from polywire.sources.header import column_names
from polywire.sources.json_tables import to_record
from polywire.sources.opening import STANDARD_INPUT, NoArticlesError

_Part = TypeVar("_Part")


@runtime_checkable
class PandasFrame(Protocol):
    """A pandas DataFrame, known by its methods so that pandas need not be installed."""

    def reset_index(self) -> Any: ...
    def itertuples(self) -> Any: ...


Inputs: TypeAlias = (
    str
    | Path
    | pl.DataFrame
    | pl.LazyFrame
    | PandasFrame
    | Iterable[Path]
    | Iterable[str | Mapping[str, Any] | Article]
)
"""A path, or several as `Path`s; a DataFrame; or texts, records or articles in any iterable."""


@dataclass(frozen=True)
class Source:
    read: Callable[[Collection[str]], Iterator[Chunk]]
    in_folder: bool = False


class Sources(list[Source]):
    """Inputs that another reader has opened, and perhaps reshaped."""


def read_each(sources: list[Source], read: Callable[[Source], Iterable[_Part]]) -> Iterator[_Part]:
    """All that `read` makes of each source. A folder's other tables are passed over."""
    passed_over = 0
    for source in sources:
        try:
            yield from read(source)
        except NoArticlesError as error:
            passed_over += 1
            if not source.in_folder or passed_over == len(sources):
                raise
            log.warning("passed over: %s", error)


def find_sources(inputs: Inputs | Sources) -> list[Source]:
    if isinstance(inputs, Sources):
        return inputs
    if isinstance(inputs, str | os.PathLike):
        return _files(Path(inputs))
    if isinstance(inputs, pl.DataFrame | pl.LazyFrame | PandasFrame):
        frame = _to_polars(inputs)
        return [Source(lambda _expected: chunk_frames("the DataFrame", [frame]))]
    if isinstance(inputs, Mapping | bytes) or not isinstance(inputs, Iterable):
        raise InputError(
            f"cannot read a {type(inputs).__name__}: pass a path, a DataFrame, "
            "or a list of texts or records"
        )
    items: list[Any] = list(inputs)
    if items and all(isinstance(item, os.PathLike) for item in items):
        return [source for item in items for source in _files(Path(item))]
    # A text must never open a file, but file names read as texts would be no use either.
    if items and all(isinstance(item, str) and _names_a_file(item) for item in items):
        raise InputError("strings in a list are texts: pass files as pathlib.Path objects")
    records = (_record(place, item) for place, item in enumerate(items, 1))
    return [Source(lambda _expected: chunk_records(LIST_NAME, "item", records))]


def _names_a_file(text: str) -> bool:
    return is_readable(Path(text)) and os.path.isfile(text)  # noqa: PTH113 (never raises)


def _files(path: Path) -> list[Source]:
    if path != STANDARD_INPUT and not os.path.exists(path):  # noqa: PTH110 (never raises)
        raise InputError(f"no such file or folder: {str(path)[:200]!r}")
    if path == STANDARD_INPUT or not path.is_dir():
        return [Source(partial(read_file, path))]
    # Hidden files, and the lock files of open Excel workbooks, are nobody's data.
    found = [
        file
        for file in sorted(path.rglob("*"))
        if file.is_file()
        and not any(p.startswith((".", "~$")) for p in file.relative_to(path).parts)
    ]
    if unknown := [file.name for file in found if not is_readable(file)]:
        shown = ", ".join(unknown[:3]) + ", …" * (len(unknown) > 3)
        log.warning("%s: passed over %d of another format: %s", path, len(unknown), shown)
    if len(unknown) == len(found):
        raise InputError(f"{path} holds no file that polywire can read")
    return [Source(partial(read_file, file), True) for file in found if is_readable(file)]


def _to_polars(frame: Any) -> pl.DataFrame:
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return frame.lazy().collect()
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    # Not pl.from_pandas, which needs pyarrow and rejects a column of mixed types.
    columns = [column.astype(object).where(column.notna(), None) for _, column in frame.items()]
    names = column_names([str(name).strip() or "column" for name in frame.columns])
    return pl.DataFrame([to_column(n, c.tolist()) for n, c in zip(names, columns, strict=True)])


def _record(place: int, item: Any) -> Record:
    if isinstance(item, Article):
        return Record(place, {field.name: getattr(item, field.name) for field in fields(item)})
    if isinstance(item, Mapping):
        item = {str(key): _plain(value) for key, value in item.items()}
    return to_record(place, item)


def _plain(value: Any) -> Any:
    """Records taken from pandas hold NumPy's numbers, and NaN or NaT for a missing value."""
    if isinstance(value, np.number | np.bool_):
        value = value.item()
    return None if isinstance(value, float | datetime) and value != value else value
