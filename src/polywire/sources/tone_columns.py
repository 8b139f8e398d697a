"""Tone as the columns of a table."""

from collections.abc import Sequence

import polars as pl

from polywire.records import Tone
from polywire.sources.columns import FIELDS

_TAKEN = {*FIELDS, "kind", "key", "story", "duplicate_of", "sentiment", "evidence", "error", "self"}


def tone_columns(tones: Sequence[Tone | None], labels: Sequence[str]) -> dict[str, pl.Series]:
    """`sentiment`, and each label's probabilities. They are null where there is no tone."""
    columns = {"sentiment": pl.Series([tone and tone.label for tone in tones], dtype=pl.String)}
    for label in labels:
        values = [tone and tone.probabilities[label] for tone in tones]
        columns[probability_column(label)] = pl.Series(values, dtype=pl.Float64)
    return columns


def probability_column(label: str) -> str:
    """The label itself, unless it would hide a column: a language classifier has the label id."""
    return f"label_{label}" if label in _TAKEN else label
