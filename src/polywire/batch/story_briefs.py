"""A cited brief for each story of an input of any size."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from polywire.batch.archive import link_archive
from polywire.batch.given_stories import GivenStories, numbered_labels
from polywire.batch.spool import Spool
from polywire.batch.stories import Model, linker
from polywire.batch.workers import ALL_CORES, Workers
from polywire.briefs.writing import brief_story
from polywire.progress import progress
from polywire.records import Article, Floats, Indices
from polywire.sources.table import Table
from polywire.stories.assembling import assemble
from polywire.stories.linking import biggest_first
from polywire.stories.windows import LEAST_ARTICLES

# Enough to tell common words from rare ones, where copies and matches are worked out anew.
SHARD_ARTICLES = 10_000
_SCHEMA = pl.Schema(
    {
        "articles": pl.Int64(),
        "headline": pl.String(),
        "lang": pl.String(),
        "summary": pl.String(),
        "citations": pl.String(),
        "cited_ids": pl.List(pl.String),
    }
)


@dataclass(frozen=True)
class _Shard:
    """Whole stories, as `assemble` takes them."""

    articles: list[Article]
    story: Indices
    duplicate_of: Indices | None = None
    match: Floats | None = None


def brief_batches(
    tables: Iterable[Table],
    sentences: int,
    languages: tuple[str, ...],
    model: Model,
    workers: Workers,
) -> Iterator[pl.DataFrame]:
    """Biggest story first. A long input waits on disk meanwhile."""
    with closing(Spool[Article](LEAST_ARTICLES)) as articles:
        given = GivenStories(model)
        for table in tables:
            articles.extend(table.articles)
            given.add(table)
        labels, linking = given.labels(), None
        if labels is None:
            linking = link_archive(articles, linker(model), workers)
            story, labels = linking.story, pl.Series("story", linking.story + 1, pl.Int64)
        else:
            story = biggest_first(numbered_labels(labels))

        def shard(rows: Indices) -> _Shard:
            own = [articles[row] for row in rows.tolist()]
            if linking is None:
                return _Shard(own, story[rows])
            copied = linking.duplicate_of[rows]
            copied = np.where(copied >= 0, np.searchsorted(rows, copied), -1)
            return _Shard(own, story[rows], copied, linking.match[rows])

        parts, work = _whole_stories(story), partial(_briefs, sentences, languages)
        shards = ((rows, shard(rows)) for rows in parts)
        with progress("Summarizing", len(story), "articles") as advance:
            for rows, briefs in workers.run(work, shards, min(len(parts), ALL_CORES)):
                firsts = rows[np.unique(story[rows], return_index=True)[1]]
                yield briefs.select(labels.gather(firsts), pl.all())
                advance(len(rows))


def _whole_stories(story: Indices) -> list[Indices]:
    """Ascending rows of successive stories, which are numbered from 0."""
    sizes = np.bincount(story)
    shard = ((sizes.cumsum() - sizes) // SHARD_ARTICLES)[story]
    order = np.argsort(shard, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(shard[order])) + 1)


def _briefs(sentences: int, languages: tuple[str, ...], shard: _Shard) -> pl.DataFrame:
    rows = []
    for story in assemble(shard.articles, shard.story, shard.duplicate_of, shard.match):
        brief = brief_story(story, sentences, languages)
        cited = [passage.article for passage in brief.passages]
        about = {
            "articles": len(story.articles),
            "headline": brief.headline,
            "lang": (cited[0] if cited else brief.lead).lang,
            "cited_ids": [article.id for article in cited],
        }
        rows.append(about | brief.cells)
    return pl.DataFrame(rows, schema=_SCHEMA)
