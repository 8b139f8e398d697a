"""Summaries of a table's articles, or a cited brief for each of its stories."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal

import polars as pl

from polywire.briefs.writing import (
    DEFAULT_SENTENCES,
    brief_story,
    check_length,
    summarize_article,
)
from polywire.errors import InputError
from polywire.progress import log, progress
from polywire.records import Story
from polywire.sources.columns import Columns, name_key
from polywire.sources.table import Inputs, Table, read_table
from polywire.text.language import read_languages

if TYPE_CHECKING:
    from polywire.batch.stories import Model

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
) -> pl.DataFrame:
    """The input with a `summary` of each row or, by story, one cited brief a story.

    `lang` lists the reader's languages, best first. Stories are those of the input's `story`
    column; without one, `model` finds them.
    """
    check_length(sentences)
    languages = read_languages(lang)
    if by == "story":
        return _by_story(read_table(inputs, columns), sentences, languages, model)
    if by != "article":
        raise InputError(f"summaries are by article or by story, not by {by!r}")
    if languages or model is not None:
        raise InputError("a language or an encoder can be chosen only for briefs by story")
    return _by_article(read_table(inputs, columns), sentences)


def _by_article(table: Table, sentences: int) -> pl.DataFrame:
    summaries = []
    with progress("summarizing", len(table.articles)) as advance:
        for article in table.articles:
            summaries.append(summarize_article(article, sentences))
            advance(1)
    return table.with_results(summary=pl.Series(summaries, dtype=pl.String))


def _by_story(
    table: Table, sentences: int, languages: tuple[str, ...], model: "Model"
) -> pl.DataFrame:
    stories, labels = _stories_of(table, model)
    rows = []
    with progress("summarizing", len(stories), "stories") as advance:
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
            advance(1)
    return pl.DataFrame(rows, schema=_BRIEF_SCHEMA).select(labels.alias("story"), pl.all())


def _stories_of(table: Table, model: "Model") -> tuple[list[Story], pl.Series]:
    """The stories, biggest first, and what each is called in the table."""
    # Summaries of single articles start quicker without the linker's libraries.
    from polywire.batch.stories import as_records, encoder_for, label_numbers, link_table
    from polywire.batch.vector_cache import CachingEncoder
    from polywire.stories.assembling import assemble

    column = story_column(table, model)
    if column is None:
        stories = as_records(table, link_table(table, CachingEncoder(encoder_for(model))))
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
