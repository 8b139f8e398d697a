"""The tables of a newsroom, and the steps that bring an older file up to date.

Times are whole seconds since 1970, in UTC. The format is more than the tables: it takes in how
words are cut for the index, the hashes by which entries are recognised, and the sketches' bytes.
"""

import sqlite3
from collections.abc import Iterator

from polywire.errors import StoreError

APPLICATION_ID = int.from_bytes(b"plyw")

BLOCK_BITS = 11
"""Items whose keys agree above this many bits share a sketch. Part of the file format."""

_ITEMS = """
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- Where items come from: a feed's address, a file's path, or '' for records handed over directly.
CREATE TABLE origins (id INTEGER PRIMARY KEY AUTOINCREMENT, address TEXT NOT NULL UNIQUE);

CREATE TABLE feeds (
    id INTEGER PRIMARY KEY REFERENCES origins ON DELETE CASCADE,
    title TEXT NOT NULL,
    site TEXT NOT NULL,
    folder TEXT NOT NULL,
    allow_private INTEGER NOT NULL DEFAULT 0,
    full_text INTEGER NOT NULL DEFAULT 0,
    moved_to TEXT NOT NULL DEFAULT '',
    etag TEXT NOT NULL DEFAULT '',
    last_modified TEXT NOT NULL DEFAULT '',
    digest TEXT NOT NULL DEFAULT '',
    checked INTEGER,
    succeeded INTEGER,
    due INTEGER,
    status INTEGER,
    failures INTEGER NOT NULL DEFAULT 0,
    error TEXT NOT NULL DEFAULT ''
);
CREATE INDEX feeds_by_destination ON feeds (moved_to);

-- A row is never deleted, and merged_into always names a story that has not been merged.
-- A merged id follows its anchor, which is the key of an article that it had.
CREATE TABLE stories (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    merged_into INTEGER REFERENCES stories,
    anchor INTEGER
);
CREATE INDEX stories_by_survivor ON stories (merged_into) WHERE merged_into IS NOT NULL;

-- The id gives their order, so that the oldest can be dropped.
CREATE TABLE verdicts (
    id INTEGER PRIMARY KEY,
    pair INTEGER NOT NULL UNIQUE,
    log_odds REAL NOT NULL
);

-- Texts lie apart, so that scanning and relinking items touches few pages.
-- time places an item among the others: published, unless that is unknown or after arrived.
CREATE TABLE items (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL,
    origin INTEGER NOT NULL REFERENCES origins,
    kind TEXT NOT NULL,
    lang TEXT NOT NULL,
    source TEXT NOT NULL COLLATE NOCASE,
    published INTEGER,
    arrived INTEGER NOT NULL,
    time INTEGER NOT NULL,
    link_hash INTEGER,
    title_hash INTEGER NOT NULL,
    story INTEGER REFERENCES stories,
    duplicate_of INTEGER REFERENCES items ON DELETE SET NULL,
    match REAL
);
CREATE INDEX items_by_time ON items (time, kind, lang, source, story, duplicate_of);
CREATE INDEX items_by_language ON items (lang, time, kind, source);
CREATE INDEX items_by_story ON items (story);
CREATE INDEX items_by_origin ON items (origin);
CREATE INDEX items_by_link ON items (link_hash) WHERE link_hash IS NOT NULL;
CREATE INDEX items_by_title ON items (title_hash);
CREATE INDEX items_by_original ON items (duplicate_of) WHERE duplicate_of IS NOT NULL;

CREATE TABLE texts (
    item INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE,
    url TEXT NOT NULL,
    title TEXT NOT NULL,
    text TEXT NOT NULL,
    full_text TEXT
);

-- How each origin last listed an item. A listing without an item keeps a removed entry away.
CREATE TABLE listings (
    origin INTEGER NOT NULL REFERENCES origins ON DELETE CASCADE,
    id TEXT NOT NULL,
    digest INTEGER NOT NULL,
    link_hash INTEGER,
    item INTEGER REFERENCES items ON DELETE SET NULL,
    UNIQUE (item, origin)
);
CREATE INDEX listings_by_digest ON listings (digest, id);
CREATE INDEX listings_by_origin ON listings (origin, item);
CREATE INDEX listings_by_id ON listings (id, origin);

-- Work still owed to an item. It is entered and struck off in the transactions that cause it.
CREATE TABLE tasks (
    item INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    task TEXT NOT NULL,
    time INTEGER NOT NULL,
    PRIMARY KEY (item, task)
) WITHOUT ROWID;
CREATE INDEX tasks_in_order ON tasks (task, time);
"""

_SEARCH = f"""
-- Holds words that polywire has already cut: SQLite's tokenizers fail on Chinese, Thai and Hindi.
-- This one only splits at the spaces, and takes the accents off Latin letters.
CREATE VIRTUAL TABLE words USING fts5 (
    title, text,
    tokenize = "unicode61 remove_diacritics 2 categories 'L* M* N*' tokenchars '.'"
);
CREATE TRIGGER item_removed AFTER DELETE ON items BEGIN
    DELETE FROM words WHERE rowid = old.key;
END;

CREATE TABLE models (id INTEGER PRIMARY KEY, fingerprint TEXT NOT NULL UNIQUE);

CREATE TABLE vectors (
    item INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE,
    model INTEGER NOT NULL REFERENCES models,
    vector BLOB NOT NULL
);

-- A block of vectors at one bit a dimension. Any change to them empties data and draws a new stamp,
-- by which every process knows whether the sketch that it has in memory still holds.
CREATE TABLE sketches (block INTEGER PRIMARY KEY, stamp INTEGER NOT NULL, data BLOB);
CREATE TRIGGER vector_added AFTER INSERT ON vectors BEGIN
    INSERT OR REPLACE INTO sketches VALUES (new.item >> {BLOCK_BITS}, random(), NULL);
END;
CREATE TRIGGER vector_removed AFTER DELETE ON vectors BEGIN
    UPDATE sketches SET stamp = random(), data = NULL WHERE block = old.item >> {BLOCK_BITS};
END;
"""

_READERS = """
-- The three lists are JSON.
CREATE TABLE readers (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    languages TEXT NOT NULL,
    muted_words TEXT NOT NULL,
    muted_sources TEXT NOT NULL,
    variety REAL NOT NULL
);

-- A change replaces the row, so ids run in the order of the latest changes.
CREATE TABLE feedback (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    reader INTEGER NOT NULL REFERENCES readers ON DELETE CASCADE,
    item INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    time INTEGER NOT NULL,
    clicked INTEGER NOT NULL,
    thumb INTEGER NOT NULL,
    UNIQUE (item, reader)
);
CREATE INDEX feedback_by_reader ON feedback (reader, id, thumb, item);
"""

_SERVER = """
CREATE TABLE accounts (
    name TEXT PRIMARY KEY COLLATE NOCASE,
    is_owner INTEGER NOT NULL,
    password TEXT NOT NULL
);

CREATE TABLE tokens (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    account TEXT NOT NULL COLLATE NOCASE REFERENCES accounts ON DELETE CASCADE,
    kind TEXT NOT NULL,
    label TEXT NOT NULL,
    digest BLOB NOT NULL UNIQUE,
    created INTEGER NOT NULL
);

CREATE TABLE images (
    item INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE,
    url TEXT NOT NULL
);
"""

# A brief may repeat what a removed item said, so it goes when any of its story's items does.
_GENERATED = """
CREATE TABLE generated_briefs (
    story INTEGER PRIMARY KEY REFERENCES stories,
    basis TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    text TEXT NOT NULL
);

CREATE TRIGGER brief_of_removed_item AFTER DELETE ON items BEGIN
    DELETE FROM generated_briefs WHERE story = old.story;
END;

CREATE TRIGGER brief_of_moved_item AFTER UPDATE OF story ON items
WHEN old.story IS NOT new.story BEGIN
    DELETE FROM generated_briefs WHERE story = old.story;
END;
"""

# The probabilities are JSON, by label.
_TONES = """
CREATE TABLE tones (
    item INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE,
    label TEXT NOT NULL,
    probabilities TEXT NOT NULL
);
"""

MIGRATIONS = [
    _ITEMS + _SEARCH + _READERS + _GENERATED + _SERVER + _TONES,
]
"""Script n leads from version n to n + 1. A released script never changes: add another."""


def version_of(db: sqlite3.Connection) -> int:
    """The file's schema version, 0 if it is empty. Refuses a file that is foreign or too new."""
    owner, version, tables = db.execute(
        """SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)
        FROM pragma_application_id, pragma_user_version"""
    ).fetchone()
    if owner != APPLICATION_ID and (owner or version or tables):
        raise StoreError("is another program's database, not a polywire newsroom")
    if version > len(MIGRATIONS):
        raise StoreError(
            f"was written by a newer polywire (schema {version}, this one reads "
            f"up to {len(MIGRATIONS)}): upgrade polywire"
        )
    return int(version)


def migrate(db: sqlite3.Connection) -> None:
    """Step forward to the newest version, inside the caller's transaction."""
    for script in MIGRATIONS[version_of(db) :]:
        for statement in _statements(script):
            db.execute(statement)
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _statements(script: str) -> Iterator[str]:
    # executescript() would commit the transaction that makes a migration all or nothing.
    statement = ""
    for piece in script.split(";"):
        statement += piece + ";"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
