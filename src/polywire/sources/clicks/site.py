"""A site's own log: any table with a user, an item and a time for each click."""

import os
from bisect import bisect_right
from dataclasses import replace

import polars as pl

from polywire.errors import InputError
from polywire.progress import log
from polywire.recommend.activity import Activity
from polywire.sources.cells import as_text, stack
from polywire.sources.chunks import Chunk
from polywire.sources.clicks.log import SiteLog, number_articles, number_readers, read_times
from polywire.sources.columns import DateOrder, find_name, listed, name_key
from polywire.sources.fields import CLOCK_ONLY, add_clock
from polywire.sources.inputs import Inputs, find_sources

# Best first.
_USUAL = {
    "user": "user user_id reader reader_id visitor visitor_id client_id uid",
    "item": "item item_id article article_id news_id nid content_id",
    "timestamp": "timestamp time datetime date clicked_at click_time event_time created_at ts",
}
_KEYS = {field: [name_key(name) for name in names.split()] for field, names in _USUAL.items()}
ITEM_KEYS = _KEYS["item"]


def read_clicks(inputs: Inputs, date_order: DateOrder | None = None) -> SiteLog:
    name = str(inputs) if isinstance(inputs, str | os.PathLike) else "the click log"
    expected = {key for keys in _KEYS.values() for key in keys}
    chunks = [_clicks(chunk) for source in find_sources(inputs) for chunk in source.read(expected)]
    frame = stack([chunk.frame for chunk in chunks]).with_row_index("row")
    starts = [0, *pl.Series([chunk.frame.height for chunk in chunks]).cum_sum()]

    def locate(row: int) -> str:
        number = bisect_right(starts, frame["row"][row]) - 1
        return chunks[number].locate(frame["row"][row] - starts[number])

    whole = (frame["user"] != "") & (frame["item"] != "")
    if not whole.any():
        raise InputError(f"{name} has no clicks")
    if not whole.all():
        first, skipped = locate((~whole).arg_true()[0]), (~whole).sum()
        log.warning("%s: no user or no item; passed over %s such rows", first, f"{skipped:,}")
    frame = frame.filter(whole)
    ids, (articles,) = number_articles(frame["item"])
    times = read_times(frame["timestamp"], locate, date_order)
    activity = Activity.of_clicks(number_readers(frame["user"]), articles, times)
    return SiteLog(name, ids, activity, frame["user"])


def _clicks(chunk: Chunk) -> Chunk:
    """Only the three columns that matter, since a log is held whole."""
    chunk.check_rows()
    found = {}
    for field, keys in _KEYS.items():
        if not (name := find_name(chunk.frame.columns, *keys)):
            raise InputError(
                f"{chunk.name} is neither MIND's behaviors.tsv (tabs, no header), nor EB-NeRD's "
                "behaviors.parquet, nor a table of user, item and timestamp: "
                f"it has no {field!r} among " + listed(chunk.frame.columns)
            )
        found[field] = chunk.frame[name]
    if (day := find_name(chunk.frame.columns, "date")) and _holds_clocks(found["timestamp"]):
        found["timestamp"] = add_clock(as_text(chunk.frame[day]), {"time": found["timestamp"]})
    ids = {
        field: as_text(found[field]).fill_null("").str.strip_chars() for field in ("user", "item")
    }
    return replace(chunk, frame=pl.DataFrame(found | ids))


def _holds_clocks(column: pl.Series) -> bool:
    return bool(as_text(column.drop_nulls().head(1)).str.contains(CLOCK_ONLY).any())
