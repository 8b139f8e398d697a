"""The word index. Texts and queries are cut into words by the same function."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from polywire.store.database import Transaction
from polywire.store.filters import Filters
from polywire.text.terms import is_unspaced, words

# BM25 costs about a microsecond a match, and a common word matches most of an archive.
_MOST_SCORED = 3000
_TITLE_WEIGHT = 4.0


@dataclass(frozen=True, slots=True)
class Phrase:
    """Words that must stand side by side."""

    words: tuple[str, ...]
    open_ended: bool = False
    """The last word may go on."""


def index(db: Transaction, key: int) -> None:
    """Index an item's present text in place of any earlier one."""
    query = "SELECT title, coalesce(full_text, text) FROM texts WHERE item = ?"
    if row := db.execute(query, (key,)).fetchone():
        title, text = map(_indexed, row)
        db.execute(
            "INSERT OR REPLACE INTO words (rowid, title, text) VALUES (?, ?, ?)", (key, title, text)
        )


def search(
    db: Transaction, alternatives: Sequence[Sequence[Phrase]], filters: Filters, limit: int
) -> list[int]:
    """The keys of items that hold every phrase of one alternative, best first by BM25.

    Where thousands do, only the latest to arrive are scored.
    """
    expression = " OR ".join(f"({' '.join(map(_quoted, all_of))})" for all_of in alternatives)
    if not expression:
        return []
    condition, values = filters.as_sql()
    narrowed = "CROSS JOIN items ON key = words.rowid" if filters else ""
    rows = db.execute(
        f"""SELECT found FROM (
            SELECT words.rowid AS found, bm25(words, {_TITLE_WEIGHT}, 1) AS cost
            FROM words {narrowed} WHERE words MATCH ? AND {condition}
            ORDER BY words.rowid DESC LIMIT ?
        ) ORDER BY cost, found DESC LIMIT ?""",
        (expression, *values, max(_MOST_SCORED, limit), limit),
    )
    return [key for (key,) in rows]


def _indexed(text: str) -> str:
    """A single character is found as the start of a pair, which the last of a run never is."""
    cut = words(text)
    last_of_runs = [
        word[1]
        for word, following in pairwise([*cut, " "])
        if len(word) == 2 and word[1] != following[0] and is_unspaced(word)
    ]
    return " ".join(cut + last_of_runs)


def _quoted(phrase: Phrase) -> str:
    text = " ".join(phrase.words).replace('"', '""')
    return f'"{text}"*' if phrase.open_ended else f'"{text}"'
