"""Picking each field of an article out of a frame's columns, as clean text."""

import unicodedata
from dataclasses import dataclass

import polars as pl

from polywire.records import Kind
from polywire.sources.cells import as_text
from polywire.sources.columns import Columns, name_key, post_marks
from polywire.sources.markup import MARKUP, plain_text

# Terminal colour codes, control characters that are not white space, and stray byte-order marks.
_NOT_TEXT = r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\ufeff]"
_CLOCK_ONLY = r"(?i)^\d\d?:\d\d(:\d\d)? ?([ap]m)?$"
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
    named: set[str]
    """The fields whose column the caller named, and the frame has."""
    has_text: bool


def extract_fields(frame: pl.DataFrame, columns: Columns) -> Fields:
    available = _flatten(frame)
    matched = columns.match(available)
    values, used = {}, {}
    for field, names in matched.items():
        candidates = [available[name] for name in names]
        empty = [""] if field == "id" else _PLACEHOLDERS
        merged, used[field] = _first_filled(candidates, frame.height, empty)
        if field == "published":
            merged = _add_clock(merged, candidates)
        elif field == "title":
            merged = merged.str.replace_all(r"\s{2,}|[\t\r\n]", " ")
        merged = merged.fill_null("")
        values[field] = _clean(merged) if field in ("title", "text") else merged.to_list()
    keys = set(map(name_key, available))
    return Fields(
        values,
        _kinds(available, columns, frame.height),
        used,
        named={field for field, name in columns.named.items() if name_key(name) in keys},
        has_text=bool(matched["title"] or matched["text"]),
    )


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
    candidates: list[pl.Series], height: int, empty: list[str]
) -> tuple[pl.Series, list[str]]:
    merged = pl.Series(dtype=pl.String).clear(height)
    used = []
    for column in candidates:
        if not (missing := merged.null_count()):
            break
        merged = merged.zip_with(merged.is_not_null(), _filled(column, empty))
        if merged.null_count() < missing:
            used.append(column.name)
    return merged, used


def _filled(column: pl.Series, empty: list[str]) -> pl.Series:
    """The column as trimmed text, null where it says nothing. A list is a text's paragraphs."""
    if column.dtype == pl.List(pl.String):
        column = column.list.join("\n")
    texts = as_text(column).str.strip_chars()
    return texts.set(texts.is_in(empty).fill_null(False), None)


def _add_clock(dates: pl.Series, candidates: list[pl.Series]) -> pl.Series:
    """Join a Time column to a Date column that has no time of day."""
    for column in candidates:
        if name_key(column.name) == "time":
            clocks = _filled(column, _PLACEHOLDERS)
            days = dates.str.strip_suffix("T00:00:00")
            apart = clocks.str.contains(_CLOCK_ONLY) & ~days.str.contains(":")
            return (days + " " + clocks).zip_with(apart.fill_null(False), dates)
    return dates


def _clean(column: pl.Series) -> list[str]:
    if column.str.contains(_NOT_TEXT).any():
        column = column.str.replace_all(_NOT_TEXT, "").str.strip_chars()
    texts: list[str] = column.str.replace_many(["\xa0", "\r\n"], [" ", "\n"]).to_list()
    for row in column.str.contains(MARKUP).arg_true():
        texts[row] = plain_text(texts[row]).strip()
    # Accents typed as separate marks, as on macOS, would make equal words differ.
    for row in column.str.contains(r"[\u0300-\u036f\u3099\u309a\u1160-\u11ff]").arg_true():
        texts[row] = unicodedata.normalize("NFC", texts[row])
    return texts


def _kinds(available: dict[str, pl.Series], columns: Columns, height: int) -> list[Kind]:
    if columns.kind:
        return [columns.kind] * height
    marks = [available[name] for name in post_marks(available)]
    posts = _first_filled(marks, height, _PLACEHOLDERS)[0].is_not_null()
    if "kind" in available:
        posts |= as_text(available["kind"]).eq_missing("post")
    return ["post" if post else "article" for post in posts.to_list()]
