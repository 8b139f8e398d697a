"""The top stories: the sum, over independent sources, of how fresh each one's latest report is."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np

from polywire.records import Floats, Indices
from polywire.store import items, stories
from polywire.store.database import Transaction
from polywire.store.filters import Filters

_DEFAULT_PERIOD = timedelta(days=3)
# So a report loses half its weight in a day by default, and in 56 hours when a week is asked for.
_HALF_LIVES_A_PERIOD = 3
_SHORTEST_HALF_LIFE = timedelta(days=1)
_EARLIEST = datetime.min.replace(tzinfo=UTC) + _DEFAULT_PERIOD


def top_story_ids(db: Transaction, filters: Filters, limit: int) -> list[int]:
    candidates, scores = story_weights(db, filters)
    return [int(candidates[n]) for n in np.argsort(-scores, kind="stable")[:limit]]


def story_weights(db: Transaction, filters: Filters) -> tuple[Indices, Floats]:
    """Ascending story ids, and their scores.

    Language and source choose the stories; all their coverage in the period ranks them.
    Time runs back from the newest article, so an archive has top stories too.
    """
    filters = replace(filters, kind="article")
    newest = items.newest_time(db, filters)
    if newest is None:
        return np.empty(0, np.intp), np.empty(0, np.float32)
    since = filters.since or max(newest, _EARLIEST) - _DEFAULT_PERIOD
    half_life = max((newest - since) / _HALF_LIVES_A_PERIOD, _SHORTEST_HALF_LIFE)

    story, seconds = stories.coverage(db, Filters(since=since, until=filters.until))
    age = np.maximum(newest.timestamp() - seconds, 0)
    weight = np.exp2(-age / half_life.total_seconds())
    candidates = stories.with_items(db, replace(filters, since=since))
    counted = np.isin(story, candidates)
    scores = np.bincount(
        np.searchsorted(candidates, story[counted]), weight[counted], len(candidates)
    )
    return candidates, scores.astype(np.float32)
