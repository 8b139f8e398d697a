"""The tone of every row of a table."""

import os
from collections.abc import Iterable, Iterator, Sequence

import polars as pl

from polywire.records import Tone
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
) -> pl.DataFrame:
    """The input's rows with `sentiment`, and a column of probabilities for each label.

    `model` is a sequence classifier to use in place of the built-in one. With `about`, the names
    of a subject, only the sentences that mention it are scored, and `evidence` lists them.
    """
    if not isinstance(model, ToneModel):
        model = ToneModel(model, precision=precision, device=device)
    return stack(list(sentiment_batches(inputs, model, about, columns)))


def sentiment_batches(
    inputs: Inputs, model: ToneModel, about: str | Iterable[str], columns: Columns | None
) -> Iterator[pl.DataFrame]:
    """`score_sentiment` a batch at a time, for files of any size."""
    about = about if isinstance(about, str) else tuple(about)
    for table in read_batches(inputs, columns):
        tones = model.score(table.articles, about)
        results = tone_columns(tones, model.labels)
        if about:
            results["evidence"] = _evidence(tones)
        yield table.with_results(**results)


def _evidence(tones: Sequence[Tone | None]) -> pl.Series:
    return pl.Series([list(tone.evidence) if tone else [] for tone in tones], dtype=pl.List(str))
