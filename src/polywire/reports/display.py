"""How text, addresses, numbers and dates are shown on a page."""

import re
from datetime import datetime, time

import regex

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")

_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_LEFT_TO_RIGHT = regex.compile(r"\p{Bidi_Class=L}")
_WEB_ADDRESS = re.compile(r"https?://[^\s/]", re.IGNORECASE | re.ASCII)


def direction(text: str) -> str:
    """The direction of most letters. `dir=auto` misreads Arabic that opens with a Latin name."""
    if text.isascii() or not (right_to_left := len(_RIGHT_TO_LEFT.findall(text))):
        return "ltr"
    return "rtl" if right_to_left >= len(_LEFT_TO_RIGHT.findall(text)) else "ltr"


def is_web_address(url: str) -> bool:
    return _WEB_ADDRESS.match(url) is not None


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def moment(when: datetime, with_year: bool = False) -> str:
    """`10 Mar, 05:12`. Midnight is what a date with no time is read as, so it is left out."""
    day = _day(when, with_year)
    return day if when.time() == time.min else f"{day}, {when:%H:%M}"


def period(first: datetime, last: datetime) -> str:
    """`10–12 Mar 2026`, saying the month and the year once where it can."""
    end = _day(last, with_year=True)
    if first.date() == last.date():
        return end
    if (first.year, first.month) == (last.year, last.month):
        return f"{first.day}–{end}"
    return f"{_day(first, with_year=first.year != last.year)} – {end}"


def _day(when: datetime, with_year: bool) -> str:
    day = f"{when.day} {_MONTHS[when.month - 1]}"
    return f"{day} {when.year}" if with_year else day
