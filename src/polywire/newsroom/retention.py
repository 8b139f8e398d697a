"""Deleting old items, for an owner who has asked for that."""

from datetime import datetime, timedelta

from polywire.errors import InputError
from polywire.store import items, settings
from polywire.store.database import Database, Transaction

_SETTING = "retention_seconds"
_SHORTEST = timedelta(days=1)
_LONGEST = timedelta(days=365 * 1000)
_ITEMS_A_TRANSACTION = 2000


def period(db: Transaction) -> timedelta | None:
    seconds = settings.get(db, _SETTING)
    return timedelta(seconds=float(seconds)) if seconds else None


def set_period(db: Transaction, keep: timedelta | None) -> None:
    if keep is not None and not _SHORTEST <= keep <= _LONGEST:
        raise InputError("a retention period must lie between a day and a thousand years")
    settings.put(db, _SETTING, str(keep.total_seconds()) if keep else None)


def cutoff(db: Transaction, now: datetime) -> datetime | None:
    keep = period(db)
    return now - keep if keep else None


def expire(database: Database, now: datetime) -> int:
    """Delete what has outlived the period, and return how many items that was."""
    total = 0
    while True:
        with database.writing() as db:
            before = cutoff(db, now)
            removed = items.remove_older(db, before, _ITEMS_A_TRANSACTION) if before else 0
        total += removed
        if removed < _ITEMS_A_TRANSACTION:
            return total
