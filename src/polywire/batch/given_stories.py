"""Stories that a table already has, so that commands chain."""

import polars as pl

from polywire.errors import InputError
from polywire.progress import log
from polywire.records import Indices
from polywire.sources.cells import as_text, stack
from polywire.sources.columns import find_name
from polywire.sources.table import Table
from polywire.text.matrices import numbered

# Some exports call an article's body its story.
_LONGEST_LABEL = 200


def story_column(table: Table) -> str | None:
    """The column that gives the stories, in any letter case."""
    name = find_name(table.frame.columns, "story")
    usual = name and as_text(table.frame[name]).str.len_chars().median()
    return None if isinstance(usual, float) and usual > _LONGEST_LABEL else name


class GivenStories:
    """Follows an input's batches, for a command that would otherwise link them with `encoder`."""

    def __init__(self, encoder: object) -> None:
        self._encoder = encoder
        self._labels: list[pl.DataFrame] = []
        self._is_labelled: dict[str, bool] = {}
        self._numbers: dict[str, set[str]] = {}
        """For each file that polywire wrote, the stories that it has."""

    def add(self, table: Table) -> None:
        column, count = story_column(table), len(table.articles)
        if column and not any(self._is_labelled.values()):
            if self._encoder is not None:
                raise InputError(
                    f"the {column!r} column gives the stories; remove it to use an encoder"
                )
            log.info("using the stories of the %r column", column)
        own = pl.Series(
            "story", table.frame[column].gather(table.rows) if column else [None] * count
        )
        self._labels.append(own.to_frame())
        if column or count:
            self._is_labelled[table.name] = bool(column or self._is_labelled.get(table.name))
        if column and "duplicate_of" in table.frame:
            self._numbers.setdefault(table.name, set()).update(as_text(own.drop_nulls()))

    def labels(self) -> pl.Series | None:
        """Each article's, unless the input has none."""
        if not any(self._is_labelled.values()):
            return None
        remedy = "run `polywire stories` on all the files together"
        for name, is_labelled in self._is_labelled.items():
            if not is_labelled:
                raise InputError(f"{name} has no story column, and other files do: {remedy}")
        # Parts of one run's output would have gaps in their numbers.
        runs = [
            name
            for name, numbers in self._numbers.items()
            if len(numbers) > 1 and numbers == set(map(str, range(1, len(numbers) + 1)))
        ]
        if len(runs) > 1:
            raise InputError(f"{runs[0]} and {runs[1]} each number their stories from 1: {remedy}")
        return stack(self._labels)["story"]


def label_numbers(table: Table, column: str) -> Indices:
    """A number for each article's value in `column`."""
    return numbered_labels(table.frame[column].gather(table.rows))


def numbered_labels(labels: pl.Series) -> Indices:
    """An article with no label stands alone."""
    return numbered(label or row for row, label in enumerate(as_text(labels).str.strip_chars()))
