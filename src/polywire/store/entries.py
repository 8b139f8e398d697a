"""Entries of feeds and rows of files on their way in: what they may match, and saving them."""

from dataclasses import dataclass
from datetime import datetime

from polywire.records import Article
from polywire.store.database import Transaction
from polywire.store.values import from_optional_seconds, to_seconds

# Keeps the cost of an entry fixed when thousands of items share an id, a link or a title.
_CANDIDATES_A_CLUE = 5


@dataclass(frozen=True, slots=True)
class Entry:
    """An article as one feed or file lists it, with the hashes by which it is recognised."""

    article: Article
    origin: int
    digest: int
    """Of everything but the id."""
    title_hash: int
    """Of the source and the title, or the text where there is no title."""
    link_hash: int | None


@dataclass(frozen=True, slots=True)
class Listing:
    id: str
    item: int | None
    """None once the user has removed it."""


@dataclass(frozen=True, slots=True)
class Candidate:
    """A stored item that an entry might be another version of."""

    key: int
    article: Article
    origin: int
    """Where it first came from."""
    link_hash: int | None
    listed_as: str | None
    """The id under which the entry's own origin lists it, if it does."""


def listed_unchanged(db: Transaction, entry: Entry, *, any_id: bool) -> Listing | None:
    """Its origin's listing of this very entry, if there is one."""
    same_id = "" if any_id else "AND id = :id"
    row = db.execute(
        "SELECT id, item FROM listings INDEXED BY listings_by_digest"
        f" WHERE digest = :digest AND origin = :origin {same_id}",
        {"digest": entry.digest, "origin": entry.origin, "id": entry.article.id},
    ).fetchone()
    return Listing(*row) if row else None


def was_removed(db: Transaction, entry: Entry) -> bool:
    """Whether the user removed an earlier version of this entry."""
    row = db.execute(
        """SELECT 1 FROM listings INDEXED BY listings_by_id
        WHERE id = ? AND origin = ? AND link_hash = ? AND item IS NULL""",
        (entry.article.id, entry.origin, entry.link_hash),
    ).fetchone()
    return row is not None


def candidates(db: Transaction, entry: Entry) -> list[Candidate]:
    """Items that share the entry's id, link or title, newest first."""
    last = f"ORDER BY 1 DESC LIMIT {_CANDIDATES_A_CLUE}"
    rows = db.execute(
        f"""SELECT key, items.id, title, text, lang, published, source, url, kind,
            items.origin, items.link_hash, listings.id
        FROM items JOIN texts ON texts.item = key
        LEFT JOIN listings ON listings.item = key AND listings.origin = :origin
        WHERE key IN (
            SELECT item FROM listings INDEXED BY listings_by_digest
                WHERE digest = :digest AND id = :id
            UNION SELECT item FROM (SELECT rowid, item FROM listings INDEXED BY listings_by_id
                WHERE id = :id AND origin = :origin {last})
            UNION SELECT * FROM (SELECT key FROM items WHERE link_hash = :link_hash {last})
            UNION SELECT * FROM (SELECT key FROM items WHERE title_hash = :title_hash {last})
        )
        ORDER BY key DESC""",
        _fields(entry),
    )
    return [
        Candidate(
            key, Article(i, title, text, lang, from_optional_seconds(at), s, url, kind), *rest
        )
        for key, i, title, text, lang, at, s, url, kind, *rest in rows
    ]


def insert(db: Transaction, entry: Entry, time: datetime, arrived: datetime) -> int:
    """Store a new item and return its key."""
    fields = _fields(entry) | {"time": to_seconds(time), "arrived": to_seconds(arrived)}
    key = db.execute(
        """INSERT INTO items
        (id, origin, kind, lang, source, published, arrived, time, link_hash, title_hash) VALUES (
            :id, :origin, :kind, :lang, :source, :published, :arrived, :time,
            :link_hash, :title_hash
        )""",
        fields,
    ).lastrowid
    assert key is not None
    db.execute("INSERT INTO texts VALUES (:key, :url, :title, :text, NULL)", fields | {"key": key})
    return key


def revise(db: Transaction, key: int, entry: Entry) -> None:
    """Take over an edit. The item keeps its id, its story and, unless corrected, its time."""
    fields = _fields(entry) | {"key": key}
    db.execute(
        """UPDATE items SET lang = :lang, source = :source,
            published = coalesce(:published, published),
            time = min(time, coalesce(:published, time)),
            link_hash = :link_hash, title_hash = :title_hash
        WHERE key = :key""",
        fields,
    )
    db.execute(
        "UPDATE texts SET url = :url, title = :title, text = :text WHERE item = :key", fields
    )


def note_listing(db: Transaction, key: int, entry: Entry) -> None:
    db.execute(
        "INSERT OR REPLACE INTO listings VALUES (:origin, :id, :digest, :link_hash, :key)",
        _fields(entry) | {"key": key},
    )


def listed_text(db: Transaction, key: int) -> str | None:
    """An item's text as its feed gave it, or None if the item is gone."""
    row = db.execute("SELECT text FROM texts WHERE item = ?", (key,)).fetchone()
    return row[0] if row else None


def save_full_text(db: Transaction, key: int, text: str) -> None:
    db.execute("UPDATE texts SET full_text = ? WHERE item = ?", (text, key))


def _fields(entry: Entry) -> dict[str, object]:
    article = entry.article
    return {
        "id": article.id,
        "title": article.title,
        "text": article.text,
        "lang": article.lang,
        "published": to_seconds(article.published),
        "source": article.source,
        "url": article.url,
        "kind": article.kind,
        "origin": entry.origin,
        "digest": entry.digest,
        "title_hash": entry.title_hash,
        "link_hash": entry.link_hash,
    }
