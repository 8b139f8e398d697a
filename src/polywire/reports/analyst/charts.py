"""A report's figures as the page shows them: scales, ticks, shares and changes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from math import ceil
from typing import Any

from polywire.reports.analyst.tables import count_column
from polywire.reports.display import moment
from polywire.reports.timeline import Axis

_MOST_TICKS = 8
_COLOURS = 6
# From fewer items than this, a percentage says more than the figures do.
_FEWEST_FOR_PERCENT = 10


@dataclass(frozen=True, slots=True)
class Segment:
    """One label's part of a bar that is 100 wide."""

    label: str
    colour: str
    start: float
    share: float


def ceiling(peak: int) -> int:
    """The top of a scale: a round number, half of which is whole."""
    power: int = 10 ** (len(str(peak)) - 1)
    tops = (power * tenths // 10 for tenths in (10, 12, 16, 20, 30, 40, 50, 60, 80, 100))
    return next(top for top in tops if top >= max(peak, 1) and top % 2 == 0)


def ticks(axis: Axis) -> list[str]:
    """A label for each bar. Most are empty where the bars are many."""
    every = ceil(axis.size / _MOST_TICKS)
    starts = [axis.start + place * axis.step for place in range(axis.size)]
    labels = []
    for place, start in enumerate(starts):
        same_day = place >= every and start.date() == starts[place - every].date()
        is_long = axis.size * axis.step > timedelta(days=365)
        label = f"{start:%H:%M}" if same_day else moment(start, with_year=is_long)
        labels.append("" if place % every else label)
    return labels


def colour(label: str, labels: Sequence[str]) -> str:
    name = label.casefold()
    known = name in ("negative", "neutral", "positive")
    return name if known else f"label{labels.index(label) % _COLOURS}"


def segments(row: Mapping[str, Any], labels: Sequence[str], suffix: str = "") -> list[Segment]:
    counts = {label: row[count_column(label) + suffix] for label in labels}
    total, start, found = sum(counts.values()), 0.0, []
    for label, count in counts.items():
        if count:
            share = 100 * count / total
            found.append(Segment(label, colour(label, labels), round(start, 2), round(share, 2)))
            start += share
    return found


def change(now: int, before: int) -> str:
    if now == before:
        return "no change"
    if before == 0:
        return "new"
    if before < _FEWEST_FOR_PERCENT or 200 * abs(now - before) <= before:
        return _with_minus(f"{now - before:+,}")
    return _with_minus(f"{now / before - 1:+,.0%}")


def signed(tone: float | None) -> str:
    if tone is None:
        return "–"
    return _with_minus(f"{tone:+.2f}") if round(tone, 2) else "0.00"


def _with_minus(number: str) -> str:
    return number.replace("-", "−")
