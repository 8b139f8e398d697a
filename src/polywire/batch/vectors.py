"""Vectors for the rows of a table, and the rows nearest to a query."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np
import polars as pl

from polywire.batch.vector_cache import cached_vectors
from polywire.batch.workers import Workers
from polywire.errors import InputError
from polywire.inference.encoder import Encoder
from polywire.records import Article, Floats
from polywire.sources.cells import stack
from polywire.sources.columns import Columns
from polywire.sources.table import Inputs, Table, read_batches

Model = str | os.PathLike[str] | Encoder | None
# What checkpoints call their prompts for the two sides of a search.
_QUERY_PROMPT, _DOCUMENT_PROMPTS = "query", ("document", "passage", "corpus")
_READ = "\0read"


def embed(
    inputs: Inputs,
    *,
    columns: Columns | None = None,
    model: Model = None,
    prompt: str | None = None,
    cluster: str | None = None,
) -> Floats:
    """One unit vector for each input row, from its title and text; zeros if it cannot be used."""
    with Workers(cluster) as workers:
        tables = read_batches(inputs, columns, dated=False)
        return np.concatenate(list(vector_batches(tables, _encoder(model), prompt, workers)))


def vector_batches(
    tables: Iterable[Table], encoder: Encoder, prompt: str | None, workers: Workers
) -> Iterator[Floats]:
    """`embed` a batch at a time, for files of any size."""
    for table, found in workers.run_rows(partial(_encode, encoder, prompt), tables):
        vectors = np.zeros((table.frame.height, encoder.dimension), dtype=np.float32)
        vectors[table.rows] = found["vector"].to_numpy().reshape(-1, encoder.dimension)
        yield vectors


def _encode(encoder: Encoder, prompt: str | None, articles: Sequence[Article]) -> pl.DataFrame:
    vectors = encoder.encode([article.content for article in articles], prompt=prompt)
    return pl.Series("vector", vectors, pl.Array(pl.Float32, encoder.dimension)).to_frame()


def find_similar(
    inputs: Inputs,
    query: str,
    *,
    columns: Columns | None = None,
    model: Model = None,
    limit: int = 10,
) -> pl.DataFrame:
    """The rows nearest in meaning to `query`, best first, with their cosine as `score`."""
    tables = read_batches(inputs, columns, dated=False)
    return nearest_rows(tables, query, _encoder(model), limit)[0]


def nearest_rows(
    tables: Iterable[Table], query: str, encoder: Encoder, limit: int
) -> tuple[pl.DataFrame, list[str]]:
    """The rows, and the text that was read of each."""
    if not query.strip() or limit < 1:
        raise InputError("a search needs a query, and a limit of at least 1")
    prompts = encoder.prompts
    prompt = next((name for name in _DOCUMENT_PROMPTS if prompts.get(name)), None)
    wanted = encoder.encode([query], prompt=_QUERY_PROMPT if _QUERY_PROMPT in prompts else None)
    best: list[pl.DataFrame] = []
    for table in tables:
        texts = [article.content for article in table.articles]
        vectors = cached_vectors(encoder, texts, prompt=prompt)
        score = (vectors @ wanted[0]).astype(np.float64).round(4)
        scored = table.with_results(score=score, **{_READ: pl.Series(texts, dtype=pl.String)})
        rows = stack([*best, scored.drop_nulls("score")])
        best = [rows.sort("score", descending=True, maintain_order=True).head(limit)]
    return best[0].drop(_READ), best[0][_READ].to_list()


def _encoder(model: Model) -> Encoder:
    return model if isinstance(model, Encoder) else Encoder(model)
