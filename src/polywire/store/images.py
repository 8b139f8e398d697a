"""The address of the picture that a feed gives for an entry. polywire never fetches it."""

from collections.abc import Iterable, Mapping

from polywire.store.database import Transaction
from polywire.store.values import key_list


def save(db: Transaction, origin: int, by_id: Mapping[str, str]) -> None:
    """For the items that a feed lists under these ids, unless an id stands for several."""
    db.executemany(
        """INSERT OR REPLACE INTO images SELECT min(item), ? FROM listings
        WHERE id = ? AND origin = ? GROUP BY id HAVING count(item) = 1""",
        ((url, entry, origin) for entry, url in by_id.items()),
    )


def first_of(db: Transaction, keys: Iterable[int]) -> str:
    """The picture of the first of these items that has one."""
    row = db.execute(
        """SELECT url FROM json_each(?) AS listed CROSS JOIN images ON item = listed.value
        ORDER BY listed.key LIMIT 1""",
        (key_list(keys),),
    ).fetchone()
    return row[0] if row else ""
