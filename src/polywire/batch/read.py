"""Any input as polywire understands it."""

from dataclasses import replace

import polars as pl

from polywire.sources.cells import as_text
from polywire.sources.columns import Columns
from polywire.sources.table import Inputs, Table, read_table

_FIELDS = ("title", "text", "lang", "published", "source", "url")


def read_articles(inputs: Inputs, columns: Columns | None = None) -> pl.DataFrame:
    """The input's rows with `id`, `title`, `text`, `lang`, `published`, `source` and `url`."""
    return as_understood(read_table(inputs, columns))


def as_understood(table: Table) -> pl.DataFrame:
    results = {}
    for field in _FIELDS:
        dtype = pl.Datetime("us", "UTC") if field == "published" else pl.String()
        values = [getattr(article, field) or None for article in table.articles]
        results[field] = pl.Series(values, dtype=dtype)
    # A column that was understood just as it was written needs no second copy.
    unchanged = [
        field
        for field, values in results.items()
        if field in table.frame and _same(table.frame[field], table.spread(field, values))
    ]
    frame = replace(table, frame=table.frame.drop(unchanged)).with_results(**results)
    order = dict.fromkeys(["id", *_FIELDS, *frame.columns])
    return pl.DataFrame([frame[name] for name in order])


def _same(written: pl.Series, understood: pl.Series) -> bool:
    if written.dtype == pl.Datetime(time_zone=None):
        written = written.dt.replace_time_zone("UTC")
    return as_text(written).fill_null("").equals(as_text(understood).fill_null(""))
