"""Rankers against a click log: a table of rankers by languages."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Unpack

import numpy as np
import polars as pl

from polywire.batch.catalogues import EncoderOptions, make_catalogue, news_of, open_encoder
from polywire.batch.ranking import score_all, with_earlier
from polywire.errors import InputError
from polywire.evaluation.ranking import Values, accuracy, estimates, recall, variety
from polywire.evaluation.transfer import editions
from polywire.progress import log as notes
from polywire.recommend.activity import Activity
from polywire.recommend.catalogue import Catalogue
from polywire.recommend.clicks import LIVE_HOURS, ClickLog, labelled_by
from polywire.recommend.impressions import Labelled
from polywire.recommend.news import News
from polywire.recommend.rankers import Ranker
from polywire.sources.clicks.log import ImpressionLog, Log
from polywire.sources.clicks.reading import read_log, read_news
from polywire.sources.columns import Columns
from polywire.sources.inputs import Inputs
from polywire.sources.ranker_folder import load_ranker

HELD_OUT = 0.2
# About as many as a front page shows.
SAMPLED_NEGATIVES = 20
# Recall ranks every live article for each click. This many clicks fix it to under 2 points.
_RECALL_CLICKS = 3000


def evaluate_rankers(
    news: Inputs,
    behaviors: Inputs,
    *,
    rankers: Sequence[str | os.PathLike[str]] = (),
    translations: Mapping[str, Inputs] | None = None,
    earlier: Inputs | None = None,
    titles_only: bool = False,
    k: int = 20,
    held_out: float = HELD_OUT,
    live_hours: float = LIVE_HOURS,
    columns: Columns | None = None,
    **encoder_options: Unpack[EncoderOptions],
) -> pl.DataFrame:
    """A row for each ranker and language, in percent; `_low` and `_high` bound a 95% interval.

    `translations` maps a language to the same articles in it. Of a plain log of clicks, the last
    `held_out` share is scored, with recall at `k` and the two baselines.
    """
    log = read_log(behaviors, columns)
    is_site = not isinstance(log, ImpressionLog)
    names = [*(rankers or ["default", "text", "late-fusion"])]
    names += ["most-popular", "most-recent"] if is_site else []
    chosen = [load_ranker(name) for name in dict.fromkeys(names)]
    articles = news_of(log, read_news(news, columns))
    articles = articles.titles_only() if titles_only else articles
    test = _test_of(log, articles, with_earlier(log, earlier, columns), k, held_out, live_hours)
    encoders = [open_encoder(each, **encoder_options) for each in chosen]
    encoders = [next(e for e in encoders if e.fingerprint == own.fingerprint) for own in encoders]
    headlines = any(each.ranker.reads_headlines for each in chosen)

    rows: list[list[dict[str, object]]] = [[] for _ in chosen]
    transfers: list[list[_Result]] = [[] for _ in chosen]
    offered = test.labelled.impressions.candidates.flat
    for edition in editions(articles, offered, translations or {}, log.name):
        encoded = cache(lambda e, news=edition.news: make_catalogue(news, e, headlines=headlines))
        for number, (each, encoder) in enumerate(zip(chosen, encoders, strict=True)):
            result = test.run(each.ranker, encoded(encoder))
            rows[number].append(test.row(each.name, edition.language, [result]))
            transfers[number] += [result] * edition.is_translation
    for each, own, results in zip(chosen, rows, transfers, strict=True):
        if len(results) > 1:
            own.append(test.row(each.name, "mean", results))
    return pl.DataFrame([row for own in rows for row in own])


@dataclass(frozen=True)
class _Result:
    accuracy: dict[str, Values]
    recall: dict[str, Values]
    variety: dict[str, float]


@dataclass(frozen=True)
class _Test:
    labelled: Labelled
    activity: Activity
    k: int
    clicks: tuple[ClickLog, Activity] | None = None
    """For a plain log: all of it, and the clicks on which recall is measured."""

    def run(self, ranker: Ranker, catalogue: Catalogue) -> _Result:
        impressions = self.labelled.impressions
        scores = score_all(ranker, catalogue, impressions, self.activity)
        spread = variety(impressions.candidates, scores, catalogue.vectors)
        return _Result(accuracy(self.labelled, scores), self._recall(ranker, catalogue), spread)

    def row(self, ranker: str, language: str, results: list[_Result]) -> dict[str, object]:
        """The figures of one result, or the mean of several."""
        found = estimates(_mean([r.accuracy for r in results]), self.labelled.impressions.readers)
        if self.clicks:
            found = estimates(_mean([r.recall for r in results]), self.clicks[1].readers) | found
        row: dict[str, object] = {"ranker": ranker, "language": language}
        for name, value in found.items():
            row |= {name: value.mean, f"{name}_low": value.low, f"{name}_high": value.high}
        for name in results[0].variety:
            row[name] = float(np.mean([result.variety[name] for result in results]))
        return row | {"impressions": len(self.labelled)}

    def _recall(self, ranker: Ranker, catalogue: Catalogue) -> dict[str, Values]:
        if not self.clicks:
            return {}
        log, clicks = self.clicks
        hits = []
        for rows, impressions in log.among_all(clicks.readers, clicks.times):
            scores = ranker.scores(catalogue, impressions, self.activity)
            hits.append(recall(labelled_by(impressions, clicks.take(rows)), scores, self.k))
        return {f"recall@{self.k}": np.concatenate(hits)}


def _test_of(
    log: Log, news: News, activity: Activity, k: int, held_out: float, live_hours: float
) -> _Test:
    if isinstance(log, ImpressionLog):
        labelled = log.labelled.decided()
        if not len(labelled):
            raise InputError(
                f"{log.name} has no labels to score: `polywire rank` takes such a file"
            )
        if left_out := len(log.labelled) - len(labelled):
            notes.warning(
                "%d impressions lack a click or a non-click, and are not scored", left_out
            )
        return _Test(labelled, activity, k)
    clicks = ClickLog.of(activity, news, live_hours)
    _, later = clicks.split(held_out)
    labelled = clicks.among_sampled(later, SAMPLED_NEGATIVES)
    if not len(labelled):
        raise InputError(f"{log.name} is too short: no held-out click has a live article to beat")
    sample = clicks.activity.take(later[:: len(later) // _RECALL_CLICKS + 1])
    return _Test(labelled, clicks.activity, k, (clicks, sample))


def _mean(results: Sequence[dict[str, Values]]) -> dict[str, Values]:
    return {name: np.mean([result[name] for result in results], axis=0) for name in results[0]}
