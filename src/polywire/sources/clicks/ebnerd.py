"""EB-NeRD's `behaviors.parquet`, with the `history.parquet` beside it.

Only ids and times are read: columns such as `next_read_time` come from the future.
"""

from pathlib import Path

import numpy as np
import polars as pl

from polywire.errors import InputError
from polywire.recommend.activity import Activity
from polywire.recommend.impressions import HISTORY_LENGTH, Impressions, Labelled
from polywire.recommend.lists import Lists
from polywire.sources.clicks.log import ImpressionLog, number_articles, number_readers, read_times

_SHOWN, _CLICKED, _READ = "article_ids_inview", "article_ids_clicked", "article_id_fixed"


def is_behaviors(path: Path) -> bool:
    return path.is_file() and path.suffix.lower() == ".parquet" and _SHOWN in _columns(path)


def read_behaviors(path: Path) -> ImpressionLog:
    labels = [_CLICKED] if _CLICKED in _columns(path) else []
    frame = _read(path, ["impression_id", "user_id", "impression_time", _SHOWN, *labels])
    for row in (frame[_SHOWN].list.len().fill_null(0) == 0).arg_true():
        raise InputError(f"{path}, row {row + 1}: the impression has no candidates")
    users, histories = _histories(path.with_name("history.parquet"), frame["user_id"])
    ids, (read, shown) = number_articles(histories.explode().drop_nulls(), frame[_SHOWN].explode())
    impressions = Impressions(
        number_readers(frame["user_id"]),
        read_times(frame["impression_time"], lambda row: f"{path}, row {row + 1}"),
        Lists.from_lengths(read, _lengths(histories)).take(users.to_numpy().astype(np.intp)),
        Lists.from_lengths(shown, _lengths(frame[_SHOWN])),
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
    known = _read(path, ["user_id", _READ]).unique("user_id", keep="last", maintain_order=True)
    readers = users.unique().sort().to_frame()
    found = readers.join(known, "user_id", "left", maintain_order="left")[_READ]
    if found.null_count() == len(found):
        raise InputError(f"{path} has none of the readers of its behaviors.parquet")
    return users.rank("dense") - 1, found.list.tail(HISTORY_LENGTH)


def _lengths(lists: pl.Series) -> np.typing.NDArray[np.intp]:
    return lists.list.len().fill_null(0).to_numpy().astype(np.intp)


def _columns(path: Path) -> list[str]:
    return _read(path, rows=0).columns


def _read(path: Path, columns: list[str] | None = None, rows: int | None = None) -> pl.DataFrame:
    try:
        scan = pl.scan_parquet(path.absolute(), n_rows=rows, glob=False, hive_partitioning=False)
        return scan.select(columns or pl.all()).collect()
    except (pl.exceptions.PolarsError, OSError) as error:
        raise InputError(f"cannot read {path}: {str(error).splitlines()[0]}") from error
