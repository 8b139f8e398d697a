"""A reader's feedback by story: what one copy was told holds for all of its coverage."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from polywire.store.database import Transaction
from polywire.store.values import key_list


@dataclass(frozen=True, slots=True)
class Mark:
    is_read: bool = False
    thumb: int = 0
    seconds: int = 0
    """When the reader last did something about the story."""


_OWN = "reader = (SELECT id FROM readers WHERE name = :name)"
_IN_STORY = f"{_OWN} AND item IN (SELECT key FROM items WHERE story = :story)"


def of_stories(db: Transaction, name: str, stories: Iterable[int]) -> dict[int, Mark]:
    """For those that have one. Where thumbs differ, as after a merge, the latest holds."""
    found = db.execute(
        f"""SELECT json_group_array(json_array(feedback.id, story, clicked, thumb, feedback.time))
        FROM items CROSS JOIN feedback ON item = key
        WHERE story IN (SELECT value FROM json_each(:stories)) AND {_OWN}""",
        {"name": name, "stories": key_list(stories)},
    ).fetchone()[0]
    marks: dict[int, Mark] = {}
    for _, story, clicked, thumb, seconds in sorted(json.loads(found)):
        before = marks.get(story, Mark())
        marks[story] = Mark(before.is_read or bool(clicked), thumb or before.thumb, seconds)
    return marks


def latest_stories(db: Transaction, name: str, limit: int) -> list[int]:
    rows = db.execute(
        f"""SELECT story FROM feedback CROSS JOIN items ON key = item
        WHERE {_OWN} AND story IS NOT NULL
        GROUP BY story ORDER BY max(feedback.id) DESC LIMIT :limit""",
        {"name": name, "limit": limit},
    )
    return [story for (story,) in rows]


def clear(db: Transaction, name: str, story: int, *, clicks: bool, thumbs: bool) -> None:
    values = {"name": name, "story": story, "clicks": clicks, "thumbs": thumbs}
    db.execute(
        f"""UPDATE feedback SET clicked = clicked AND NOT :clicks, thumb = thumb * (NOT :thumbs)
        WHERE {_IN_STORY}""",
        values,
    )
    db.execute(f"DELETE FROM feedback WHERE {_IN_STORY} AND NOT (clicked OR thumb)", values)


def forget(db: Transaction, name: str) -> None:
    db.execute(f"DELETE FROM feedback WHERE {_OWN}", {"name": name})


def copy_reader(db: Transaction, name: str, heir: str) -> None:
    """Start a new reader with another's wishes and feedback. One that exists stays as it is."""
    values = {"name": name, "heir": heir}
    added = db.execute(
        """INSERT OR IGNORE INTO readers (name, languages, muted_words, muted_sources, variety)
        SELECT :heir, languages, muted_words, muted_sources, variety FROM readers
        WHERE name = :name""",
        values,
    )
    if added.rowcount:
        db.execute(
            f"""INSERT INTO feedback (reader, item, time, clicked, thumb)
            SELECT :id, item, time, clicked, thumb FROM feedback WHERE {_OWN} ORDER BY id""",
            values | {"id": added.lastrowid},
        )
