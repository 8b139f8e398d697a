"""What a reader's feedback says about them."""

import json

from polywire.store.database import Transaction

_LATEST = 200


def languages_read(db: Transaction, name: str) -> list[str]:
    """Those of what they have lately read or liked, in no order."""
    found = db.execute(
        """SELECT json_group_array(DISTINCT lang) FROM (
            SELECT item FROM feedback
            WHERE reader = (SELECT id FROM readers WHERE name = ?) AND thumb >= 0
            ORDER BY id DESC LIMIT ?
        ) CROSS JOIN items ON key = item""",
        (name, _LATEST),
    ).fetchone()[0]
    return list(json.loads(found))
