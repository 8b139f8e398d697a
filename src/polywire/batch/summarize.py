"""Summaries of a table's articles, or a cited brief for each of its stories."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Literal

import polars as pl

from polywire.batch.workers import ALL_CORES, Workers
from polywire.briefs.writing import (
    DEFAULT_SENTENCES,
    check_length,
    summarize_article,
)
from polywire.errors import InputError
from polywire.records import Article
from polywire.sources.cells import stack
from polywire.sources.columns import Columns
from polywire.sources.table import Inputs, read_batches
from polywire.text.language import read_languages

if TYPE_CHECKING:
    from polywire.batch.stories import Model


def summarize(
    inputs: Inputs,
    *,
    by: Literal["article", "story"] = "article",
    sentences: int = DEFAULT_SENTENCES,
    lang: str | Iterable[str] | None = None,
    columns: Columns | None = None,
    model: "Model" = None,
    cluster: str | None = None,
) -> pl.DataFrame:
    """The input with a `summary` of each row or, by story, one cited brief a story.

    `lang` lists the reader's languages, best first. Stories are those of the input's `story`
    column; without one, `model` finds them.
    """
    with Workers(cluster) as workers:
        return stack(list(summary_batches(inputs, by, sentences, lang, columns, model, workers)))


def summary_batches(
    inputs: Inputs,
    by: str,
    sentences: int,
    lang: str | Iterable[str] | None,
    columns: Columns | None,
    model: "Model",
    workers: Workers,
) -> Iterator[pl.DataFrame]:
    """`summarize` a batch at a time."""
    check_length(sentences)
    languages, tables = read_languages(lang), read_batches(inputs, columns, dated=by == "story")
    if by == "story":
        # Summaries of single articles start quicker without the linker's libraries.
        from polywire.batch.story_briefs import brief_batches

        yield from brief_batches(tables, sentences, languages, model, workers)
        return
    if by != "article":
        raise InputError(f"summaries are by article or by story, not by {by!r}")
    if languages or model is not None:
        raise InputError("a language or an encoder can be chosen only for briefs by story")
    for table, found in workers.run_rows(partial(_summaries, sentences), tables, ALL_CORES):
        yield table.with_results(summary=found["summary"])


def _summaries(sentences: int, articles: Sequence[Article]) -> pl.DataFrame:
    summaries = [summarize_article(article, sentences) for article in articles]
    return pl.Series("summary", summaries, pl.String).to_frame()
