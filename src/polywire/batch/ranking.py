"""Ranking the candidates of each impression, and writing a leaderboard's submission."""

import os
import zipfile
from pathlib import Path
from typing import Unpack

import numpy as np
import polars as pl

from polywire.batch.catalogues import EncoderOptions, make_catalogue, news_of, open_encoder
from polywire.errors import InputError
from polywire.progress import progress
from polywire.recommend.activity import Activity
from polywire.recommend.catalogue import Catalogue
from polywire.recommend.impressions import Impressions, ranks
from polywire.recommend.rankers import Ranker
from polywire.records import Floats
from polywire.sources.clicks.log import ImpressionLog, Log
from polywire.sources.clicks.reading import read_log, read_news
from polywire.sources.columns import Columns
from polywire.sources.inputs import Inputs
from polywire.sources.output import atomic_path, check_output, write_table
from polywire.sources.ranker_folder import load_ranker

SUBMISSION_SUFFIXES = (".txt", ".zip")
_IMPRESSIONS_AT_ONCE = 100_000


def rank_impressions(
    news: Inputs,
    behaviors: str | os.PathLike[str],
    *,
    ranker: str | os.PathLike[str] | None = None,
    earlier: Inputs | None = None,
    output: str | os.PathLike[str] | None = None,
    columns: Columns | None = None,
    **encoder_options: Unpack[EncoderOptions],
) -> pl.DataFrame:
    """One row an impression: its id, and `ranks`, where entry i is the rank of candidate i.

    Labels are optional, and only those of earlier impressions are used. `earlier` is another log
    whose clicks count too. An `output` that ends in .txt or .zip gets the leaderboard's format.
    """
    if output:
        check_output(Path(output), SUBMISSION_SUFFIXES)
    chosen = load_ranker(ranker)
    log = read_log(Path(behaviors), columns)
    if not isinstance(log, ImpressionLog):
        raise InputError(f"{log.name} has no candidates to rank: `polywire recommend` takes clicks")
    articles = news_of(log, read_news(news, columns))
    activity = with_earlier(log, earlier, columns)
    encoder = open_encoder(chosen, **encoder_options)
    catalogue = make_catalogue(articles, encoder, headlines=chosen.ranker.reads_headlines)
    impressions = log.labelled.impressions
    scores = score_all(chosen.ranker, catalogue, impressions, activity)
    candidates = impressions.candidates
    entries = pl.DataFrame({"row": candidates.owners, "ranks": ranks(candidates, scores)})
    lists = entries.set_sorted("row").group_by("row", maintain_order=True).agg("ranks")
    frame = pl.DataFrame({"impression": log.impression_ids, "ranks": lists["ranks"]})
    if output:
        _write(frame, Path(output), log.submission_name)
    return frame


def with_earlier(log: Log, earlier: Inputs | None, columns: Columns | None) -> Activity:
    if earlier is None:
        return log.activity
    other = read_log(earlier, columns)
    shared = other.activity_on(log.article_ids)
    if not len(shared):
        raise InputError(f"{other.name} names none of the articles of {log.name}")
    return log.activity.joined(shared)


def score_all(
    ranker: Ranker, catalogue: Catalogue, impressions: Impressions, activity: Activity
) -> Floats:
    """A ranker's scores, a part of the log at a time."""
    parts = []
    with progress("Ranking", len(impressions), "impressions") as advance:
        for start in range(0, len(impressions), _IMPRESSIONS_AT_ONCE):
            rows = np.arange(start, min(start + _IMPRESSIONS_AT_ONCE, len(impressions)))
            part = impressions if len(rows) == len(impressions) else impressions.take(rows)
            parts.append(ranker.scores(catalogue, part, activity))
            advance(len(rows))
    return np.concatenate(parts)


def _write(frame: pl.DataFrame, path: Path, name_in_zip: str) -> None:
    if path.suffix.lower() not in SUBMISSION_SUFFIXES:
        write_table(frame, path)
        return
    listed = pl.col("ranks").cast(pl.List(pl.String)).list.join(",")
    text = frame.select(pl.format("{} [{}]\n", "impression", listed).str.join("")).item()
    with atomic_path(path) as draft:
        if path.suffix.lower() == ".txt":
            draft.write_bytes(text.encode())
        else:
            with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr(name_in_zip, text)
