"""Reading a click log and its articles, whichever format they have, and matching the two."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from polywire.errors import InputError
from polywire.recommend.news import News, Tags
from polywire.records import UNKNOWN_LANGUAGE, Article
from polywire.sources.cells import as_text
from polywire.sources.clicks import ebnerd, mind, site
from polywire.sources.clicks.log import ImpressionLog, SiteLog
from polywire.sources.columns import Columns, find_name, name_key
from polywire.sources.inputs import Inputs
from polywire.sources.table import read_table

_IDS_NAMED = 5
# Detection slips on a few headlines in a hundred, and a benchmark's file has one language.
_LEAST_LANGUAGE_SHARE = 0.05
_CATEGORY = ("categorystr", "category", "section", "topic", "rubric")


@dataclass(frozen=True)
class NewsFile:
    name: str
    news: News

    def select(self, ids: Sequence[str], wanted_by: str) -> News:
        """These articles, in this order."""
        rows = {article.id: row for row, article in reversed(list(enumerate(self.news.articles)))}
        if missing := [article_id for article_id in ids if article_id not in rows]:
            named = ", ".join(repr(article_id[:40]) for article_id in missing[:_IDS_NAMED])
            raise InputError(
                f"{self.name} lacks {len(missing):,} of the {len(ids):,} articles that {wanted_by} "
                f"names ({named}{', …' * (len(missing) > _IDS_NAMED)}): do they belong together?"
            )
        return self.news.take(rows[article_id] for article_id in ids)


def read_log(inputs: Inputs, columns: Columns | None = None) -> ImpressionLog | SiteLog:
    if isinstance(inputs, str | os.PathLike):
        for benchmark in (mind, ebnerd):
            if benchmark.is_behaviors(Path(inputs)):
                log: ImpressionLog = benchmark.read_behaviors(Path(inputs))
                return log
    return site.read_clicks(inputs, columns.date_order if columns else None)


def read_news(inputs: Inputs, columns: Columns | None = None) -> NewsFile:
    """Every row is an article, even one with no text: it was shown and clicked all the same."""
    path = Path(inputs) if isinstance(inputs, str | os.PathLike) else None
    columns = columns or Columns()
    is_mind = path is not None and mind.is_news(path)
    frame, articles = mind.read_news(path) if path and is_mind else _read_rows(inputs, columns)
    names = set(map(name_key, frame.columns))
    is_ebnerd = "categorystr" in names
    if is_ebnerd and not columns.text:  # Readers choose by the teaser, and never see the body.
        teasers = _texts(frame, "subtitle")
        articles = [replace(a, text=text) for a, text in zip(articles, teasers, strict=True)]
    if (is_mind or is_ebnerd or "nid" in names) and "lang" not in names:
        articles = _without_stray_languages(articles)
    tags = map(Tags, _texts(frame, *_CATEGORY), _texts(frame, "subcategory"), _entities(frame))
    return NewsFile(str(path or "the table of articles"), News(articles, list(tags)))


def _read_rows(inputs: Inputs, columns: Columns) -> tuple[pl.DataFrame, list[Article]]:
    table = read_table(inputs, columns)
    usable = dict(zip(table.rows, table.articles, strict=True))
    # The id column may be named as it is in the log.
    ids = table.written_ids if any(table.written_ids) else _texts(table.frame, *site.ITEM_KEYS)
    articles = (usable.get(row) or Article(made) for row, made in enumerate(table.ids))
    pairs = zip(articles, ids, strict=True)
    return table.frame, [a if i in ("", a.id) else replace(a, id=i) for a, i in pairs]


def _column(frame: pl.DataFrame, keys: Sequence[str]) -> pl.Series:
    """The first of these that the frame has, or else one of nulls."""
    name = find_name(frame.columns, *keys)
    return frame[name] if name else pl.Series([None] * frame.height)


def _texts(frame: pl.DataFrame, *keys: str) -> list[str]:
    return as_text(_column(frame, keys)).fill_null("").str.strip_chars().to_list()


def _without_stray_languages(articles: list[Article]) -> list[Article]:
    counts = Counter(article.lang for article in articles if article.lang != UNKNOWN_LANGUAGE)
    real = {
        lang for lang, count in counts.items() if count >= _LEAST_LANGUAGE_SHARE * len(articles)
    }
    if not real:
        return articles
    usual = counts.most_common(1)[0][0]
    return [a if a.lang in real else replace(a, lang=usual) for a in articles]


def _entities(frame: pl.DataFrame) -> list[tuple[str, ...]]:
    column = _column(frame, ("entities", "nerclusters"))
    if column.dtype != pl.List(pl.String):
        return [()] * frame.height
    return [tuple(dict.fromkeys(names or ())) for names in column.list.drop_nulls().to_list()]
