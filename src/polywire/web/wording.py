"""The reader's own template filters: times, tones and notices in words."""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from polywire.briefs.headlines import shortened
from polywire.reports.display import moment
from polywire.text.language import language_name

_SCALE = ("negative", "neutral", "positive")
_LANGUAGES_NAMED = 2
_CLEAR_MAJORITY = 0.6


class Band(NamedTuple):
    """One label's part of a bar that is 100 wide."""

    label: str
    shade: str
    start: float
    width: float


def ago(when: datetime, is_short: bool) -> str:
    """Within a day it needs no time zone."""
    now = datetime.now(UTC)
    minutes = (now - when) // timedelta(minutes=1)
    if not 0 <= minutes < 24 * 60:
        day = when.replace(hour=0, minute=0, second=0, microsecond=0)
        return moment(day if is_short else when, with_year=when.year != now.year)
    return f"{minutes // 60} h ago" if minutes >= 60 else f"{minutes} min ago" if minutes else "now"


def long_date(when: datetime) -> str:
    return f"{when:%A} {when.day} {when:%B} {when.year}"


def languages(counts: Sequence[tuple[str, int]], first: str) -> str:
    """`English, Hindi and 4 more`."""
    codes = sorted((code for code, _ in counts), key=lambda code: code != first)
    if len(codes) <= _LANGUAGES_NAMED + 1:
        return ", ".join(map(language_name, codes))
    named = ", ".join(map(language_name, codes[:_LANGUAGES_NAMED]))
    return f"{named} and {len(codes) - _LANGUAGES_NAMED} more"


def verdict(tones: Mapping[str, int]) -> str:
    """`Negative`, `Mostly negative` or `Mixed tone`."""
    label = max(tones, key=tones.__getitem__)
    share = tones[label] / sum(tones.values())
    if share == 1:
        return label.capitalize()
    return f"Mostly {label.lower()}" if share >= _CLEAR_MAJORITY else "Mixed tone"


def shade(label: str) -> str:
    return label.lower() if label.lower() in _SCALE else "neutral"


def bands(tones: Mapping[str, int]) -> list[Band]:
    """From negative to positive. Another classifier's labels take the three shades in turn."""
    found, start = [], 0.0
    scale = {label: _SCALE.index(label.lower()) for label in tones if label.lower() in _SCALE}
    for place, label in enumerate(sorted(tones, key=lambda at: (scale.get(at, len(_SCALE)), at))):
        width = 100 * tones[label] / sum(tones.values())
        colour = _SCALE[scale.get(label, place % len(_SCALE))]
        found.append(Band(label, colour, round(start, 1), round(width, 1)))
        start += width
    return found


def opening(text: str, longest: int) -> str:
    return shortened(" ".join(text[: 4 * longest].split()), longest)


def sentence(message: str) -> str:
    """An error's one line, as a page shows it."""
    message = message if message.endswith((".", "?")) else f"{message}."
    starts_with_word = message.partition(" ")[0].isalpha()
    return message[0].upper() + message[1:] if starts_with_word else message


FILTERS: dict[str, Callable[..., Any]] = {
    "ago": ago,
    "bands": bands,
    "languages": languages,
    "long_date": long_date,
    "number": "{:,}".format,
    "opening": opening,
    "sentence": sentence,
    "shade": shade,
    "verdict": verdict,
}
