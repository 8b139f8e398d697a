"""How long to leave a feed alone."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

_FIRST_BACK_OFF = timedelta(minutes=5)
# A server that says "cache this for a year" about a news feed is misconfigured.
_LONGEST_REST = timedelta(days=1)
_LONGEST_RETRY_AFTER = timedelta(days=7)
_MAX_AGE = re.compile(r'(?:^|[,\s])max-age="?([0-9]+)')
_NO_REST = timedelta(0)


def rest_after_success(headers: Mapping[str, str], now: datetime) -> timedelta:
    """What is left of the answer's freshness lifetime (RFC 9111, section 4.2)."""
    control = headers.get("cache-control", "").lower()
    if "no-cache" in control or "no-store" in control:
        return _NO_REST
    if max_age := _MAX_AGE.search(control):
        lifetime = _seconds(max_age[1])
    else:
        lifetime = _time_until(headers.get("expires", ""), headers, now)
    return min(max(lifetime - _seconds(headers.get("age", "")), _NO_REST), _LONGEST_REST)


def rest_after_failure(headers: Mapping[str, str], now: datetime, failures: int) -> timedelta:
    """What Retry-After asks for, or else a pause that doubles with each failure in a row."""
    if asked := headers.get("retry-after", "").strip():
        wait = _seconds(asked) or _time_until(asked, headers, now)
        if wait > _NO_REST:
            return min(wait, _LONGEST_RETRY_AFTER)
    return min(_FIRST_BACK_OFF * (1 << min(failures - 1, 16)), _LONGEST_REST)


def _seconds(text: str) -> timedelta:
    # Twelve digits outlast every limit above and still fit a timedelta.
    return timedelta(seconds=int(text[:12])) if re.fullmatch("[0-9]+", text) else _NO_REST


def _time_until(date: str, headers: Mapping[str, str], now: datetime) -> timedelta:
    """By the server's own clock, where it gives it."""
    moment = _http_date(date)
    return moment - (_http_date(headers.get("date", "")) or now) if moment else _NO_REST


def _http_date(text: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
