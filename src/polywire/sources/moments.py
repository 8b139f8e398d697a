"""The ends of a period as people write them: "7d", "2026-03-11"."""

import re
from datetime import UTC, date, datetime, timedelta
from typing import TypeAlias

from polywire.errors import InputError

When: TypeAlias = datetime | date | timedelta | str | None
"""A moment, or a span back from some other moment."""

_PERIOD = re.compile(r"([0-9]{1,5})\s*([hdwy])", re.IGNORECASE)
_HOURS = {"h": 1, "d": 24, "w": 24 * 7, "y": 24 * 365}


def read_period(written: str) -> timedelta:
    if match := _PERIOD.fullmatch(written.strip()):
        return timedelta(hours=int(match[1]) * _HOURS[match[2].lower()])
    raise InputError(f"{written!r} is not a period such as 36h, 7d, 2w or 1y")


def read_moment(given: When, back_from: datetime, *, end_of_day: bool = False) -> datetime | None:
    """In UTC. With `end_of_day`, a day that is written without a time is over at that moment."""
    try:
        if given is not None and not isinstance(given, datetime | timedelta):
            given = _parse(str(given), end_of_day)
        if isinstance(given, timedelta):
            return back_from - given
        if given is None:
            return None
        return given.astimezone(UTC) if given.tzinfo else given.replace(tzinfo=UTC)
    except OverflowError as error:
        raise InputError("that period is longer than the calendar") from error


def _parse(written: str, end_of_day: bool) -> datetime | timedelta:
    if _PERIOD.fullmatch(written.strip()):
        return read_period(written)
    from polywire.sources.dates import parse_date

    moment = parse_date(written)
    if moment is None:
        raise InputError(f"{written!r} is not a date such as 2026-03-11, or a period such as 7d")
    return moment + timedelta(days=1) if end_of_day and ":" not in written else moment
