"""Each item's raw vector in float16, the model that made it, and the sketches that search scans."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from polywire.records import Floats, Indices
from polywire.store import settings, tasks
from polywire.store.database import Transaction
from polywire.store.schema import BLOCK_BITS
from polywire.store.values import key_list

_STORED_TYPE = "<f2"
_FINGERPRINT = "encoder_fingerprint"
_CURRENT_MODEL = f"""(
    SELECT id FROM models JOIN settings ON fingerprint = value WHERE name = '{_FINGERPRINT}'
)"""


@dataclass(frozen=True, slots=True)
class Vectors:
    keys: Indices
    """Ascending."""
    rows: Floats


def fingerprint(db: Transaction) -> str | None:
    """Of the current model. Vectors that another one made are never handed out."""
    return settings.get(db, _FINGERPRINT)


def switch_model(db: Transaction, new_fingerprint: str) -> None:
    """Make another model current, and queue every item that it has not encoded."""
    settings.put(db, _FINGERPRINT, new_fingerprint)
    db.execute("INSERT OR IGNORE INTO models (fingerprint) VALUES (?)", (new_fingerprint,))
    db.execute("UPDATE sketches SET stamp = random(), data = NULL")
    settings.advance_revision(db)
    db.execute(
        f"""INSERT OR IGNORE INTO tasks SELECT key, 'vector', time FROM items
        WHERE NOT EXISTS (SELECT 1 FROM vectors WHERE item = key AND model = {_CURRENT_MODEL})"""
    )


def save(db: Transaction, keys: Sequence[int], rows: Floats) -> None:
    """Store vectors of the current model, and strike off their tasks."""
    db.executemany(
        f"INSERT OR REPLACE INTO vectors VALUES (?, {_CURRENT_MODEL}, ?)",
        zip(keys, map(np.ndarray.tobytes, rows.astype(_STORED_TYPE)), strict=True),
    )
    tasks.finish(db, "vector", keys)
    settings.advance_revision(db)


def get(db: Transaction, keys: Iterable[int]) -> Vectors:
    """The vectors of those items that have one."""
    return _select(db, "item IN (SELECT value FROM json_each(?))", key_list(keys))


def in_block(db: Transaction, block: int) -> Vectors:
    return _select(db, "item >= ? AND item < ?", block << BLOCK_BITS, (block + 1) << BLOCK_BITS)


def block_stamps(db: Transaction) -> list[tuple[int, int]]:
    """Each block, with a number that changes whenever its vectors do."""
    return db.execute("SELECT block, stamp FROM sketches").fetchall()


def sketch(db: Transaction, block: int) -> bytes | None:
    """None if the block's vectors have changed since it was made."""
    query = "SELECT data FROM sketches WHERE block = ?"
    data: bytes | None = db.execute(query, (block,)).fetchone()[0]
    return data


def stale_blocks(db: Transaction) -> list[int]:
    return [block for (block,) in db.execute("SELECT block FROM sketches WHERE data IS NULL")]


def save_sketch(db: Transaction, block: int, data: bytes | None) -> None:
    """None says that the block has no vectors."""
    if data is None:
        db.execute("DELETE FROM sketches WHERE block = ?", (block,))
    else:
        db.execute("UPDATE sketches SET data = ? WHERE block = ?", (data, block))


def _select(db: Transaction, condition: str, *values: object) -> Vectors:
    found = db.execute(
        f"""SELECT item, vector FROM vectors
        WHERE {condition} AND model = {_CURRENT_MODEL} ORDER BY item""",
        values,
    ).fetchall()
    keys = np.array([key for key, _ in found], dtype=np.intp)
    flat = np.frombuffer(b"".join(vector for _, vector in found), dtype=_STORED_TYPE)
    return Vectors(keys, flat.astype(np.float32).reshape(len(keys), -1 if found else 0))
