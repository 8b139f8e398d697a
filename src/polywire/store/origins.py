"""The feeds and files that items come from."""

import os
from pathlib import Path

from polywire.errors import InputError
from polywire.store import items
from polywire.store.database import Transaction


def file_address(path: str | Path) -> str:
    """The same for every way to name one file, and valid text even if its name is not."""
    return os.fsencode(Path(path).resolve()).decode(errors="backslashreplace")


def find(db: Transaction, address: str) -> int | None:
    row = db.execute("SELECT id FROM origins WHERE address = ?", (address,)).fetchone()
    return row[0] if row else None


def of_file(db: Transaction, path: Path) -> int:
    origin = find(db, file_address(path))
    if origin is None:
        raise InputError(f"nothing was added from {path}")
    return origin


def find_or_add(db: Transaction, address: str) -> int:
    if (known := find(db, address)) is not None:
        return known
    added = db.execute("INSERT INTO origins (address) VALUES (?)", (address,)).lastrowid
    assert added is not None
    return added


def starting_with(db: Transaction, prefix: str) -> list[tuple[int, str, int]]:
    """Their ids, their addresses and how many items each lists."""
    return db.execute(
        """SELECT id, address, (SELECT count(item) FROM listings WHERE origin = origins.id)
        FROM origins WHERE instr(address, ?) = 1 ORDER BY id""",
        (prefix,),
    ).fetchall()


def remove(db: Transaction, origin: int) -> int:
    """Delete an origin and the items that no other one lists. Returns how many those were."""
    db.execute("DELETE FROM listings WHERE origin = ?", (origin,))
    db.execute(
        """UPDATE items SET origin = coalesce(
            (SELECT min(origin) FROM listings WHERE item = key), origin
        ) WHERE origin = ?""",
        (origin,),
    )
    orphans = db.execute("SELECT key FROM items WHERE origin = ?", (origin,)).fetchall()
    removed = items.remove(db, (key for (key,) in orphans))
    db.execute("DELETE FROM origins WHERE id = ?", (origin,))
    return removed
