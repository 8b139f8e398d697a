"""Any input as polywire understands it."""

from collections.abc import Iterator

import polars as pl

from polywire.sources.cells import as_text, stack
from polywire.sources.columns import Columns
from polywire.sources.table import Inputs, Table, read_batches

_TEXT_FIELDS = ("title", "text", "lang", "published", "source", "url")


def read_articles(inputs: Inputs, columns: Columns | None = None) -> pl.DataFrame:
    """The input's rows with `id`, `title`, `text`, `lang`, `published`, `source` and `url`."""
    return stack(list(read_article_batches(inputs, columns)))


def read_article_batches(inputs: Inputs, columns: Columns | None = None) -> Iterator[pl.DataFrame]:
    return map(_as_understood, read_batches(inputs, columns))


def _as_understood(table: Table) -> pl.DataFrame:
    results = {}
    for field in _TEXT_FIELDS:
        dtype = pl.Datetime("us", "UTC") if field == "published" else pl.String()
        values = pl.Series(
            [getattr(article, field) or None for article in table.articles], dtype=dtype
        )
        # A column that was understood just as it was written needs no second copy.
        if field in table.frame:
            written = as_text(table.frame[field]).gather(table.rows).fill_null("")
            if written.equals(as_text(values).fill_null("")) and dtype == pl.String:
                continue
        results[field] = values
    return table.with_results(**results)
