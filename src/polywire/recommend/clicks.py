"""A plain log of clicks as impressions: each click among the articles that were live then."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from polywire.errors import InputError
from polywire.recommend.activity import Activity
from polywire.recommend.impressions import HOUR, Impressions, Integers, Labelled
from polywire.recommend.lists import Lists
from polywire.recommend.news import News
from polywire.records import Indices

LIVE_HOURS = 72
_CANDIDATES_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class ClickLog:
    """An article is live from when it is published (or, undated, after its first click) until
    neither that nor a click lies within `live_hours`. Only earlier events ever decide this."""

    activity: Activity
    """Each reader's first click on each article, in order of time."""
    born: NDArray[np.float64]
    live_hours: float

    @classmethod
    def of(cls, clicks: Activity, news: News, live_hours: float = LIVE_HOURS) -> "ClickLog":
        if not live_hours > 0:
            raise InputError(f"live hours must be above 0, not {live_hours}")
        clicks = clicks.take(np.lexsort((clicks.articles, clicks.times)))
        order = np.lexsort((clicks.articles, clicks.readers))
        repeats = (np.diff(clicks.readers[order]) == 0) & (np.diff(clicks.articles[order]) == 0)
        clicks = clicks.take(np.sort(np.delete(order, 1 + np.flatnonzero(repeats))))
        first_clicks = clicks.first_seen(len(news))
        # A date that an edit has moved must not hide an article which was being read.
        return cls(clicks, np.fmin(news.published, first_clicks + 1), live_hours)

    def split(self, share: float) -> tuple[Indices, Indices]:
        """The earlier clicks, and the last `share` of them. No moment is on both sides."""
        if not 0 <= share < 1:
            raise InputError(f"the held-out share must be at least 0 and below 1, not {share}")
        times = self.activity.times
        later = round(share * len(times))
        cut = int(np.searchsorted(times, times[-later])) if later else len(times)
        return np.arange(cut), np.arange(cut, len(times))

    def live(self, time: int) -> Indices:
        """Newest first."""
        since = time - self.live_hours * HOUR
        start, end = np.searchsorted(self.activity.times, [since, time])
        is_live = self.born >= since
        is_live[self.activity.articles[start:end]] = True
        return self._newest_first[(is_live & (self.born <= time))[self._newest_first]]

    def histories(self, readers: Integers, times: Integers) -> Lists:
        """What each of these readers of the log had clicked before each time."""
        known, keys, articles = self._by_reader
        firsts = np.searchsorted(known, readers) * (len(self.activity) + 1)
        moments = np.searchsorted(self.activity.times, times)
        starts, ends = np.searchsorted(keys, [firsts, firsts + moments])
        return Lists(articles, starts, ends)

    def among_all(
        self, readers: Integers, times: Integers
    ) -> Iterator[tuple[Indices, Impressions]]:
        """In parts: rows of the arguments, and for each all that is live and not yet read."""
        rows: list[int] = []
        pools: list[Indices] = []
        size, live = 0, np.empty(0, np.intp)
        for row, time in enumerate(times):
            if not row or time != times[row - 1]:
                live = self.live(time)
            rows.append(row)
            pools.append(live)
            size += len(live)
            if size >= _CANDIDATES_AT_ONCE or row == len(times) - 1:
                pooled = Lists.from_lengths(np.concatenate(pools), np.array(list(map(len, pools))))
                yield np.array(rows), self._unread(readers[rows], times[rows], pooled)
                rows, pools, size = [], [], 0

    def among_sampled(self, rows: Indices, negatives: int, seed: int = 0) -> Labelled:
        """These clicks, each hidden among live articles that its reader had not read.

        Clicks on articles that were not live are left out, as their age would give them away.
        """
        clicks, random = self.activity.take(rows), np.random.default_rng(seed)
        drawn = np.full((len(rows), 1 + negatives), -1)
        drawn[:, 0] = clicks.articles
        _, starts = np.unique(clicks.times // HOUR, return_index=True)
        for hour in np.split(np.arange(len(rows)), starts[1:]) if len(rows) else []:
            # What was live at the hour's first click, and what has been published since.
            times = clicks.times[hour]
            since = np.flatnonzero((self.born > times[0]) & (self.born <= times[-1]))
            pool = np.concatenate([self.live(times[0])[::-1], since[np.argsort(self.born[since])]])
            sizes = np.searchsorted(self.born[pool], times, side="right")
            fair = np.isin(clicks.articles[hour], pool) & (self.born[drawn[hour, 0]] <= times)
            picks = random.integers(sizes[fair, None], size=(fair.sum(), negatives))
            drawn[hour[fair], 1:] = pool[picks]
        drawn.sort(axis=1)
        drawn[:, 1:][drawn[:, 1:] == drawn[:, :-1]] = -1
        drawn = random.permuted(drawn, axis=1)
        pooled = Lists.from_lengths(drawn[drawn >= 0], (drawn >= 0).sum(axis=1))
        return labelled_by(self._unread(clicks.readers, clicks.times, pooled), clicks).decided()

    def _unread(self, readers: Integers, times: Integers, candidates: Lists) -> Impressions:
        histories = self.histories(readers, times)
        read = self.activity.seen_before(Impressions(readers, times, histories, candidates))
        return Impressions(readers, times, histories, candidates.where(~read))

    @cached_property
    def _newest_first(self) -> Indices:
        return np.argsort(-self.born, kind="stable")

    @cached_property
    def _by_reader(self) -> tuple[Integers, Integers, Indices]:
        """The readers, and the keys and articles of the clicks, by reader and then by time."""
        known, numbers = np.unique(self.activity.readers, return_inverse=True)
        keys = numbers * (len(self.activity) + 1) + np.arange(len(self.activity))
        order = np.argsort(keys)
        return known, keys[order], self.activity.articles[order]


def labelled_by(impressions: Impressions, clicks: Activity) -> Labelled:
    """Impressions that stand for one click each."""
    candidates = impressions.candidates
    return Labelled(impressions, candidates.flat == clicks.articles[candidates.owners])
