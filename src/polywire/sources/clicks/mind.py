"""MIND's two files. They have tabs and no header, and a quotation mark need not be closed."""

import re
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import numpy as np
import polars as pl

from polywire.errors import InputError
from polywire.recommend.activity import Activity
from polywire.recommend.impressions import Impressions, Labelled
from polywire.records import Article, Floats
from polywire.sources.clicks.log import (
    ImpressionLog,
    lists_of,
    number_articles,
    number_readers,
    read_times,
)
from polywire.sources.fields import cleaned
from polywire.sources.opening import read_lines
from polywire.text.language import detect_languages

_NEWS = ("id", "category", "subcategory", "title", "text", "url", "in_title", "in_text")
_BEHAVIORS = ("impression", "user", "time", "history", "candidates")
# Entities are JSON lists, and the time starts with a digit: no header looks like either line.
_NEWS_LINE = re.compile(r'([^\t]*\t){6}"?\[[^\t]*\t[^\t]*[\s"]*')
_BEHAVIORS_LINE = re.compile(r'([^\t]*\t){2}"?\d[^\t]*(\t[^\t]*){2}[\s"]*')
# A cell as pandas, R or a spreadsheet saves it again.
_QUOTED = r'^"(?:[^"]|"")*"$'
_TIME_FORMAT = "%m/%d/%Y %I:%M:%S %p"
_WIKIDATA_ID = r"\bQ\d+\b"


def is_news(path: Path) -> bool:
    return _starts_with(path, _NEWS_LINE)


def is_behaviors(path: Path) -> bool:
    return _starts_with(path, _BEHAVIORS_LINE)


def read_news(path: Path) -> tuple[pl.DataFrame, list[Article]]:
    frame, _ = _read_cells(path, _NEWS)
    mentions = pl.concat_str("in_title", "in_text").str.extract_all(_WIKIDATA_ID)
    titles, texts = cleaned(frame["title"]), cleaned(frame["text"])
    languages = detect_languages(list(map("\n".join, zip(titles, texts, strict=True))))
    articles = list(map(Article, frame["id"], titles, texts, languages))
    return frame.with_columns(entities=mentions), articles


def read_behaviors(path: Path) -> ImpressionLog:
    frame, locate = _read_cells(path, _BEHAVIORS)
    history, shown = (
        frame[name].str.split(" ").list.filter(pl.element() != "")
        for name in ("history", "candidates")
    )
    for row in (shown.list.len() == 0).arg_true():
        raise InputError(f"{locate(row)}: the impression has no candidates")
    # A few thousand distinct entries stand for millions, so labels are split off from those.
    tokens, (entries,) = number_articles(shown.explode())
    written = pl.Series(tokens)
    ids, (read, offered) = number_articles(
        history.explode().drop_nulls(), written.str.replace(r"-[01]$", "")
    )
    times = frame["time"].str.to_datetime(_TIME_FORMAT, strict=False)
    impressions = Impressions(
        number_readers(frame["user"]),
        read_times(frame["time"] if times.has_nulls() else times, locate, "mdy"),
        lists_of(read, history),
        lists_of(offered[entries], shown),
    )
    labelled = Labelled(impressions, written.str.ends_with("-1").to_numpy()[entries])
    activity = Activity.of_impressions(labelled)
    return ImpressionLog(str(path), ids, activity, frame["impression"], labelled, "prediction.txt")


def read_entity_vectors(news: Path, width: int) -> dict[str, Floats]:
    """The Wikidata embeddings that come beside `news.tsv`, if they are there."""
    path = news.with_name("entity_embedding.vec")
    vectors = {}
    for number, line in enumerate(read_lines(path) if path.is_file() else [], 1):
        if cells := line.split():
            try:
                vectors[cells[0]] = np.array(cells[1:], np.float32).reshape(width)
            except ValueError as error:
                raise InputError(f"{path}, line {number}: not an id and {width} numbers") from error
    return vectors


def _starts_with(path: Path, pattern: re.Pattern[str]) -> bool:
    if not path.is_file() or not path.name.lower().removesuffix(".gz").endswith((".tsv", ".txt")):
        return False
    with closing(read_lines(path)) as lines:
        return bool(pattern.fullmatch(next((line for line in lines if line.strip()), "")))


def _read_cells(path: Path, names: tuple[str, ...]) -> tuple[pl.DataFrame, Callable[[int], str]]:
    lines = pl.Series(list(read_lines(path)), dtype=pl.String)
    filled = lines.str.contains(r"\S").arg_true()
    cells = lines.gather(filled).str.split("\t")

    def locate(row: int) -> str:
        return f"{path}, line {filled[row] + 1}"

    surplus = cells.list.slice(len(names)).list.join("").str.contains(r'[^\s"]')
    for row in (surplus | (cells.list.len() < len(names))).arg_true():
        raise InputError(f"{locate(row)}: expected {len(names)} cells, found {len(cells[row])}")
    columns = {name: _unquoted(cells.list.get(n).str.strip_chars()) for n, name in enumerate(names)}
    return pl.DataFrame(columns), locate


def _unquoted(cells: pl.Series) -> pl.Series:
    rows = cells.str.contains(_QUOTED).arg_true()
    inner = cells.gather(rows).str.slice(1).str.strip_suffix('"')
    return cells.scatter(rows, inner.str.replace_all('""', '"', literal=True))
