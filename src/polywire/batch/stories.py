"""Stories from files, frames and lists."""

import os
from typing import Literal, TypeAlias

import polars as pl

from polywire.errors import InputError
from polywire.inference.encoder import Encoder
from polywire.records import Indices, Story
from polywire.sources.cells import as_text
from polywire.sources.columns import Columns
from polywire.sources.table import Inputs, Table, read_table
from polywire.stories.assembling import assemble
from polywire.stories.baseline import link_by_embedding
from polywire.stories.linking import Linking, link_stories
from polywire.stories.saved_score import open_encoder
from polywire.stories.verifier import Verifier
from polywire.text.matrices import numbered

Model: TypeAlias = str | os.PathLike[str] | Encoder | None
Verify: TypeAlias = str | os.PathLike[str] | Verifier | None
Method = Literal["hybrid", "embedding"]


def find_stories(
    inputs: Inputs,
    *,
    columns: Columns | None = None,
    model: Model = None,
    breadth: float = 0.0,
    method: Method = "hybrid",
    verify: Verify = None,
) -> pl.DataFrame:
    """The input with `story` (1 is the biggest), `lang` and `duplicate_of`.

    `breadth` runs from -1 for narrow stories to 1 for broad ones. The `embedding` method is the
    published baseline, which encodes every article and uses nothing else. `verify` is a model
    from `polywire train pairs`, which is asked about the pairs in doubt.
    """
    table = read_table(inputs, columns)
    return with_stories(table, link_table(table, model, breadth, method, verify))


def link_table(
    table: Table,
    model: Model = None,
    breadth: float = 0.0,
    method: Method = "hybrid",
    verify: Verify = None,
) -> Linking:
    if method not in ("hybrid", "embedding"):
        raise InputError(f"the method is hybrid or embedding, not {method!r}")
    if method == "embedding":
        if verify is not None:
            raise InputError("the embedding method uses nothing else, so it takes no verifier")
        return link_by_embedding(table.articles, encoder_for(model), breadth=breadth)
    verifier = verifier_for(verify)
    return link_stories(table.articles, encoder_for(model), breadth=breadth, verifier=verifier)


def encoder_for(model: Model) -> Encoder:
    return model if isinstance(model, Encoder) else open_encoder(model)


def verifier_for(verify: Verify) -> Verifier | None:
    return verify if verify is None or isinstance(verify, Verifier) else Verifier(verify)


def with_stories(table: Table, linking: Linking) -> pl.DataFrame:
    originals = [table.articles[row].id if row >= 0 else None for row in linking.duplicate_of]
    return table.with_results(
        story=pl.Series(linking.story + 1, dtype=pl.Int64),
        lang=pl.Series([article.lang for article in table.articles], dtype=pl.String),
        duplicate_of=pl.Series(originals, dtype=pl.String),
    )


def as_records(table: Table, linking: Linking) -> list[Story]:
    return assemble(table.articles, linking.story + 1, linking.duplicate_of, linking.match)


def gather_stories(table: Table, model: Model = None, breadth: float = 0.0) -> list[Story]:
    """The stories that the table's `story` column names or, if it has none, that are found in it.

    In the first case no model is loaded, and `story_labels` gives each id's own label.
    """
    if "story" in table.frame:
        return assemble(table.articles, label_numbers(table, "story") + 1)
    return as_records(table, link_table(table, model, breadth))


def story_labels(table: Table) -> dict[int, object]:
    """For a table with a `story` column: its value for each id that `gather_stories` gives."""
    numbers = (label_numbers(table, "story") + 1).tolist()
    return dict(zip(numbers, table.frame["story"].gather(table.rows), strict=True))


def label_numbers(table: Table, column: str) -> Indices:
    """A number for each article's value in `column`. An article with none stands alone."""
    labels = as_text(table.frame[column]).gather(table.rows).str.strip_chars()
    return numbered(label or row for row, label in enumerate(labels))
