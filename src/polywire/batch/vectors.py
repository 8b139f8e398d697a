"""Vectors for the rows of a table, and the rows nearest to a query."""

import os

import numpy as np
import polars as pl

from polywire.batch.vector_cache import cached_vectors
from polywire.errors import InputError
from polywire.inference.encoder import Encoder
from polywire.records import Floats
from polywire.sources.columns import Columns
from polywire.sources.table import Inputs, Table, read_batches, read_table

Model = str | os.PathLike[str] | Encoder | None
# What checkpoints call their prompts for the two sides of a search.
_QUERY_PROMPT, _DOCUMENT_PROMPTS = "query", ("document", "passage", "corpus")


def embed(
    inputs: Inputs,
    *,
    columns: Columns | None = None,
    model: Model = None,
    prompt: str | None = None,
) -> Floats:
    """One unit vector for each input row, from its title and text; zeros if it cannot be used."""
    encoder, parts = _encoder(model), []
    for table in read_batches(inputs, columns):
        vectors = np.zeros((table.frame.height, encoder.dimension), dtype=np.float32)
        texts = [article.content for article in table.articles]
        vectors[table.rows] = encoder.encode(texts, prompt=prompt)
        parts.append(vectors)
    return np.concatenate(parts)


def find_similar(
    inputs: Inputs,
    query: str,
    *,
    columns: Columns | None = None,
    model: Model = None,
    limit: int = 10,
) -> pl.DataFrame:
    """The rows nearest in meaning to `query`, best first, with their cosine as `score`."""
    return nearest_rows(read_table(inputs, columns), query, _encoder(model), limit)


def nearest_rows(table: Table, query: str, encoder: Encoder, limit: int) -> pl.DataFrame:
    if not query.strip() or limit < 1:
        raise InputError("a search needs a query, and a limit of at least 1")
    prompts = encoder.prompts
    texts = [article.content for article in table.articles]
    prompt = next((name for name in _DOCUMENT_PROMPTS if prompts.get(name)), None)
    vectors = cached_vectors(encoder, texts, prompt=prompt)
    wanted = encoder.encode([query], prompt=_QUERY_PROMPT if _QUERY_PROMPT in prompts else None)
    scored = table.with_results(score=(vectors @ wanted[0]).astype(np.float64).round(4))
    return (
        scored.drop_nulls("score").sort("score", descending=True, maintain_order=True).head(limit)
    )


def _encoder(model: Model) -> Encoder:
    return model if isinstance(model, Encoder) else Encoder(model)
