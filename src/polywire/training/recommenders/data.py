"""A click log, split by time into what a recommender learns from and what chooses its weights."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from polywire.batch.catalogues import news_of
from polywire.errors import InputError
from polywire.evaluation.ranking import accuracy
from polywire.evaluation.recommenders import SAMPLED_NEGATIVES
from polywire.recommend.activity import Activity
from polywire.recommend.clicks import ClickLog
from polywire.recommend.impressions import Labelled
from polywire.recommend.network import Vocabulary
from polywire.recommend.news import News
from polywire.records import Floats
from polywire.sources.clicks.log import ImpressionLog, Log
from polywire.sources.clicks.reading import NewsFile
from polywire.training.recipe import digest
from polywire.training.recommenders.histories import with_past_clicks

_VALIDATION_SHARE = 0.15
# Enough to tell checkpoints apart, and quick even for CAUM.
_MOST_VALIDATED = 10_000
# An embedding needs a few articles to learn from.
_FEWEST_ARTICLES_A_TAG = 3


@dataclass(frozen=True)
class ClickData:
    name: str
    news: News
    activity: Activity
    training: Labelled
    validation: Labelled
    with_histories: Labelled
    """`training` and the past clicks that are no part of it, for the neural models."""

    def scores(self, predicted: Floats) -> dict[str, float]:
        """Of the validation part, in percent."""
        found = accuracy(self.validation, predicted)
        return {name: 100 * float(values.mean()) for name, values in found.items()}

    @cached_property
    def digest(self) -> str:
        shown = self.training.impressions
        arrays = (shown.candidates.flat, shown.histories.values, self.training.clicked)
        texts = (article.content for article in self.news.articles)
        return digest([*texts, *(array.tobytes() for array in arrays)])

    def description(self) -> Mapping[str, object]:
        return {
            "log": Path(self.name).name,
            "articles": len(self.news),
            "training impressions": len(self.training),
            "training clicks": int(self.training.clicked.sum()),
            "validation impressions (the latest)": len(self.validation),
        }

    def vocabulary(self) -> Vocabulary:
        shown = self.training.impressions
        rows = np.union1d(shown.candidates.flat, shown.histories.flat)
        tags = [self.news.tags[row] for row in rows]
        return Vocabulary(
            _frequent(each.category for each in tags),
            _frequent(each.subcategory for each in tags),
            _frequent(name for each in tags for name in each.entities),
        )


def split_log(
    log: Log, file: NewsFile, *, share: float, held_out: float, live_hours: float, seed: int
) -> ClickData:
    """`share` keeps a random part of the training impressions; validation stays the same."""
    if not 0 < share <= 1:
        raise InputError(f"the share of clicks must be above 0 and at most 1, not {share}")
    news = news_of(log, file)
    if isinstance(log, ImpressionLog):
        labelled, activity = log.labelled.decided(), log.activity
    else:
        clicks = ClickLog.of(log.activity, news, live_hours)
        earlier, _ = clicks.split(held_out)
        labelled, activity = clicks.among_sampled(earlier, SAMPLED_NEGATIVES), clicks.activity
    times = labelled.impressions.times
    cut = np.quantile(times, 1 - _VALIDATION_SHARE, method="higher") if len(times) else 0
    before, after = np.flatnonzero(times < cut), np.flatnonzero(times >= cut)
    if not len(before):
        raise InputError(
            f"{log.name} has too few clicks, at different times, to train and validate"
        )
    kept = np.random.default_rng(seed).permutation(before)[: max(1, round(share * len(before)))]
    validation = labelled.take(after[:: len(after) // _MOST_VALIDATED + 1])
    training = labelled.take(np.sort(kept))
    # Every click in a plain log's histories is an example already.
    widened = with_past_clicks(training, seed) if isinstance(log, ImpressionLog) else training
    return ClickData(log.name, news, activity, training, validation, widened)


def _frequent(names: Iterable[str]) -> list[str]:
    counts = Counter(filter(None, names))
    return sorted(name for name, count in counts.items() if count >= _FEWEST_ARTICLES_A_TAG)
