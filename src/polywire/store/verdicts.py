"""What the verifier has said of pairs of texts, by a hash of the model and both texts."""

from collections.abc import Iterable, Mapping

from polywire.store.database import Transaction
from polywire.store.values import key_list

# A pair is asked about again for a day or so. This is days of a very busy newsroom's.
_MOST_KEPT = 200_000


def get(db: Transaction, pairs: Iterable[int]) -> dict[int, float]:
    query = "SELECT pair, log_odds FROM verdicts WHERE pair IN (SELECT value FROM json_each(?))"
    return dict(db.execute(query, (key_list(pairs),)))


def save(db: Transaction, found: Mapping[int, float]) -> None:
    db.executemany("INSERT OR IGNORE INTO verdicts VALUES (NULL, ?, ?)", found.items())
    db.execute("DELETE FROM verdicts WHERE id <= (SELECT max(id) FROM verdicts) - ?", (_MOST_KEPT,))
