"""`polywire embed` and `similar`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from polywire.cli.display import count, deliver, print_frame
from polywire.cli.model_options import DeviceOption, ModelOption, PoolingOption, PrecisionOption
from polywire.cli.table_options import FilesArgument, OutputOption, column_options
from polywire.errors import OutputError
from polywire.progress import log

if TYPE_CHECKING:
    from polywire.sources.columns import Columns

commands = typer.Typer()

FastOption = Annotated[
    bool, typer.Option("--fast", help="Merge similar tokens: twice as fast, a little less exact.")
]
TokensOption = Annotated[
    int | None,
    typer.Option(metavar="N", help="Read this many tokens a text. [default: the model's limit]"),
]


@commands.command()
@column_options
def embed(
    files: FilesArgument,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="X.npy", help="Write here.")
    ] = None,
    model: ModelOption = None,
    pooling: PoolingOption = None,
    prompt: Annotated[
        str | None, typer.Option(help="The name of one of the model's prompts, or a prefix.")
    ] = None,
    fast: FastOption = False,
    max_tokens: TokensOption = None,
    precision: PrecisionOption = "auto",
    device: DeviceOption = "cpu",
    *,
    columns: "Columns",
) -> None:
    """Write one unit float32 vector for each row."""
    import numpy as np

    from polywire.batch.vectors import embed
    from polywire.inference.encoder import Encoder
    from polywire.sources.output import atomic_path, check_writable

    if output:
        if output.suffix.lower() != ".npy":
            raise OutputError(f"vectors are written to a .npy file, not {output}")
        check_writable(output)
    encoder = Encoder(
        model, fast=fast, precision=precision, device=device, pooling=pooling, max_tokens=max_tokens
    )
    vectors = embed(files, columns=columns, model=encoder, prompt=prompt)
    described = f"{count(len(vectors), 'vector')} of {encoder.dimension} numbers"
    if output is None:
        print(np.array2string(vectors, precision=4, suppress_small=True, threshold=64))
        print(f"{described}; -o X.npy writes them")
        return
    with atomic_path(output) as draft, draft.open("wb") as file:
        np.save(file, vectors)
    log.info("wrote %s to %s", described, output)


@commands.command()
@column_options
def similar(
    file: Annotated[Path, typer.Argument(help="A file or folder of articles.")],
    query: Annotated[str, typer.Argument(help="Text in any language.")],
    output: OutputOption = None,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, help="How many rows.")] = 10,
    model: ModelOption = None,
    pooling: PoolingOption = None,
    fast: FastOption = False,
    max_tokens: TokensOption = None,
    precision: PrecisionOption = "auto",
    device: DeviceOption = "cpu",
    *,
    columns: "Columns",
) -> None:
    """Find the rows nearest in meaning to a query. Later queries reuse the vectors."""
    import polars as pl

    from polywire.batch.vectors import nearest_rows
    from polywire.inference.encoder import Encoder
    from polywire.sources.output import check_output
    from polywire.sources.table import read_table

    if output:
        check_output(output)
    table = read_table(file, columns)
    encoder = Encoder(
        model, fast=fast, precision=precision, device=device, pooling=pooling, max_tokens=max_tokens
    )
    nearest = nearest_rows(table, query, encoder, limit)
    if output:
        deliver(nearest, output)
        return
    texts = {article.id: article.content for article in table.articles}
    text = pl.Series("text", [texts[name] for name in nearest["id"]], pl.String)
    print_frame(nearest.select("score", "id", text), limit=None)
