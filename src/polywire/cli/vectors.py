"""`polywire embed` and `similar`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from polywire.cli.display import count, deliver, print_frame
from polywire.cli.model_options import encoder_options
from polywire.cli.option_groups import Keywords
from polywire.cli.table_options import (
    ClusterOption,
    FilesArgument,
    OutputOption,
    column_options,
    keep_inputs,
)
from polywire.errors import OutputError
from polywire.progress import log

if TYPE_CHECKING:
    from polywire.sources.columns import Columns

commands = typer.Typer()


@commands.command()
@column_options
@encoder_options
def embed(
    files: FilesArgument,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="X.npy", help="Write here.")
    ] = None,
    prompt: Annotated[
        str | None, typer.Option(help="The name of one of the model's prompts, or a prefix.")
    ] = None,
    cluster: ClusterOption = None,
    *,
    encoding: Keywords,
    columns: "Columns",
) -> None:
    """Write one unit float32 vector for each row."""
    import numpy as np

    from polywire.batch.vectors import vector_batches
    from polywire.batch.workers import Workers
    from polywire.inference.encoder import Encoder
    from polywire.sources.output import check_writable
    from polywire.sources.table import read_batches
    from polywire.sources.vector_output import write_vectors

    if output:
        if output.suffix.lower() != ".npy":
            raise OutputError(f"vectors are written to a .npy file, not {output}")
        check_writable(output)
    encoder = Encoder(**encoding)
    with Workers(cluster) as workers:
        batches = vector_batches(
            read_batches(files, columns, dated=False), encoder, prompt, workers
        )
        if output:
            total = write_vectors(batches, encoder.dimension, output)
        else:
            first = next(batches)
            total = len(first) + sum(map(len, batches))
            print(np.array2string(first, precision=4, suppress_small=True, threshold=64))
    described = f"{count(total, 'vector')} of {encoder.dimension} numbers"
    if output:
        log.info("wrote %s to %s", described, output)
    else:
        print(f"{described}; -o X.npy writes them")


@commands.command()
@column_options
@encoder_options
def similar(
    file: Annotated[Path, typer.Argument(help="A file or folder of articles.")],
    query: Annotated[str, typer.Argument(help="Text in any language.")],
    output: OutputOption = None,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, help="How many rows.")] = 10,
    *,
    encoding: Keywords,
    columns: "Columns",
) -> None:
    """Find the rows nearest in meaning to a query. Later queries reuse the vectors."""
    import polars as pl

    from polywire.batch.vectors import nearest_rows
    from polywire.inference.encoder import Encoder
    from polywire.sources.output import check_output
    from polywire.sources.table import read_batches

    if output:
        check_output(output)
        keep_inputs(output, [file])
    encoder = Encoder(**encoding)
    nearest, texts = nearest_rows(read_batches(file, columns, dated=False), query, encoder, limit)
    if output:
        deliver(nearest, output)
        return
    print_frame(nearest.select("score", "id", pl.Series("text", texts, pl.String)), limit=None)
