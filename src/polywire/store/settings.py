"""What a newsroom remembers about itself, such as its encoder."""

from polywire.store.database import Transaction


def get(db: Transaction, name: str) -> str | None:
    row = db.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
    return row[0] if row else None


def put(db: Transaction, name: str, value: str | None) -> None:
    """Remember a value, or forget it if it is None."""
    if value is None:
        db.execute("DELETE FROM settings WHERE name = ?", (name,))
    else:
        db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, value))


def revision(db: Transaction) -> int:
    """Grows whenever a vector or a story changes or an item goes: the key for a cache of those."""
    return int(get(db, "revision") or 0)


def advance_revision(db: Transaction) -> None:
    put(db, "revision", str(revision(db) + 1))
