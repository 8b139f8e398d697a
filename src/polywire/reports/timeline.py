"""Articles over time, as bars on one axis that all stories of a page share."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, time, timedelta

_MOST_BARS = 72
_STEPS = (
    (timedelta(minutes=10), "10 minutes"),
    (timedelta(hours=1), "hour"),
    (timedelta(hours=3), "3 hours"),
    (timedelta(hours=6), "6 hours"),
    (timedelta(days=1), "day"),
    (timedelta(weeks=1), "week"),
    (timedelta(weeks=4), "4 weeks"),
)
# A story of two articles should not look as tall as one of two hundred.
_LOWEST_PEAK = 3


@dataclass(frozen=True, slots=True)
class Bars:
    path: str
    """SVG path data: one vertical stroke a bar, in a box `Axis.size` wide and 100 high."""
    peak: int
    shown: int


@dataclass(frozen=True, slots=True)
class Axis:
    start: datetime
    step: timedelta
    size: int
    unit: str
    """What one bar covers, in words."""

    @property
    def last(self) -> datetime:
        """Where the last bar starts."""
        return self.start + (self.size - 1) * self.step

    def bars(self, times: Iterable[datetime]) -> Bars:
        places = ((when - self.start) // self.step for when in times)
        counts = Counter(place for place in places if 0 <= place < self.size)
        peak = max(counts.values(), default=0)
        scale = 100 / max(peak, _LOWEST_PEAK)
        path = "".join(
            f"M{place}.5 100v-{max(4, round(count * scale))}"
            for place, count in sorted(counts.items())
        )
        return Bars(path, peak, counts.total())


def shared_axis(times: Sequence[datetime]) -> Axis | None:
    """An axis with round steps over the bulk of the times, or None if they show no change."""
    bulk = without_strays(sorted(times))
    if not bulk or bulk[0] == bulk[-1]:
        return None
    return axis_between(bulk[0], bulk[-1], _MOST_BARS, only_days(bulk))


def only_days(times: Iterable[datetime]) -> bool:
    return all(when.time() == time.min for when in times)


def axis_between(first: datetime, last: datetime, most_bars: int, daily: bool) -> Axis:
    """With `daily`, no bar is shorter than a day."""
    shortest = (last - first) / most_bars
    if daily:
        shortest = max(shortest, timedelta(days=1))
    days = shortest.days + 1
    step, unit = next(
        (choice for choice in _STEPS if choice[0] >= shortest),
        (timedelta(days=days), f"{days:,} days"),
    )
    midnight = first.replace(hour=0, minute=0, second=0, microsecond=0)
    start = midnight + (first - midnight) // step * step
    return Axis(start, step, (last - start) // step + 1, unit)


def without_strays(ordered: list[datetime]) -> list[datetime]:
    """Leave out far-off dates, such as a feed's 1970, that would squeeze the rest into one bar."""
    if not ordered:
        return []
    tenth = len(ordered) // 10
    low, high = ordered[tenth], ordered[-1 - tenth]
    reach = 3 * max(high - low, timedelta(days=1))
    return [when for when in ordered if low - when <= reach and when - high <= reach]
