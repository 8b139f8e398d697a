"""EB-NeRD's `behaviors.parquet`, with the `history.parquet` beside it.

Only ids and times are read: columns such as `next_read_time` come from the future.
"""

from contextlib import suppress
from pathlib import Path

import numpy as np
import polars as pl

from polywire.errors import InputError
from polywire.recommend.activity import Activity
from polywire.recommend.impressions import HISTORY_LENGTH, Impressions, Labelled
from polywire.sources.cells import as_text
from polywire.sources.clicks.log import (
    ImpressionLog,
    lists_of,
    number_articles,
    number_readers,
    read_times,
)
from polywire.sources.columns import listed
from polywire.sources.parquet import scanning

_SHOWN, _CLICKED, _READ = "article_ids_inview", "article_ids_clicked", "article_id_fixed"
_IDS = pl.List(pl.Int64)


def is_behaviors(path: Path) -> bool:
    return path.is_file() and path.suffix.lower() == ".parquet" and _SHOWN in _columns(path)


def read_behaviors(path: Path) -> ImpressionLog:
    labels = [_CLICKED] if _CLICKED in _columns(path) else []
    frame = _read(path, ["impression_id", "impression_time"], [_SHOWN, *labels])
    for row in (frame[_SHOWN].list.len().fill_null(0) == 0).arg_true():
        raise InputError(f"{path}, row {row + 1}: the impression has no candidates")
    users, histories = _histories(path.with_name("history.parquet"), frame["user_id"])
    ids, (read, shown) = number_articles(histories.explode().drop_nulls(), frame[_SHOWN].explode())
    impressions = Impressions(
        number_readers(frame["user_id"]),
        read_times(frame["impression_time"], lambda row: f"{path}, row {row + 1}"),
        lists_of(read, histories).take(users.to_numpy().astype(np.intp)),
        lists_of(shown, frame[_SHOWN]),
    )
    clicked = np.zeros(len(shown), bool)
    if labels:
        entries = frame.select(_SHOWN, _CLICKED).explode(_SHOWN)
        clicked = entries[_CLICKED].list.contains(entries[_SHOWN]).fill_null(False).to_numpy()
    labelled = Labelled(impressions, clicked)
    activity = Activity.of_impressions(labelled)
    return ImpressionLog(
        str(path), ids, activity, frame["impression_id"], labelled, "predictions.txt"
    )


def _histories(path: Path, users: pl.Series) -> tuple[pl.Series, pl.Series]:
    """For each impression the row of its reader's history, and those histories."""
    if not path.is_file():
        raise InputError(f"EB-NeRD keeps its readers' histories in {path}, which is missing")
    known = _read(path, [], [_READ]).unique("user_id", keep="last", maintain_order=True)
    readers = users.unique().sort().to_frame()
    found = readers.join(known, "user_id", "left", maintain_order="left")[_READ]
    if found.null_count() == len(found):
        raise InputError(f"{path} has none of the readers of its behaviors.parquet")
    return users.rank("dense") - 1, found.list.tail(HISTORY_LENGTH)


def _columns(path: Path) -> list[str]:
    with scanning(path) as scan:
        return scan.collect_schema().names()


def _read(path: Path, plain: list[str], lists: list[str]) -> pl.DataFrame:
    """`user_id` and these columns."""
    with scanning(path) as scan:
        names = scan.collect_schema().names()
        for missing in {"user_id", *plain, *lists}.difference(names):
            raise InputError(f"{path} has no column {missing!r}; it has {listed(names)}")
        frame = scan.select("user_id", *plain, *lists).collect()
    with suppress(pl.exceptions.PolarsError):
        frame = frame.with_columns(pl.col(lists).list.drop_nulls().cast(_IDS))
    if any(frame.schema[name] != _IDS for name in lists):
        raise InputError(f"{path}: {' and '.join(lists)} must hold lists of numbers")
    return frame.with_columns(as_text(frame["user_id"]).fill_null(""))
