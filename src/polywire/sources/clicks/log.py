"""A click log as it was read, and what its formats share: ids as numbers, dates as seconds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from polywire.errors import InputError
from polywire.recommend.activity import Activity
from polywire.recommend.impressions import Integers, Labelled
from polywire.recommend.lists import Lists
from polywire.records import Indices
from polywire.sources.cells import as_text
from polywire.sources.columns import DateOrder
from polywire.sources.dates import DateReader, order_evidence


@dataclass(frozen=True)
class Log:
    name: str
    article_ids: list[str]
    """Each article that the log names, once. Its place here is its number."""
    activity: Activity

    def activity_on(self, article_ids: Sequence[str]) -> Activity:
        """The events that concern these articles, numbered as they are."""
        rows = {article_id: row for row, article_id in enumerate(article_ids)}
        numbers = np.array([rows.get(article_id, -1) for article_id in self.article_ids], np.intp)
        articles = numbers[self.activity.articles]
        return replace(self.activity, articles=articles).take(articles >= 0)


@dataclass(frozen=True)
class ImpressionLog(Log):
    """What was shown, and what of it was clicked. In a test file nothing was."""

    impression_ids: pl.Series
    labelled: Labelled
    submission_name: str
    """What its leaderboard wants the file inside the zip to be called."""


@dataclass(frozen=True)
class SiteLog(Log):
    """Clicks alone."""

    users: pl.Series
    """For each event."""


def number_articles(*columns: pl.Series) -> tuple[list[str], list[Indices]]:
    """The distinct ids of some columns in sorted order, and each column as places among them."""
    distinct = pl.concat([column.unique() for column in columns]).unique().sort()
    numbers = pl.Series(np.arange(len(distinct)))
    places = [column.replace_strict(distinct, numbers, return_dtype=pl.Int64) for column in columns]
    return as_text(distinct).to_list(), [column.to_numpy().astype(np.intp) for column in places]


def lists_of(numbers: Indices, lists: pl.Series) -> Lists:
    """`numbers`, cut into lists as long as these."""
    return Lists.from_lengths(numbers, lists.list.len().fill_null(0).to_numpy().astype(np.intp))


def number_readers(users: pl.Series) -> Integers:
    return np.asarray(as_text(users).hash().to_numpy().view(np.int64))


def read_times(
    column: pl.Series, locate: Callable[[int], str], order: DateOrder | None = None
) -> Integers:
    """Seconds since 1970. A time that is missing or cannot be read is an error."""
    if not isinstance(column.dtype, pl.Datetime):
        written = as_text(column).fill_null("")
        reader = DateReader(order or _date_order(written, locate))
        distinct = written.unique(maintain_order=True)
        moments = pl.Series(
            [reader.read(text) for text in distinct], dtype=pl.Datetime("us", "UTC")
        )
        times = written.replace_strict(distinct, moments, return_dtype=moments.dtype)
    else:
        times = column
    for row in times.is_null().arg_true():
        cell = as_text(column.slice(row, 1))[0] or ""
        raise InputError(f"{locate(row)}: cannot read the time {cell[:60]!r}")
    return np.asarray(times.dt.epoch("s").to_numpy(), np.int64)


def _date_order(written: pl.Series, locate: Callable[[int], str]) -> DateOrder | None:
    proven, doubtful = order_evidence(written)
    if len(proven) == 1:
        return proven.pop()
    if doubtful is not None:
        raise InputError(
            f"{locate(doubtful)}: {written[doubtful]!r} could be day first or month first: "
            "pass --date-order dmy or --date-order mdy"
        )
    return None
