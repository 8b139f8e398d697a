"""Stories from files, frames and lists."""

import os
from functools import partial
from typing import Literal, TypeAlias

import polars as pl

from polywire.batch.archive import Link, link_archive, story_batches
from polywire.batch.vector_cache import CachingEncoder
from polywire.batch.workers import Workers
from polywire.errors import InputError
from polywire.inference.encoder import Encoder
from polywire.records import Story
from polywire.sources.cells import stack
from polywire.sources.columns import Columns
from polywire.sources.table import Inputs, Table, read_batches
from polywire.stories.assembling import assemble
from polywire.stories.baseline import link_by_embedding
from polywire.stories.linking import Linking, link_stories, shift_for
from polywire.stories.saved_score import open_encoder
from polywire.stories.verifier import Verifier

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
    cluster: str | None = None,
) -> pl.DataFrame:
    """The input with `story` (1 is the biggest), `lang` and `duplicate_of`.

    `breadth` runs from -1 for narrow stories to 1 for broad ones. The `embedding` method is the
    published baseline, which encodes every article and uses nothing else. `verify` is a model
    from `polywire train pairs`, which is asked about the pairs in doubt.
    """
    link = linker(model, breadth, method, verify)
    with Workers(cluster) as workers:
        return stack(list(story_batches(read_batches(inputs, columns), link, workers)))


def link_table(
    table: Table,
    model: Model = None,
    breadth: float = 0.0,
    method: Method = "hybrid",
    verify: Verify = None,
    cluster: str | None = None,
) -> Linking:
    with Workers(cluster) as workers:
        return link_archive(table.articles, linker(model, breadth, method, verify), workers)


def linker(
    model: Model, breadth: float = 0.0, method: Method = "hybrid", verify: Verify = None
) -> Link:
    shift_for(breadth)
    if method not in ("hybrid", "embedding"):
        raise InputError(f"the method is hybrid or embedding, not {method!r}")
    encoder = encoder_for(model)
    if method == "embedding":
        if verify is not None:
            raise InputError("the embedding method uses nothing else, so it takes no verifier")
        return partial(link_by_embedding, encoder=encoder, breadth=breadth)
    verifier = verifier_for(verify)
    return partial(link_stories, encoder=encoder, breadth=breadth, verifier=verifier)


def encoder_for(model: Model) -> Encoder:
    """With the vector cache, so that a job that is run again or resumed encodes nothing twice."""
    if isinstance(model, CachingEncoder):
        return model
    return CachingEncoder(model if isinstance(model, Encoder) else open_encoder(model))


def verifier_for(verify: Verify) -> Verifier | None:
    return verify if verify is None or isinstance(verify, Verifier) else Verifier(verify)


def as_records(table: Table, linking: Linking) -> list[Story]:
    return assemble(table.articles, linking.story + 1, linking.duplicate_of, linking.match)
