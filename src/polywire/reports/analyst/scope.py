"""What a report covers: a subject, a period, and the period before it."""

import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from typing import Self

from polywire.errors import InputError
from polywire.records import Article
from polywire.reports import display
from polywire.reports.timeline import only_days
from polywire.sentiment.subjects import Subject
from polywire.sources.moments import When, read_moment
from polywire.text.sentences import split_sentences

_DAY, _HOUR = timedelta(days=1), timedelta(hours=1)
_ROWS_A_STRAGGLER, _MOST_STRAGGLERS = 500, 20
# A silence is long if the latest 2% of the rows came in less time.
_ROWS_A_PACE = 50
_SHORTEST_SILENCE = 3 * _HOUR


@dataclass(frozen=True, slots=True)
class Period:
    start: datetime
    end: datetime
    """Not included."""

    def __contains__(self, when: datetime | None) -> bool:
        return when is not None and self.start <= when < self.end

    def __str__(self) -> str:
        if self.start.time() == self.end.time() == time.min:
            return display.period(self.start, self.end - _DAY)
        years_differ = self.start.year != self.end.year
        return f"{display.moment(self.start, years_differ)} – {display.moment(self.end, True)}"

    @property
    def length(self) -> timedelta:
        return self.end - self.start


@dataclass(frozen=True, slots=True)
class Scope:
    period: Period | None
    """None takes in everything, dated or not."""
    before: Period | None
    """As long as `period`. None if there is nothing to compare with."""
    notes: tuple[str, ...]
    """What a reader must know to judge the figures."""

    @classmethod
    def choose(cls, since: When, until: When, times: Sequence[datetime | None]) -> Self:
        """`times` are those of the whole input. A span counts back from the newest of them."""
        if since is None and until is None:
            return cls(None, None, ())
        dated = sorted(filter(None, times))
        if not dated:
            raise InputError("nothing has a date, so no period can be chosen; see --date-column")
        latest = _end_of(dated)
        end = read_moment(until, latest, end_of_day=True) or latest
        start = read_moment(since, end) or dated[0]
        if start >= end:
            covered = display.period(dated[0], dated[-1])
            raise InputError(f"the period ends before it starts; the input covers {covered}")
        period, before, notes = Period(start, end), None, []
        if undated := len(times) - len(dated):
            notes.append(f"Left out for want of a date: {display.counted(undated, 'row')}.")
        if until is None and (late := len(dated) - bisect_left(dated, end)):
            rows = display.counted(late, "row")
            notes.append(f"Left out for a date well after all the rest: {rows}.")
        if end - latest > period.length / 10:
            notes.append(f"The input ends early, on {display.moment(dated[-1], True)}.")
        begins = f"The input begins on {display.moment(dated[0], True)}"
        if dated[0] < start:
            before = Period(read_moment(period.length, start) or start, start)
            if dated[0] - before.start > period.length / 10:
                notes.append(f"{begins}, so it covers only a part of the period before.")
        elif since is not None:
            notes.append(f"{begins}, so there is no period before to compare with.")
        return cls(period, before, tuple(notes))

    def is_current(self, when: datetime | None) -> bool:
        return self.period is None or when in self.period

    def admits(self, when: datetime | None) -> bool:
        return self.is_current(when) or (self.before is not None and when in self.before)


def _end_of(ordered: Sequence[datetime]) -> datetime:
    """The full hour after the newest time, or the next midnight if only days are known.

    A few misdated rows must not move the period off the data, so it passes over times in the
    future, and stragglers that come after a long silence.
    """
    tomorrow = datetime.now(UTC) + _DAY
    past = ordered[: bisect_left(ordered, tomorrow)] or [tomorrow]
    last = len(past) - 1 - min(len(past) // _ROWS_A_STRAGGLER, _MOST_STRAGGLERS)
    silence = max(past[last] - past[last - len(past) // _ROWS_A_PACE], _SHORTEST_SILENCE)
    while last + 1 < len(past) and past[last + 1] - past[last] <= silence:
        last += 1
    hour = past[last].replace(minute=0, second=0, microsecond=0)
    return hour + (_DAY if only_days(past) else _HOUR)


class Topic:
    """The names that a report is about. With none, it is about everything."""

    def __init__(self, about: str | Iterable[str]) -> None:
        lists = [about] if isinstance(about, str) else about
        self.names = tuple(name.strip() for given in lists for name in given.split(","))
        self._subject = Subject(self.names) if self.names else None

    def admits(self, article: Article) -> bool:
        return self._subject is None or self.is_in(article.content)

    def evidence(self, article: Article) -> list[str]:
        """The sentences that name the subject."""
        sentences = split_sentences(article.content, article.lang) if self._subject else []
        return list(filter(self.is_in, dict.fromkeys(sentences)))

    def is_in(self, text: str) -> bool:
        return bool(self._subject and self._subject.spans(unicodedata.normalize("NFC", text)))
