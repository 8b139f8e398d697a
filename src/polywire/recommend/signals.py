"""The evidence that a reader will click a candidate, one number for each kind."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from polywire.recommend.activity import Activity
from polywire.recommend.catalogue import Catalogue
from polywire.recommend.fusion import interest, mean_similarity
from polywire.recommend.impressions import HISTORY_LENGTH, HOUR, Impressions
from polywire.records import Floats

# Round values, checked on the training days of MIND and EB-NeRD.
_WINDOWS = (2 * HOUR, 24 * HOUR)
_HALF_FRESH = 12 * HOUR
_CATEGORY_PRIOR_CLICKS = 10


@dataclass(frozen=True)
class Evidence:
    catalogue: Catalogue
    impressions: Impressions
    activity: Activity

    @cached_property
    def counts(self) -> list[tuple[Floats, Floats]]:
        return self.activity.counts(self.impressions, _WINDOWS)

    def category_lift(self) -> Floats:
        """The log of how much more this reader reads of a category than the catalogue holds."""
        categories, candidates = self.catalogue.news.categories, self.impressions.candidates
        if not categories.any():
            return np.zeros(len(candidates.flat), np.float32)
        histories = self.impressions.histories.last(HISTORY_LENGTH)
        shares = np.bincount(categories) / len(categories)
        ones = np.ones(len(histories.flat), np.float32)
        shape = (len(histories), len(shares))
        read = sparse.csr_array(
            (ones, categories[histories.flat], histories.offsets), shape, copy=True
        )
        wanted = categories[candidates.flat]
        read.sum_duplicates()
        clicks = read[candidates.owners, wanted]
        prior, lengths = _CATEGORY_PRIOR_CLICKS, histories.lengths[candidates.owners]
        lift = np.log((clicks / shares[wanted] + prior) / (lengths + prior))
        return np.asarray(lift * (wanted > 0), np.float32)

    def freshness(self) -> Floats:
        """From 1 toward 0. An undated article is as old as its first appearance."""
        published, candidates = self.catalogue.news.published, self.impressions.candidates
        born = np.where(np.isnan(published), self.activity.first_seen(len(published)), published)
        ages = np.maximum(self.impressions.times[candidates.owners] - born[candidates.flat], 0)
        return np.asarray(1 / (1 + ages / _HALF_FRESH), np.float32)


# Trained blends store these names, so a signal whose meaning changes needs a new one.
SIGNALS: dict[str, Callable[[Evidence], Floats]] = {
    "mean_similarity": lambda e: mean_similarity(e.catalogue.raw, e.impressions),
    "interest": lambda e: interest(e.catalogue.topics, e.impressions),
    "category": Evidence.category_lift,
    "freshness": Evidence.freshness,
    "seen_before": lambda e: e.activity.seen_before(e.impressions).astype(np.float32),
    "clicks_2h": lambda e: np.log1p(e.counts[0][0]),
    "expected_2h": lambda e: np.log1p(e.counts[0][1]),
    "clicks_24h": lambda e: np.log1p(e.counts[1][0]),
    "expected_24h": lambda e: np.log1p(e.counts[1][1]),
}
