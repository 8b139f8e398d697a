"""Parquet files, whole or a batch at a time."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from polywire.errors import InputError
from polywire.sources.chunks import BATCH_ROWS, Chunk, chunk_frames


@contextmanager
def scanning(path: Path) -> Iterator[pl.LazyFrame]:
    """The file, to be collected within the block. Failures become InputError."""
    try:
        yield pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise _damaged(path, str(error).partition("\n")[0]) from error


def read_parquet(path: Path, _expected: Collection[str]) -> Iterator[Chunk]:
    with scanning(path) as scan:
        rows, read = scan.select(pl.len()).collect().item(), 0
        frames = scan.collect_batches(chunk_size=BATCH_ROWS) if rows else [scan.collect()]
        for chunk in chunk_frames(str(path), frames):
            read += chunk.frame.height
            yield chunk
    # Where a page makes polars' decoder panic, the batches just end.
    if read != rows:
        raise _damaged(path, f"{read:,} of its {rows:,} rows could be read")


def _damaged(path: Path, cause: str) -> InputError:
    return InputError(f"{path} is damaged, cut off or not a Parquet file: {cause}")
