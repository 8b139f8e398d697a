"""A site's own log: any table with a user, an item and a time for each click."""

import os
from bisect import bisect_right

import polars as pl

from polywire.errors import InputError
from polywire.progress import log
from polywire.recommend.activity import Activity
from polywire.sources.cells import as_text, stack
from polywire.sources.chunks import Chunk
from polywire.sources.clicks.log import SiteLog, number_articles, number_readers, read_times
from polywire.sources.columns import DateOrder, name_key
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
    chunks = [chunk for source in find_sources(inputs) for chunk in source.read(expected)]
    frame = stack([_clicks(chunk) for chunk in chunks]).with_row_index("row")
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


def _clicks(chunk: Chunk) -> pl.DataFrame:
    for row, problem in chunk.problems.items():
        raise InputError(f"{chunk.locate(row)}: {problem}")
    by_key = {name_key(column.name): column for column in chunk.frame}
    found = {}
    for field, keys in _KEYS.items():
        key = next((key for key in keys if key in by_key), None)
        if key is None:
            listed = ", ".join(repr(name[:30]) for name in chunk.frame.columns[:8])
            raise InputError(
                f"{chunk.name} is neither MIND's behaviors.tsv, nor EB-NeRD's behaviors.parquet, "
                f"nor a table of user, item and timestamp: it has no {field!r} among {listed}"
            )
        found[field] = by_key[key]
    ids = {
        field: as_text(found[field]).fill_null("").str.strip_chars() for field in ("user", "item")
    }
    return pl.DataFrame(found | ids)
