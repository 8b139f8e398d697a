"""The linked articles of the last days, as columns: what recommendations are chosen from."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from polywire.records import Indices
from polywire.store.database import Transaction
from polywire.store.values import from_seconds, to_seconds

_LINKED = "FROM items INDEXED BY items_by_time WHERE kind = 'article' AND story IS NOT NULL"


@dataclass(frozen=True, slots=True)
class Recent:
    """By story, and within a story the best to show first: an original that matches it well."""

    keys: Indices
    stories: Indices
    seconds: Indices
    languages: NDArray[np.object_]
    sources: NDArray[np.object_]
    since: datetime


def time_of_nth_newest(db: Transaction, n: int) -> datetime | None:
    """Or of the oldest, if there are fewer."""
    query = f"SELECT min(time) FROM (SELECT time {_LINKED} ORDER BY time DESC LIMIT ?)"
    seconds = db.execute(query, (n,)).fetchone()[0]
    return None if seconds is None else from_seconds(seconds)


def articles(db: Transaction, since: datetime, limit: int) -> Recent:
    rows = db.execute(
        f"""SELECT key, story, time, lang, source FROM (
            SELECT key, story, time, lang, source, duplicate_of, match {_LINKED} AND time >= ?
            ORDER BY time DESC LIMIT ?
        ) ORDER BY story, duplicate_of IS NOT NULL, match DESC, key""",
        (to_seconds(since), limit),
    ).fetchall()
    table = np.array(rows, dtype=object).reshape(-1, 5)
    keys, stories, seconds = table[:, :3].T.astype(np.intp)
    return Recent(keys, stories, seconds, table[:, 3], table[:, 4], since)
