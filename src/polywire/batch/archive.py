"""Linking an input of any size, a window of time at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import islice

import numpy as np
import polars as pl
from numpy.typing import NDArray

from polywire.batch.spool import Spool
from polywire.batch.workers import Workers
from polywire.progress import log, progress
from polywire.records import Article
from polywire.sources.table import Table
from polywire.stories.linking import Linking
from polywire.stories.windows import LEAST_ARTICLES, Window, join_windows, plan_windows

Link = Callable[[Sequence[Article]], Linking]
"""Links one window. It must pickle."""

_TABLES_IN_MEMORY = 3
# On one machine, windows are linked side by side as far as they hold no more than this together.
_ARTICLES_AT_ONCE = 120_000


def link_archive(
    articles: Sequence[Article] | Spool[Article], link: Link, workers: Workers
) -> Linking:
    seconds: NDArray[np.float64] = np.array(
        [article.published.timestamp() if article.published else np.nan for article in articles]
    )
    windows = plan_windows(seconds)
    shards = ((window, [articles[row] for row in window.rows.tolist()]) for window in windows)
    fitting = _ARTICLES_AT_ONCE // max(1, *(len(window.rows) for window in windows))

    def linked() -> Iterator[tuple[Window, Linking]]:
        with progress("Linking", len(windows), "windows") as advance:
            for result in workers.run(link, shards, min(fitting, len(windows))):
                yield result
                advance(1)

    linking = join_windows(len(seconds), linked())
    counts = len(seconds), (linking.duplicate_of >= 0).sum(), linking.story.max(initial=-1) + 1
    log.info("articles: %d, copies among them: %d, stories: %d", *counts)
    return linking


def story_batches(tables: Iterable[Table], link: Link, workers: Workers) -> Iterator[pl.DataFrame]:
    """Each table with `story`, `lang` and `duplicate_of`. A long input waits on disk meanwhile."""
    with (
        closing(Spool[Article](LEAST_ARTICLES)) as articles,
        closing(Spool[Table](_TABLES_IN_MEMORY)) as waiting,
    ):
        for table in tables:
            articles.extend(table.articles)
            waiting.extend([replace(table, articles=[])])
        linking = link_archive(articles, link, workers)
        start, in_order = 0, iter(articles)
        for table in waiting:
            table = replace(table, articles=list(islice(in_order, len(table.rows))))
            part = slice(start, start := start + len(table.articles))
            originals = [articles[r].id if r >= 0 else None for r in linking.duplicate_of[part]]
            yield table.with_results(
                story=pl.Series(linking.story[part] + 1, dtype=pl.Int64),
                lang=pl.Series([article.lang for article in table.articles], dtype=pl.String),
                duplicate_of=pl.Series(originals, dtype=pl.String),
            )
