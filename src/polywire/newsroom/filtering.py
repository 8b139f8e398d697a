"""Filters as people write them: "German", "7d", "2026-03-11"."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import TypedDict

from polywire.errors import InputError
from polywire.records import Kind
from polywire.sources.moments import When, read_moment
from polywire.store.filters import Filters
from polywire.text.language import read_languages


class FilterOptions(TypedDict, total=False):
    """An item must match each filter that is given: any one of its values."""

    lang: str | Iterable[str] | None
    source: str | Iterable[str] | None
    since: When
    """A moment, or a span back from now."""
    until: When
    """A day without a time is included."""
    kind: Kind | None
    tone: str | Iterable[str] | None
    """Labels such as negative."""


def read_filters(options: FilterOptions, labels: Sequence[str] = ()) -> Filters:
    """`labels` are the tones that the newsroom has."""
    if unknown := options.keys() - FilterOptions.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    if options.get("kind") not in (None, "article", "post"):
        raise InputError("kind must be article or post")
    now = datetime.now(UTC)
    return Filters(
        languages=read_languages(options.get("lang")),
        sources=_names(options.get("source")),
        since=read_moment(options.get("since"), now),
        until=read_moment(options.get("until"), now, end_of_day=True),
        kind=options.get("kind"),
        tones=tuple(_label(name, labels) for name in _names(options.get("tone"))),
    )


def _label(name: str, labels: Sequence[str]) -> str:
    for label in labels:
        if label.casefold() == name.strip().casefold():
            return label
    known = f"the tones are {', '.join(labels)}" if labels else "no item has been scored"
    raise InputError(f"there is no tone {name!r}: {known}")


def _names(given: str | Iterable[str] | None) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given or ())
