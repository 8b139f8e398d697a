"""What is known of a story's items without reading their texts."""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from polywire.records import Kind
from polywire.store.database import Transaction
from polywire.store.values import key_list


class Member(NamedTuple):
    key: int
    story: int
    kind: Kind
    lang: str
    source: str
    seconds: int
    arrived: int
    duplicate_of: int | None
    tone: str | None


def of_stories(db: Transaction, stories: Iterable[int]) -> dict[int, list[Member]]:
    """Each story's, best match first.

    They come as one row, since Python hands its lock to any busy thread between two rows.
    """
    found = db.execute(
        """SELECT json_group_array(json_array(
            CAST(-1e6 * match AS INTEGER),
            key, story, kind, lang, source, time, arrived, duplicate_of, label
        )) FROM items LEFT JOIN tones ON item = key
        WHERE story IN (SELECT value FROM json_each(?))""",
        (key_list(stories),),
    ).fetchone()[0]
    members = defaultdict(list)
    for row in sorted(json.loads(found)):
        members[row[2]].append(Member._make(row[1:]))
    return members
