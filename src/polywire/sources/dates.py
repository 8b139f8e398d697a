"""Dates as exports and feeds write them, in UTC. A time with no zone is taken to be in UTC.

A date is split into its day, clock and zone. The clock is cheap to read, and a column has few
distinct days and zones, so even those that need dateparser are read only once.
"""

import re
import unicodedata
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, available_timezones

from polywire.sources.columns import DateOrder

_MAX_CHARACTERS = 100
# Failing to find a date in any language takes dateparser tens of milliseconds.
_MAX_FRUITLESS_SEARCHES = 100
# Outside these years a date is a placeholder such as 0001-01-01, or some other number.
_YEARS = range(1600, 2200)

_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?(?:e\+?\d+)?", re.IGNORECASE)
_NUMERIC_DAY = re.compile(r"(?<![\d:./-])(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_YEAR_FIRST_DAY = re.compile(r"(\d{4}) ?[/.年년-] ?(\d\d?) ?[/.月월-] ?(\d\d?)(?!\d)")
_CLOCK = re.compile(
    r"""(?:(?P<before>上午|下午|午前|午後|오전|오후)\ ?)?
    (?:(?<=\d)T)?(?<![\d:+])(?P<hour>\d\d?)(?:[:h時时点]|\ h\ )(?P<minute>\d\d)分?
    (?::(?P<second>\d\d)(?:(?:\.|,(?=\d{3}\b))(?P<fraction>\d+))?)?
    (?:\ ?(?P<after>(?i:[ap]\.?\ ?m\b\.?)))?
    (?:\ ?\(?(?P<zone>(?:GMT|UTC)?\ ?[+-]\d\d?(?::?\d\d)?(?!\d)
        |(?:US|[A-Z][a-z]+)(?:/[A-Za-z_-]+)+|[A-Z]{1,5}\b)\)?)?
    (?:\ \(.*\))?""",
    re.VERBOSE,
)
# 2pm, 9.15 Uhr, and 14.30 right after a year: anywhere else it could be a day and a month.
_LOOSE_CLOCK = re.compile(
    r"""(?<=\ )(?=[\d.]+\ ?(?:uhr|[ap]\.?m)\b)(?P<hour>\d\d?)(?:\.(?P<minute>\d\d))?(?![\d.])
    |(?:(?<=\d{4}\ )|(?<=\d{4},\ ))(?P<late_hour>\d\d?)\.(?P<late_minute>\d\d)$""",
    re.VERBOSE | re.IGNORECASE,
)
_OFFSET = re.compile(r"([+-])(\d\d?):?(\d\d)?$")
_AFTERNOON = ("p", "P", "下午", "午後", "오후")
_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_MONTH_NUMBERS = {n[:cut]: m for m, n in enumerate(_MONTHS.split(), 1) for cut in (3, 4, None)}
_FILLERS = {n[:cut] for n in f"{_WEEKDAYS} st nd rd th at of".split() for cut in (3, None)}
# RFC 822's zones, and common ones that dateparser lacks or takes for a rarer namesake.
_ZONE_HOURS = {
    **{"Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "BST": 1, "IST": 5.5},
    **{"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
    **{"CET": 1, "CEST": 2, "MET": 1, "MEST": 2, "MEZ": 1, "MESZ": 2},
}
# These name a place, whose offset changes in summer.
_ZONE_PLACES = {
    "ET": "America/New_York",
    "CT": "America/Chicago",
    "MT": "America/Denver",
    "PT": "America/Los_Angeles",
}
# Day 0 of Excel's serial dates, and the serials of 1927 to 2119.
_EXCEL_START = datetime(1899, 12, 30, tzinfo=UTC)
_EXCEL_DAYS = (10_000, 80_000)
_UNIX_START = datetime(1970, 1, 1, tzinfo=UTC)


def parse_date(written: str, order: DateOrder | None = None) -> datetime | None:
    """One date, or None if it cannot be read. 03/04/2024 is read only given an `order`."""
    return DateReader(order).read(written)


def order_evidence(dates: Iterable[str | None]) -> tuple[set[DateOrder], int | None]:
    """The orders that some date in a column proves, and the first date that could be either."""
    proven: set[DateOrder] = set()
    doubtful = None
    for row, written in enumerate(dates):
        if written and (match := _NUMERIC_DAY.search(written[:_MAX_CHARACTERS])):
            first, second = int(match[1]), int(match[3])
            if first > 12 >= second:
                proven.add("dmy")
            elif second > 12 >= first:
                proven.add("mdy")
            elif doubtful is None and match[2] != "." and first != second and 0 < first <= 12:
                doubtful = row
    return proven, doubtful


class DateReader:
    """Reads the dates of one column, and stops searching languages for a column of other things."""

    def __init__(self, order: DateOrder | None = None) -> None:
        self.order = order
        self._fruitless: set[str] = set()

    def read(self, written: str) -> datetime | None:
        if len(written) > _MAX_CHARACTERS:
            return None
        try:
            moment = self._read(written.strip())
            if moment is None or moment.year not in _YEARS:
                return None
            return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        except (ValueError, OverflowError):
            return None

    def _read(self, written: str) -> datetime | None:
        if _NUMBER.fullmatch(written):
            return _from_number(written)
        try:
            return datetime.fromisoformat(written)
        except ValueError:
            written = " ".join(unicodedata.normalize("NFKC", written).split())
        if not (clock := _CLOCK.search(written)):
            written = _LOOSE_CLOCK.sub(_with_colon, written)
            clock = _CLOCK.search(written)
        rest = f"{written[: clock.start()]} {written[clock.end() :]}" if clock else written
        day = self._day(rest.strip(" ,"))
        return datetime.combine(day, _time(clock) if clock else time()) if day else None

    def _day(self, written: str) -> date | None:
        if match := _YEAR_FIRST_DAY.search(written):
            return date(*map(int, match.groups()))
        if match := _NUMERIC_DAY.search(written):
            return _numeric_day(match, self.order)
        if day := _english_day(written):
            return day
        if len(self._fruitless) >= _MAX_FRUITLESS_SEARCHES or not re.search(r"\d{4}", written):
            return None
        day = _day_in_any_language(written)
        if day is None:
            self._fruitless.add(written)
        return day


def _from_number(written: str) -> datetime | None:
    if written.isdigit() and len(written) in (8, 12, 14) and written.startswith(("19", "20")):
        return datetime.fromisoformat(f"{written[:8]}T{written[8:] or '00'}")
    number = float(written.replace(",", "."))
    if _EXCEL_DAYS[0] <= number < _EXCEL_DAYS[1]:
        return _EXCEL_START + timedelta(seconds=round(number * 86_400))
    # From 1973 to 2128, seconds and their thousandths, millionths and billionths do not overlap.
    for per_second in (1, 1e3, 1e6, 1e9):
        if 1e8 <= number / per_second < 5e9:
            return _UNIX_START + timedelta(seconds=number / per_second)
    return None


def _numeric_day(match: re.Match[str], order: DateOrder | None) -> date | None:
    first, second, year = int(match[1]), int(match[3]), _full_year(match[4])
    if second > 12 or (first <= 12 and order == "mdy"):
        return date(year, first, second)
    # No country writes the month first with dots.
    if first > 12 or first == second or order == "dmy" or match[2] == ".":
        return date(year, second, first)
    return None


def _full_year(digits: str) -> int:
    year = int(digits)
    # POSIX's rule for two digits.
    return year if len(digits) > 2 else year + (1900 if year >= 69 else 2000)


@lru_cache(maxsize=2**16)
def _english_day(written: str) -> date | None:
    words = [word for word in re.findall(r"[^\W\d]+", written.lower()) if word not in _FILLERS]
    numbers = re.findall(r"\d+", written)
    if len(words) != 1 or words[0] not in _MONTH_NUMBERS or len(numbers) != 2:
        return None
    day, year = sorted(numbers, key=lambda digits: len(digits) > 2)
    return date(_full_year(year), _MONTH_NUMBERS[words[0]], int(day))


@lru_cache(maxsize=2**16)
def _day_in_any_language(written: str) -> date | None:
    import dateparser

    # "mar, 5 abr 2022" starts with a Tuesday, which would be taken for March.
    written = re.sub(r"^[^\W\d]+\.?,", "", written)
    # Strict and absolute: "yesterday" and "March 2024" would be completed from today's date.
    moment = dateparser.parse(
        written, settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    )
    return date(moment.year, moment.month, moment.day) if moment else None


def _with_colon(clock: re.Match[str]) -> str:
    hour, minute = clock["hour"] or clock["late_hour"], clock["minute"] or clock["late_minute"]
    return f"{hour}:{minute or '00'}"


def _time(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if half := clock["after"] or clock["before"]:
        hour = hour % 12 + 12 * (half.startswith(_AFTERNOON) or hour > 12)
    microsecond = int(float(f"0.{clock['fraction'] or 0}") * 1e6)
    zone = _zone(clock["zone"] or "Z")
    return time(hour, int(clock["minute"]), int(clock["second"] or 0), microsecond, zone)


_places = cache(available_timezones)


@lru_cache(maxsize=1024)
def _zone(written: str) -> tzinfo:
    if written in _ZONE_HOURS:
        return timezone(timedelta(hours=_ZONE_HOURS[written]))
    if "/" in (place := _ZONE_PLACES.get(written, written)) and place in _places():
        return ZoneInfo(place)
    if match := _OFFSET.search(written):
        offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
        return timezone(-offset if match[1] == "-" else offset)
    import dateparser

    moment = dateparser.parse(f"2000-01-01 12:00 {written}", languages=["en"])
    return timezone((moment and moment.utcoffset()) or timedelta())
