"""Items in the order of their arrival, a page at a time."""

from polywire.store.database import Transaction
from polywire.store.filters import Filters


def after(db: Transaction, key: int, filters: Filters, limit: int) -> list[int]:
    condition, values = filters.as_sql()
    # Through any index, each page would sort every item that passes.
    query = f"SELECT key FROM items NOT INDEXED WHERE key > ? AND {condition} ORDER BY key LIMIT ?"
    return [found for (found,) in db.execute(query, [key, *values, limit])]


def latest(db: Transaction, limit: int) -> list[int]:
    rows = db.execute("SELECT key FROM items ORDER BY key DESC LIMIT ?", (limit,))
    return [key for (key,) in rows]
