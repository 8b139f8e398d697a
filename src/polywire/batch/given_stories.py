"""Stories that a table already has, so that commands chain."""

import polars as pl

from polywire.errors import InputError
from polywire.progress import log
from polywire.records import Indices
from polywire.sources.cells import as_text
from polywire.sources.columns import name_key
from polywire.sources.table import Table
from polywire.text.matrices import numbered


def story_column(table: Table) -> str | None:
    """The column that gives the stories, in any letter case."""
    named = [name for name in table.frame.columns if name_key(name) == "story"]
    return "story" if "story" in named else next(iter(named), None)


def note_use(column: str, encoder: object) -> None:
    """For a command that would otherwise find stories with `encoder`."""
    if encoder is not None:
        raise InputError(f"the {column!r} column gives the stories; remove it to use an encoder")
    log.info("using the stories of the %r column", column)


def label_numbers(table: Table, column: str) -> Indices:
    """A number for each article's value in `column`."""
    return numbered_labels(table.frame[column].gather(table.rows))


def numbered_labels(labels: pl.Series) -> Indices:
    """An article with no label stands alone."""
    return numbered(label or row for row, label in enumerate(as_text(labels).str.strip_chars()))
