"""Briefs that a model wrote, one a story."""

from collections.abc import Iterable
from typing import NamedTuple

from polywire.store.database import Transaction


class Stored(NamedTuple):
    basis: str
    """A digest of the text that the model read."""
    fingerprint: str
    text: str
    """Empty if the model wrote nothing usable."""


def get(db: Transaction, stories: Iterable[int]) -> dict[int, Stored]:
    query = "SELECT basis, fingerprint, text FROM generated_briefs WHERE story = ?"
    rows = ((story, db.execute(query, (story,)).fetchone()) for story in stories)
    return {story: Stored(*row) for story, row in rows if row}


def save(db: Transaction, story: int, brief: Stored) -> None:
    db.execute("INSERT OR REPLACE INTO generated_briefs VALUES (?, ?, ?, ?)", (story, *brief))


def clear(db: Transaction) -> None:
    db.execute("DELETE FROM generated_briefs")
