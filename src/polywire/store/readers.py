"""Readers: what they have asked for, and what they have read and liked."""

import json
from dataclasses import asdict, dataclass
from datetime import datetime

import numpy as np

from polywire.records import Indices
from polywire.store.database import Transaction
from polywire.store.values import from_seconds, key_array, to_seconds

DEFAULT_VARIETY = 0.3


@dataclass(frozen=True, slots=True)
class Reader:
    name: str
    languages: tuple[str, ...] = ()
    """Those they read, the preferred one first."""
    muted_words: tuple[str, ...] = ()
    muted_sources: tuple[str, ...] = ()
    variety: float = DEFAULT_VARIETY
    """From 0 (best match first) to 1 (as varied as can be)."""


@dataclass(frozen=True, slots=True)
class Feedback:
    item: int
    thumb: int
    """1 for up, -1 for down, 0 for a click alone."""
    time: datetime


_READER = "(SELECT id FROM readers WHERE name = :name)"
_SELECT = "SELECT name, languages, muted_words, muted_sources, variety FROM readers"


def get(db: Transaction, name: str) -> Reader:
    """Someone unknown is a reader with no wishes yet."""
    row = db.execute(f"{_SELECT} WHERE name = ?", (name,)).fetchone()
    return _reader(*row) if row else Reader(name)


def everyone(db: Transaction) -> list[Reader]:
    return [_reader(*row) for row in db.execute(f"{_SELECT} ORDER BY name")]


def save(db: Transaction, reader: Reader) -> None:
    values = {k: json.dumps(v) if isinstance(v, tuple) else v for k, v in asdict(reader).items()}
    db.execute(
        """INSERT INTO readers (name, languages, muted_words, muted_sources, variety)
        VALUES (:name, :languages, :muted_words, :muted_sources, :variety)
        ON CONFLICT (name) DO UPDATE SET languages = :languages, muted_words = :muted_words,
            muted_sources = :muted_sources, variety = :variety""",
        values,
    )


def remove(db: Transaction, name: str) -> bool:
    """With all their feedback. Returns whether there was such a reader."""
    return db.execute("DELETE FROM readers WHERE name = ?", (name,)).rowcount > 0


def record(db: Transaction, name: str, item: int, time: datetime, thumb: int | None) -> None:
    """A click (None), which leaves a thumb as it is, or a thumb. Either becomes the latest."""
    save(db, get(db, name))
    values = {"name": name, "item": item, "time": to_seconds(time), "thumb": thumb}
    before = f"SELECT {{}} FROM feedback WHERE reader = {_READER} AND item = :item"
    db.execute(
        f"""INSERT OR REPLACE INTO feedback (reader, item, time, clicked, thumb) VALUES (
            {_READER}, :item, :time,
            :thumb IS NULL OR coalesce(({before.format("clicked")}), 0),
            coalesce(:thumb, ({before.format("thumb")}), 0)
        )""",
        values,
    )
    db.execute(
        f"""DELETE FROM feedback
        WHERE reader = {_READER} AND item = :item AND NOT (clicked OR thumb)""",
        values,
    )


def latest_feedback(db: Transaction, name: str, limit: int, *, down: bool | None) -> list[Feedback]:
    """Oldest first. `down` chooses only the thumbs down, or only the rest."""
    rows = db.execute(
        f"""SELECT item, thumb, time FROM feedback
        WHERE reader = {_READER} AND coalesce((thumb < 0) = :down, 1)
        ORDER BY id DESC LIMIT :limit""",
        {"name": name, "limit": limit, "down": down},
    ).fetchall()
    return [Feedback(item, thumb, from_seconds(time)) for item, thumb, time in reversed(rows)]


def stories_met(db: Transaction, name: str) -> Indices:
    """Every story of which the reader has read or judged an item."""
    query = f"""SELECT group_concat(story) FROM feedback CROSS JOIN items ON key = item
        WHERE reader = {_READER}"""
    return key_array(db.execute(query, {"name": name}).fetchone()[0])


def latest_clicks(db: Transaction, limit: int) -> tuple[Indices, Indices]:
    """Of everyone's latest clicks, one for each reader and story: the stories, and the seconds."""
    rows = db.execute(
        """SELECT story, max(latest.time) FROM (
            SELECT reader, item, time FROM feedback WHERE thumb >= 0 ORDER BY id DESC LIMIT ?
        ) AS latest CROSS JOIN items ON key = item
        WHERE story IS NOT NULL GROUP BY story, reader""",
        (limit,),
    ).fetchall()
    stories, seconds = np.array(rows, np.intp).reshape(-1, 2).T
    return stories, seconds


def _reader(name: str, languages: str, words: str, sources: str, variety: float) -> Reader:
    codes, muted, outlets = (tuple(json.loads(each)) for each in (languages, words, sources))
    return Reader(name, codes, muted, outlets, variety)
