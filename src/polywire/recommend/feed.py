"""One reader's next stories: a quick shortlist, the ranker's scores, and then a varied choice."""

from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np

from polywire.recommend.activity import Activity
from polywire.recommend.catalogue import Catalogue
from polywire.recommend.impressions import Impressions
from polywire.recommend.lists import Flags, Lists
from polywire.recommend.news import News, Tags
from polywire.recommend.pool import Pool
from polywire.recommend.rankers import Ranker
from polywire.recommend.variety import varied
from polywire.records import Article, Floats, Indices

_SHORTLIST = 200
_PROBES = 11
_STORIES_AN_INTEREST = 4
# No click log of stories exists to fit these on. They are set by eye on a real stream, in
# standard deviations of the ranker's scores.
_COVERAGE_WEIGHT = 0.3
# With no history, scores are not standardised, as they may differ by a few hours alone. They
# are stretched instead, or variety would put one-offs ahead of the day's big stories.
_STRETCH_AT_FIRST = 3.0
_FOREIGN_COST = 3.0
_DISLIKE_COST = 12.0
# So that old news from quiet feeds is demoted, and not buried.
_LEAST_COVERAGE = 0.05
# Centred vectors of unrelated stories are seldom closer than this.
_RELATED = 0.25
# In a small pool, centring removes much of each subject, and related stories are only this close.
_FAINTLY_RELATED = 0.1


@dataclass(frozen=True)
class Taste:
    """A reader, in the terms of a pool."""

    liked: Floats
    """Centred vectors, oldest first."""
    disliked: Floats
    showable: Flags
    """For each article: it is not muted, nor is its story, and that has not been read."""
    languages: tuple[str, ...]
    """Best first. A story is shown in the first of these that it has."""
    reads_others: bool
    variety: float


@dataclass(frozen=True, slots=True)
class Pick:
    story: int
    article: int
    score: float
    because: int | None
    """The row of `Taste.liked` that it is close to, if there is one."""


def choose(
    pool: Pool, taste: Taste, ranker: Ranker, clicks: Activity, now: int, count: int
) -> list[Pick]:
    """`clicks` are everyone's, on the pool's stories."""
    stretch = 1.0 if len(taste.liked) else _STRETCH_AT_FIRST
    prior = stretch * _COVERAGE_WEIGHT * np.log(pool.coverage + _LEAST_COVERAGE)
    if not taste.reads_others:
        prior -= _FOREIGN_COST * ~pool.holding(taste.showable & pool.languages.are(taste.languages))
    stories = _shortlist(pool, taste, prior, clicks, max(_SHORTLIST, 2 * count))
    if not len(stories):
        return []
    vectors = pool.vectors[stories]
    scores = _ranked(pool, stories, taste.liked, ranker, clicks, now)
    scores = _standardised(scores) if len(taste.liked) else stretch * scores
    scores = scores + prior[stories] - _dislike(taste.disliked @ vectors.T)

    because = _reasons(taste.liked @ vectors.T)
    shown = _shown(pool, stories, taste)
    groupings = because, pool.sources.numbers[shown], pool.languages.numbers[shown]
    return [
        Pick(
            int(stories[n]),
            int(shown[n]),
            float(scores[n]),
            None if because[n] < 0 else int(because[n]),
        )
        for n in varied(scores, vectors, groupings, taste.variety, count)
    ]


def _shortlist(pool: Pool, taste: Taste, prior: Floats, clicks: Activity, size: int) -> Indices:
    """The likeliest stories, as many again with a handicap for sources that flood the pool, and a
    few for each interest, since a reader's main one may have stories enough to fill the list."""
    may_show = pool.holding(taste.showable)
    allowed = np.flatnonzero(may_show)
    if len(allowed) <= 2 * size:
        return allowed
    rough = prior + np.log1p(np.bincount(clicks.articles, minlength=len(pool)), dtype=np.float32)
    liked, disliked = _spread(taste.liked), _spread(taste.disliked)
    # One product for all, since reading the sketches is most of the cost.
    products = (np.vstack([taste.liked.sum(axis=0), liked, disliked]) @ pool.axes) @ pool.sketches
    overall, of_liked, of_disliked = np.split(products, [1, 1 + len(liked)])
    if len(liked):
        rough += _standardised(overall[0]) + _standardised(of_liked.max(axis=0))
    rough -= _dislike(of_disliked)
    rough = rough[allowed]
    orders = rough, rough - 2 * pool.crowding[allowed]
    picks = [allowed[np.argpartition(order, -size)[-size:]] for order in orders]
    # The best of each part of the pool is found many times faster than the best few of all.
    of_liked *= may_show
    for part in np.array_split(np.arange(len(pool)), _STORIES_AN_INTEREST):
        picks.append(part[0] + of_liked[:, part[0] : part[-1] + 1].argmax(axis=1))
    found = np.unique(np.concatenate(picks))
    return found[may_show[found]]


def _spread(vectors: Floats) -> Floats:
    """A few rows that stand for all: the latest, and then always the one least like the chosen."""
    if len(vectors) <= _PROBES:
        return vectors
    similarity = vectors @ vectors.T
    chosen = [len(vectors) - 1]
    for _ in range(_PROBES - 1):
        chosen.append(int(similarity[chosen].max(axis=0).argmin()))
    return vectors[chosen]


def _ranked(
    pool: Pool, stories: Indices, liked: Floats, ranker: Ranker, clicks: Activity, now: int
) -> Floats:
    """The shortlist as one impression. Ages count from the newest article, so archives work too."""
    dates = [datetime.fromtimestamp(now - age, UTC) for age in pool.ages[stories].tolist()]
    articles = [Article("", published=date) for date in dates] + [Article("")] * len(liked)
    vectors = np.vstack([pool.vectors[stories], liked])
    catalogue = Catalogue(
        News(articles, [Tags()] * len(articles)), vectors, vectors, vectors, holds_stories=True
    )
    rows = np.arange(len(articles))
    lists = Lists.of([rows[len(stories) :]]), Lists.of([rows[: len(stories)]])
    impression = Impressions(np.array([-1]), np.array([now]), *lists)
    clicks = clicks.take(np.isin(clicks.articles, stories))
    activity = Activity.of_clicks(
        clicks.readers, np.searchsorted(stories, clicks.articles), clicks.times
    )
    return ranker.scores(catalogue, impression, activity)


def _reasons(products: Floats) -> Indices:
    """For each story, the liked article that it is clearly close to, or -1."""
    usual = np.quantile(products.max(axis=0, initial=0), 0.8)
    bar = np.full(products.shape[1], np.clip(usual, _FAINTLY_RELATED, _RELATED))
    return np.asarray(np.vstack([bar, products]).argmax(axis=0) - 1)


def _shown(pool: Pool, stories: Indices, taste: Taste) -> Indices:
    """For each story, its best article in the reader's best language."""
    members = pool.members.take(stories)
    members = members.where(taste.showable[members.flat])
    preference = np.full(len(pool.languages.names), len(taste.languages))
    for place, code in enumerate(taste.languages):
        if code in pool.languages.names:
            preference[pool.languages.names[code]] = place
    order = np.lexsort((preference[pool.languages.numbers[members.flat]], members.owners))
    return members.flat[order[members.starts]]


def _dislike(products: Floats) -> Floats:
    return np.asarray(_DISLIKE_COST * (products.max(axis=0, initial=_RELATED) - _RELATED))


def _standardised(scores: Floats) -> Floats:
    return np.asarray((scores - scores.mean()) / max(float(scores.std()), 1e-6))
