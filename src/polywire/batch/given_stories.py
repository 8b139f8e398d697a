"""Stories that a table already has, so that commands chain."""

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


def column_in_use(table: Table, encoder: object) -> str | None:
    """`story_column`, for a command that would otherwise find stories with `encoder`."""
    if column := story_column(table):
        if encoder is not None:
            raise InputError(f"the {column!r} column gives the stories; remove it to use a model")
        log.info("using the stories of the %r column", column)
    return column


def label_numbers(table: Table, column: str) -> Indices:
    """A number for each article's value in `column`. An article with none stands alone."""
    labels = as_text(table.frame[column]).gather(table.rows).str.strip_chars()
    return numbered(label or row for row, label in enumerate(labels))
