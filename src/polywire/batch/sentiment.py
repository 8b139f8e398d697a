"""The tone of every row of a table."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import polars as pl

from polywire.batch.workers import Workers
from polywire.records import Article
from polywire.sentiment.model import ToneModel
from polywire.sources.cells import stack
from polywire.sources.columns import Columns
from polywire.sources.table import Inputs, read_batches
from polywire.sources.tone_columns import tone_columns


def score_sentiment(
    inputs: Inputs,
    *,
    model: ToneModel | str | os.PathLike[str] | None = None,
    about: str | Iterable[str] = (),
    columns: Columns | None = None,
    precision: str = "auto",
    device: str = "cpu",
    cluster: str | None = None,
) -> pl.DataFrame:
    """The input's rows with `sentiment`, and a column of probabilities for each label.

    `model` is a sequence classifier to use in place of the built-in one. With `about`, the names
    of a subject, only the sentences that mention it are scored, and `evidence` lists them.
    """
    if not isinstance(model, ToneModel):
        model = ToneModel(model, precision=precision, device=device)
    with Workers(cluster) as workers:
        return stack(list(sentiment_batches(inputs, model, about, columns, workers)))


def sentiment_batches(
    inputs: Inputs,
    model: ToneModel,
    about: str | Iterable[str],
    columns: Columns | None,
    workers: Workers,
) -> Iterator[pl.DataFrame]:
    """`score_sentiment` a batch at a time, for files of any size."""
    work = partial(_tones, model, about if isinstance(about, str) else tuple(about))
    for table, tones in workers.run_rows(work, read_batches(inputs, columns, dated=False)):
        yield table.with_results(**tones.to_dict())


def _tones(
    model: ToneModel, about: str | tuple[str, ...], articles: Sequence[Article]
) -> pl.DataFrame:
    tones = model.score(articles, about)
    results = tone_columns(tones, model.labels)
    if about:
        evidence = [list(tone.evidence) if tone else [] for tone in tones]
        results["evidence"] = pl.Series(evidence, dtype=pl.List(str))
    return pl.DataFrame(results)
