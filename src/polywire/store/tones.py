"""Each item's tone, all by the newsroom's current classifier."""

import json
from collections.abc import Iterable, Mapping, Sequence

from polywire.records import Tone
from polywire.store import settings, tasks
from polywire.store.database import Transaction
from polywire.store.values import key_list

_FINGERPRINT = "classifier_fingerprint"
_LABELS = "classifier_labels"


def fingerprint(db: Transaction) -> str | None:
    return settings.get(db, _FINGERPRINT)


def labels(db: Transaction) -> list[str]:
    """Those of the current classifier; none before its first use, or while tone is off."""
    return list(json.loads(settings.get(db, _LABELS) or "[]"))


def switch_model(db: Transaction, new_fingerprint: str | None, names: Sequence[str]) -> None:
    """Drop every tone, since two classifiers' labels must not be counted together."""
    settings.put(db, _FINGERPRINT, new_fingerprint)
    settings.put(db, _LABELS, json.dumps(names))
    db.execute("DELETE FROM tones")
    db.execute("INSERT OR IGNORE INTO tasks SELECT key, 'tone', time FROM items")


def queue(db: Transaction, keys: Sequence[int]) -> None:
    """For new or changed texts. The tone of the old wording goes at once."""
    db.execute(
        "DELETE FROM tones WHERE item IN (SELECT value FROM json_each(?))", (key_list(keys),)
    )
    tasks.add(db, "tone", keys)


def save(db: Transaction, found: Mapping[int, Tone | None]) -> None:
    """Store tones, and strike off their tasks."""
    db.executemany(
        "INSERT OR REPLACE INTO tones VALUES (?, ?, ?)",
        ((key, tone.label, json.dumps(tone.probabilities)) for key, tone in found.items() if tone),
    )
    tasks.finish(db, "tone", found)


def get(db: Transaction, keys: Iterable[int]) -> dict[int, Tone]:
    """The tones of those items that have one."""
    rows = db.execute(
        """SELECT item, label, probabilities FROM tones
        WHERE item IN (SELECT value FROM json_each(?))""",
        (key_list(keys),),
    )
    return {key: Tone(label, json.loads(probabilities)) for key, label, probabilities in rows}
