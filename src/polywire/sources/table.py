"""Reading any input as a table of articles, and handing it back with results added."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from polywire.errors import InputError
from polywire.progress import progress
from polywire.records import Article
from polywire.sources.cells import as_text, stack
from polywire.sources.columns import Columns, find_name, listed, name_key
from polywire.sources.inputs import Inputs as Inputs
from polywire.sources.inputs import Sources, find_sources, read_each
from polywire.sources.interpreter import Interpreter


@dataclass(frozen=True)
class Table:
    frame: pl.DataFrame
    """The input's own columns, with a row for every input row."""
    articles: list[Article]
    """The rows that can be used, in order. Their ids are distinct."""
    ids: list[str]
    """Every row's id."""
    errors: list[str | None]
    """For every row, why it cannot be used, with its file and line; or None."""
    written_ids: list[str]
    """Every row's id as the input has it: it may be empty, or repeat."""
    lang_is_used: bool
    """False if the frame's `lang` column is not where the languages came from."""
    name: str
    """The file that a batch came from; in a whole table, the first file."""
    is_feed: bool

    @property
    def rows(self) -> list[int]:
        """For each article, the index of its row in `frame`."""
        return [row for row, error in enumerate(self.errors) if error is None]

    def with_results(self, **columns: Any) -> pl.DataFrame:
        """The input with `id`, these columns of one value for each article, and `error`."""
        results = [
            pl.Series("id", self.ids, pl.String),
            *(self.spread(name, values) for name, values in columns.items()),
            pl.Series("error", self.errors, pl.String),
        ]
        replaced = [c.name for c in results if c.name in self.frame and self._is_superseded(c)]
        frame = add_columns(self.frame, results, overwrite=replaced)
        if "lang" in replaced:
            frame = frame.with_columns(frame["lang"].fill_null(as_text(self.frame["lang"])))
        order = frame.columns if "id" in replaced else ["id", *frame.drop("id").columns]
        order = [*(name for name in order if name != "error"), "error"]
        return pl.DataFrame([frame[name] for name in order])

    def spread(self, name: str, values: Any) -> pl.Series:
        """A value for each article as a column of `frame`, null in the rows that are not used."""
        column = pl.Series(name, values)
        if len(column) != len(self.articles):
            raise ValueError(f"{name} has {len(column)} values for {len(self.articles)} articles")
        if len(column) == len(self.errors):
            return column
        if not self.articles:
            return column.clear(len(self.errors))
        places = pl.Series(dtype=pl.Int64).clear(len(self.errors))
        return column.gather(places.scatter(self.rows, range(len(column))))

    def _is_superseded(self, result: pl.Series) -> bool:
        """Whether the input's column of this name says nothing that the result does not."""
        if result.name == "lang":
            return self.lang_is_used
        if result.name not in ("id", "error"):
            return False
        written = as_text(self.frame[result.name])
        return bool(((written == result) | (written == "")).fill_null(written.is_null()).all())


def add_columns(
    frame: pl.DataFrame, columns: Sequence[pl.Series], overwrite: Collection[str] = ()
) -> pl.DataFrame:
    """Add columns. One of the same name is kept as `input_<name>`, unless in `overwrite`."""
    for column in columns:
        if column.name in frame and column.name not in overwrite:
            kept = f"input_{column.name}"
            while kept in frame:
                kept = f"input_{kept}"
            frame = frame.rename({column.name: kept})
    return frame.with_columns(columns)


def read_batches(
    inputs: Inputs | Sources, columns: Columns | None = None, *, dated: bool = True
) -> Iterator[Table]:
    """The input in batches, of which no two share an id. Batches may differ in their columns.

    A job that has no use for dates is not `dated`, so that an ambiguous one does not stop it.
    """
    sources, columns = find_sources(inputs), columns or Columns()
    if not isinstance(columns, Columns):
        raise InputError('columns are named as in polywire.Columns(text="body")')
    interpreter = Interpreter(columns, several_sources=len(sources) > 1, dated=dated)
    readings = read_each(sources, lambda source: interpreter.read(source.read(columns.expected)))
    with progress("Rows", None, "rows") as advance:
        for each in readings:
            yield Table(
                each.chunk.frame,
                each.articles,
                each.ids,
                each.errors,
                each.written_ids,
                lang_is_used=columns.lang in (None, "lang"),
                name=each.chunk.name,
                is_feed=each.chunk.is_feed,
            )
            advance(len(each.ids))
    interpreter.finish()


def read_table(inputs: Inputs | Sources, columns: Columns | None = None) -> Table:
    """The whole input as one table."""
    return joined(list(read_batches(inputs, columns)))


def joined(batches: Sequence[Table]) -> Table:
    return replace(
        batches[0],
        frame=stack([batch.frame for batch in batches]),
        articles=[article for batch in batches for article in batch.articles],
        ids=[row_id for batch in batches for row_id in batch.ids],
        errors=[error for batch in batches for error in batch.errors],
        written_ids=[row_id for batch in batches for row_id in batch.written_ids],
    )


def read_frame(inputs: Inputs, required: Sequence[str] = ()) -> pl.DataFrame:
    """A table of anything but articles, such as pairs. A malformed row is an error.

    The `required` columns are found in any letter case, and come back under these names as text.
    """
    frames = []
    for source in find_sources(inputs):
        for chunk in source.read({name_key(name) for name in required}):
            chunk.check_rows()
            frame = chunk.frame
            for name in required:
                if not (found := find_name(frame.columns, name)):
                    has = listed(frame.columns)
                    raise InputError(f"{chunk.name} has no column {name!r}; it has {has}")
                frame = frame.with_columns(as_text(frame[found])).rename({found: name})
            frames.append(frame)
    return stack(frames)
