"""Whether named pairs of articles report one event."""

import numpy as np
import polars as pl

from polywire.batch.stories import Model, Verify, encoder_for, verifier_for
from polywire.errors import InputError
from polywire.progress import log
from polywire.records import Indices
from polywire.sources.columns import Columns
from polywire.sources.table import Inputs, Table, add_columns, read_frame, read_table
from polywire.stories import pairing


def score_pairs(
    articles: Inputs,
    pairs: Inputs,
    *,
    columns: Columns | None = None,
    model: Model = None,
    breadth: float = 0.0,
    verify: Verify = None,
) -> pl.DataFrame:
    """`pairs`, whose columns `a` and `b` hold ids of `articles`, with `score` and `same`.

    `verify` is a model from `polywire train pairs`, which is asked about the pairs in doubt.
    """
    table, frame = read_table(articles, columns), read_frame(pairs, required=("a", "b"))
    return score_table_pairs(table, frame, model, breadth, verify)


def score_table_pairs(
    table: Table, frame: pl.DataFrame, model: Model, breadth: float, verify: Verify = None
) -> pl.DataFrame:
    first, second, errors = locate_pairs(table, frame)
    usable = (first >= 0) & (second >= 0)
    scores = np.full(frame.height, np.nan)
    scores[usable] = pairing.score_pairs(
        table.articles,
        first[usable],
        second[usable],
        encoder_for(model),
        breadth=breadth,
        verifier=verifier_for(verify),
    )
    score = pl.Series("score", scores.round(4), nan_to_null=True)
    results = [score, (score > 0.5).alias("same"), pl.Series("error", errors, pl.String)]
    return add_columns(frame, results)


def locate_pairs(table: Table, frame: pl.DataFrame) -> tuple[Indices, Indices, list[str | None]]:
    """The places of `a` and `b` among the table's articles, or -1, and each pair's error."""
    places = {article.id: place for place, article in enumerate(table.articles)}
    ids = [frame[side].fill_null("").to_list() for side in "ab"]
    first, second = (np.array([places.get(i, -1) for i in side], dtype=np.intp) for side in ids)
    unknown = [b if a in places else a for a, b in zip(*ids, strict=True)]
    errors = [None if i in places else f"no usable article has the id {i!r}" for i in unknown]
    if problems := list(filter(None, errors)):
        if len(problems) == len(errors):
            raise InputError(f"the pairs do not belong with these articles: {problems[0]}")
        log.warning("%d of %d pairs cannot be used: %s", len(problems), len(errors), problems[0])
    return first, second, errors
