"""Picking each field of an article out of a frame's columns, as clean text."""

import unicodedata
from dataclasses import dataclass

import polars as pl

from polywire.records import Kind
from polywire.sources.cells import as_text
from polywire.sources.columns import Columns, find_name, name_key, post_authors, post_marks
from polywire.sources.markup import MARKUP, plain_text

# Terminal colour codes, control characters that are not white space, and stray byte-order marks.
_NOT_TEXT = r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\ufeff]"
# Accents, kana marks and Hangul letters stored apart, as on macOS, make equal words differ.
_LOOSE_MARKS = r"[\u0300-\u036f\u3099\u309a\u1160-\u11ff]"
CLOCK_ONLY = r"(?i)^\d\d?:\d\d(:\d\d)? ?([ap]m)?$"
_CLOCK_NAMES = {"time", "uhrzeit", "heure", "hora", "ora", "время"}
# What R, pandas, databases and spreadsheets write for a missing value.
_PLACEHOLDERS = [
    "",
    "NA",
    "<NA>",
    "N/A",
    "n/a",
    "#N/A",
    "NaN",
    "nan",
    "NaT",
    "NULL",
    "null",
    "None",
]


@dataclass(frozen=True)
class Fields:
    values: dict[str, list[str]]
    """Each field's value in each row, "" where there is none."""
    kinds: list[Kind]
    used: dict[str, list[str]]
    """The columns that each field's values came from."""
    available: list[str]
    """Every column that a field could come from, those inside nested objects included."""
    has_text: bool


def extract_fields(frame: pl.DataFrame, columns: Columns) -> Fields:
    available = _flatten(frame)
    matched = columns.match(available)
    merged, used = {}, {}
    for field, names in matched.items():
        empty = [""] if field == "id" else _PLACEHOLDERS
        merged[field], used[field] = _first_filled(available, names, frame.height, empty)
    merged["title"] = merged["title"].str.replace_all(r"\s{2,}|[\t\r\n]", " ")
    hit = find_name(available, "hit_sentence")
    if hit and columns.text is None and find_name(used["text"], "opening_text"):
        merged["text"] = _with_hits(merged["text"], _filled(available[hit], _PLACEHOLDERS))
        used["text"] = list(dict.fromkeys([*used["text"], hit]))
    merged["published"] = add_clock(merged["published"], available)
    posts = _posts(available, columns, merged["title"])
    if posts.any() and columns.source is None:
        authors, names = _first_filled(available, post_authors(available), frame.height)
        merged["source"] = authors.zip_with(posts & authors.is_not_null(), merged["source"])
        used["source"] = names + used["source"]
    values = {
        field: (_clean if field in ("title", "text") else pl.Series.to_list)(column.fill_null(""))
        for field, column in merged.items()
    }
    return Fields(
        values,
        ["post" if post else "article" for post in posts.to_list()],
        used,
        list(available),
        has_text=bool(matched["title"] or matched["text"]),
    )


def cleaned(column: pl.Series) -> list[str]:
    """Any column as an article's text would be read from it."""
    return _clean(_filled(column, _PLACEHOLDERS).fill_null(""))


def _flatten(frame: pl.DataFrame) -> dict[str, pl.Series]:
    """The columns, with a nested object's fields in its place, named as `user.name`."""
    available = {}
    for column in frame:
        if column.dtype == pl.Struct:
            for inner in column.struct.unnest():
                name = f"{column.name}.{inner.name}"
                available[name] = inner.alias(name)
        else:
            available[column.name] = column
    return available


def _first_filled(
    available: dict[str, pl.Series], names: list[str], height: int, empty: list[str] = _PLACEHOLDERS
) -> tuple[pl.Series, list[str]]:
    """Each row's first value among the named columns, and the names that gave one."""
    merged = pl.Series(dtype=pl.String).clear(height)
    used = []
    for name in names:
        if not (missing := merged.null_count()):
            break
        merged = merged.fill_null(_filled(available[name], empty))
        if merged.null_count() < missing:
            used.append(name)
    return merged, used


def _filled(column: pl.Series, empty: list[str]) -> pl.Series:
    """The column as trimmed text, null where it says nothing. A list is a text's paragraphs."""
    if column.dtype == pl.List(pl.String):
        column = column.list.join("\n")
    texts = as_text(column).str.strip_chars()
    return texts.scatter(texts.is_in(empty).arg_true(), None)


def _with_hits(texts: pl.Series, hits: pl.Series) -> pl.Series:
    """Meltwater gives two excerpts, and often only the hit sentence names the subject."""
    is_new = ~pl.lit(texts).str.contains(pl.lit(hits).str.strip_chars(".… "), literal=True)
    return pl.select(pl.when(is_new).then(texts + "\n" + hits).otherwise(texts)).to_series()


def add_clock(dates: pl.Series, available: dict[str, pl.Series]) -> pl.Series:
    """Join a Time column to a Date column that has no time of day."""
    for name, column in available.items():
        if name_key(name) in _CLOCK_NAMES:
            clocks = _filled(column, _PLACEHOLDERS)
            days = dates.str.strip_suffix("T00:00:00")
            apart = clocks.str.contains(CLOCK_ONLY) & ~days.str.contains(":")
            return (days + " " + clocks).zip_with(apart.fill_null(False), dates)
    return dates


def _clean(column: pl.Series) -> list[str]:
    texts: list[str] = column.to_list()
    # Few rows need anything done, so one search finds them and the other passes skip the rest.
    rows = column.str.contains(f"{_NOT_TEXT}|{MARKUP}|{_LOOSE_MARKS}|[\r\xa0]").arg_true()
    spaced = column.gather(rows).str.replace_many(["\xa0", "\r\n"], [" ", "\n"])
    plain = spaced.str.replace_all(_NOT_TEXT, "")
    for row, text, marked_up in zip(rows, plain, plain.str.contains(MARKUP), strict=True):
        texts[row] = unicodedata.normalize("NFC", plain_text(text) if marked_up else text).strip()
    return texts


def _posts(available: dict[str, pl.Series], columns: Columns, titles: pl.Series) -> pl.Series:
    """Which rows are posts. One export can hold both, with retweet counts for its articles too."""
    if columns.kind:
        return pl.Series([columns.kind == "post"] * len(titles), dtype=pl.Boolean)
    marks, _ = _first_filled(available, post_marks(available), len(titles))
    posts = marks.is_not_null() & titles.is_null()
    return posts | as_text(available["kind"]).eq_missing("post") if "kind" in available else posts
