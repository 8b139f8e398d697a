"""The word index. Texts and queries are cut into words by the same function."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from polywire.records import Indices
from polywire.store.database import Transaction
from polywire.store.filters import Filters
from polywire.store.values import key_array, key_list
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


def index(db: Transaction, keys: Sequence[int]) -> None:
    """Index the items' present texts in place of any earlier ones.

    Pass many at once: any other write in between makes FTS5 start a new segment.
    """
    listed = (key_list(keys),)
    db.execute("DELETE FROM words WHERE rowid IN (SELECT value FROM json_each(?))", listed)
    rows = db.execute(
        """SELECT item, title, coalesce(full_text, text) FROM texts
        WHERE item IN (SELECT value FROM json_each(?)) ORDER BY item""",
        listed,
    )
    db.executemany(
        "INSERT INTO words (rowid, title, text) VALUES (?, ?, ?)",
        ((key, _indexed(title), _indexed(text)) for key, title, text in rows.fetchall()),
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


def holding(db: Transaction, phrase: Phrase, first_key: int, column: str | None) -> Indices:
    """Every item from `first_key` on with the phrase in its title, its text or (None) either."""
    expression = f"{column}: {_quoted(phrase)}" if column else _quoted(phrase)
    query = "SELECT group_concat(rowid) FROM words WHERE words MATCH ? AND rowid >= ?"
    return key_array(db.execute(query, (expression, int(first_key))).fetchone()[0])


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
