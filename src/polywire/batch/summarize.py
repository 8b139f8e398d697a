"""Summaries of a table's articles, or a cited brief for each of its stories."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Literal

import polars as pl

from polywire.batch.workers import Workers
from polywire.briefs.writing import (
    DEFAULT_SENTENCES,
    brief_story,
    check_length,
    summarize_article,
)
from polywire.errors import InputError
from polywire.progress import log, progress
from polywire.records import Article, Story
from polywire.sources.cells import stack
from polywire.sources.columns import Columns, name_key
from polywire.sources.table import Inputs, Table, read_batches, read_table
from polywire.text.language import read_languages

if TYPE_CHECKING:
    from polywire.batch.stories import Model

_STORIES_A_SHARD = 500
_BRIEF_SCHEMA = pl.Schema(
    {
        "articles": pl.Int64(),
        "headline": pl.String(),
        "lang": pl.String(),
        "summary": pl.String(),
        "citations": pl.String(),
        "cited_ids": pl.List(pl.String),
    }
)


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
    """`summarize` a batch at a time. By story, the whole input is held."""
    check_length(sentences)
    languages = read_languages(lang)
    if by == "story":
        stories, labels = _stories_of(read_table(inputs, columns), model, workers)
        starts = range(0, max(len(stories), 1), _STORIES_A_SHARD)
        shards = ((start, stories[start : start + _STORIES_A_SHARD]) for start in starts)
        with progress("Summarizing", len(stories), "stories") as advance:
            for start, briefs in workers.run(partial(_briefs, sentences, languages), shards):
                yield briefs.select(labels.slice(start, briefs.height).alias("story"), pl.all())
                advance(briefs.height)
        return
    if by != "article":
        raise InputError(f"summaries are by article or by story, not by {by!r}")
    if languages or model is not None:
        raise InputError("a language or an encoder can be chosen only for briefs by story")
    tables = read_batches(inputs, columns)
    for table, found in workers.run_rows(partial(_summaries, sentences), tables):
        yield table.with_results(summary=found["summary"])


def _summaries(sentences: int, articles: Sequence[Article]) -> pl.DataFrame:
    summaries = [summarize_article(article, sentences) for article in articles]
    return pl.Series("summary", summaries, pl.String).to_frame()


def _briefs(sentences: int, languages: tuple[str, ...], stories: Sequence[Story]) -> pl.DataFrame:
    rows = []
    for story in stories:
        brief = brief_story(story, sentences, languages)
        cited = [passage.article for passage in brief.passages]
        about = {
            "articles": len(story.articles),
            "headline": brief.headline,
            "lang": (cited[0] if cited else brief.lead).lang,
            "cited_ids": [article.id for article in cited],
        }
        rows.append(about | brief.cells)
    return pl.DataFrame(rows, schema=_BRIEF_SCHEMA)


def _stories_of(table: Table, model: "Model", workers: Workers) -> tuple[list[Story], pl.Series]:
    """The stories, biggest first, and what each is called in the table."""
    # Summaries of single articles start quicker without the linker's libraries.
    from polywire.batch.archive import link_archive
    from polywire.batch.stories import as_records, encoder_for, label_numbers, linker
    from polywire.batch.vector_cache import CachingEncoder
    from polywire.stories.assembling import assemble

    column = story_column(table, model)
    if column is None:
        link = linker(CachingEncoder(encoder_for(model)))
        stories = as_records(table, link_archive(table.articles, link, workers))
        return stories, pl.Series([story.id for story in stories], dtype=pl.Int64)
    numbers = label_numbers(table, column)
    stories = assemble(table.articles, numbers)
    row_of = dict(zip(numbers.tolist(), table.rows, strict=True))
    return stories, table.frame[column].gather([row_of[story.id] for story in stories])


def story_column(table: Table, model: "Model") -> str | None:
    """The column that already gives the stories, in any letter case."""
    named = [name for name in table.frame.columns if name_key(name) == "story"]
    if not named:
        return None
    column = "story" if "story" in named else named[0]
    if model is not None:
        raise InputError(f"the {column!r} column gives the stories; remove it to use an encoder")
    log.info("using the stories of the %r column", column)
    return column
