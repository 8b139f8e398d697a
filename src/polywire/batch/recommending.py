"""Each user's next articles, from a site's table of articles and its log of clicks."""

import os
import time
from typing import Unpack

import numpy as np
import polars as pl

from polywire.batch.catalogues import EncoderOptions, make_catalogue, news_of, open_encoder
from polywire.errors import InputError
from polywire.progress import progress
from polywire.recommend.clicks import LIVE_HOURS, ClickLog
from polywire.recommend.impressions import ranks
from polywire.sources.clicks.log import SiteLog
from polywire.sources.clicks.reading import read_log, read_news
from polywire.sources.columns import Columns
from polywire.sources.inputs import Inputs
from polywire.sources.ranker_folder import load_ranker


def recommend_articles(
    articles: Inputs,
    clicks: Inputs,
    *,
    k: int = 20,
    ranker: str | os.PathLike[str] | None = None,
    live_hours: float = LIVE_HOURS,
    columns: Columns | None = None,
    **encoder_options: Unpack[EncoderOptions],
) -> pl.DataFrame:
    """Up to `k` rows a user: `user`, `rank`, `item`, `score` and `title`.

    The candidates are the articles that the user has not read and that are live at the end of
    the two tables: published or clicked within `live_hours` of it.
    """
    if k < 1:
        raise InputError(f"k must be at least 1, not {k}")
    chosen = load_ranker(ranker)
    log = read_log(clicks, columns)
    if not isinstance(log, SiteLog):
        raise InputError(f"{log.name} lists its own candidates: `polywire rank` takes such a file")
    news = news_of(log, read_news(articles, columns))
    history = ClickLog.of(log.activity, news, live_hours)
    encoder = open_encoder(chosen, **encoder_options)
    catalogue = make_catalogue(news, encoder, headlines=chosen.ranker.reads_headlines)

    firsts = log.users.arg_unique()
    readers = log.activity.readers[firsts.to_numpy()]
    # An article that is scheduled for later is not to be recommended yet.
    published = news.published[news.published <= time.time()]
    end = int(published.max(initial=log.activity.times.max())) + 1
    parts = []
    with progress("Recommending", len(readers), "users") as advance:
        for rows, impressions in history.among_all(readers, np.full(len(readers), end)):
            candidates = impressions.candidates
            scores = chosen.ranker.scores(catalogue, impressions, history.activity)
            places = ranks(candidates, scores)
            top = np.flatnonzero(places <= k)
            found = {"user": rows[candidates.owners[top]], "rank": places[top]}
            parts.append(pl.DataFrame(found | {"item": candidates.flat[top], "score": scores[top]}))
            advance(len(rows))
    frame = pl.concat(parts).sort("user", "rank")
    return frame.with_columns(
        user=log.users.gather(firsts).gather(frame["user"]),
        item=pl.Series([article.id for article in news.articles]).gather(frame["item"]),
        title=pl.Series([article.title for article in news.articles]).gather(frame["item"]),
    )
