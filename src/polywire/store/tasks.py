"""The work still owed to each item, so that an interrupted run can be taken up again."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Literal, TypeAlias

from polywire.store.database import Transaction
from polywire.store.values import key_list

Task: TypeAlias = Literal["full_text", "vector", "story", "reaction", "tone"]


def add(db: Transaction, task: Task, keys: Iterable[int]) -> None:
    db.execute(
        """INSERT OR REPLACE INTO tasks
        SELECT key, ?, time FROM items WHERE key IN (SELECT value FROM json_each(?))""",
        (task, key_list(keys)),
    )


def finish(db: Transaction, task: Task, keys: Iterable[int]) -> None:
    db.executemany("DELETE FROM tasks WHERE item = ? AND task = ?", ((key, task) for key in keys))


def drop(db: Transaction, task: Task) -> None:
    db.execute("DELETE FROM tasks WHERE task = ?", (task,))


def count(db: Transaction, task: Task) -> int:
    return int(db.execute("SELECT count(*) FROM tasks WHERE task = ?", (task,)).fetchone()[0])


def count_items(db: Transaction) -> int:
    """How many items wait for the encoder or the linker."""
    query = "SELECT count(DISTINCT item) FROM tasks WHERE task IN ('vector', 'story', 'reaction')"
    return int(db.execute(query).fetchone()[0])


def oldest(db: Transaction, task: Task, limit: int) -> list[int]:
    """The keys of the earliest items that wait for `task`."""
    rows = db.execute(
        "SELECT item FROM tasks WHERE task = ? ORDER BY time, item LIMIT ?", (task, limit)
    )
    return [key for (key,) in rows]


def newest(db: Transaction, task: Task, limit: int) -> list[int]:
    rows = db.execute(
        "SELECT item FROM tasks WHERE task = ? ORDER BY time DESC, item DESC LIMIT ?", (task, limit)
    )
    return [key for (key,) in rows]


def next_period(db: Transaction, task: Task, span: timedelta, limit: int) -> list[int]:
    """The earliest item that waits for `task` and has its vector, and those within `span` of it."""
    ready = """task = :task AND NOT EXISTS (
        SELECT 1 FROM tasks AS other WHERE other.item = tasks.item AND other.task = 'vector')"""
    rows = db.execute(
        f"""SELECT item FROM tasks WHERE {ready}
        AND time <= :span + (SELECT time FROM tasks WHERE {ready} ORDER BY time LIMIT 1)
        ORDER BY time, item LIMIT :limit""",
        {"task": task, "span": span.total_seconds(), "limit": limit},
    )
    return [key for (key,) in rows]
