"""Filters as people write them: "German", "7d", "2026-03-11"."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import TypedDict

from polywire.errors import InputError
from polywire.records import Kind
from polywire.store.filters import Filters
from polywire.text.language import read_languages

_PERIOD = re.compile(r"([0-9]{1,5})\s*([hdwy])", re.IGNORECASE)
_HOURS = {"h": 1, "d": 24, "w": 24 * 7, "y": 24 * 365}


class FilterOptions(TypedDict, total=False):
    """An item must match one of the languages, one of the sources, the period and the kind."""

    lang: str | Iterable[str] | None
    source: str | Iterable[str] | None
    since: datetime | timedelta | str | None
    """A moment, or a span back from now."""
    until: datetime | timedelta | str | None
    """A day without a time is included."""
    kind: Kind | None


def read_filters(options: FilterOptions) -> Filters:
    if unknown := options.keys() - FilterOptions.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    if options.get("kind") not in (None, "article", "post"):
        raise InputError("kind must be article or post")
    return Filters(
        languages=read_languages(options.get("lang")),
        sources=_names(options.get("source")),
        since=_moment(options.get("since")),
        until=_moment(options.get("until"), end_of_day=True),
        kind=options.get("kind"),
    )


def read_period(written: str) -> timedelta:
    if match := _PERIOD.fullmatch(written.strip()):
        return timedelta(hours=int(match[1]) * _HOURS[match[2].lower()])
    raise InputError(f"{written!r} is not a period such as 36h, 7d, 2w or 1y")


def _names(given: str | Iterable[str] | None) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given or ())


def _moment(
    given: datetime | timedelta | str | None, *, end_of_day: bool = False
) -> datetime | None:
    try:
        if isinstance(given, str):
            given = _read_moment(given, end_of_day)
        if isinstance(given, timedelta):
            return datetime.now(UTC) - given
    except OverflowError as error:
        raise InputError("that period is longer than the calendar") from error
    return given.replace(tzinfo=UTC) if given and not given.tzinfo else given


def _read_moment(written: str, end_of_day: bool) -> datetime | timedelta:
    if _PERIOD.fullmatch(written.strip()):
        return read_period(written)
    from polywire.sources.dates import parse_date

    moment = parse_date(written)
    if moment is None:
        raise InputError(f"{written!r} is not a date such as 2026-03-11, or a period such as 7d")
    return moment + timedelta(days=1) if end_of_day and ":" not in written else moment
