"""`polywire clean`."""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from polywire.cli.display import deliver_batches, print_frame
from polywire.cli.table_options import (
    ClusterOption,
    FilesArgument,
    OutputOption,
    column_options,
    is_input,
)
from polywire.errors import OutputError

if TYPE_CHECKING:
    import polars as pl

    from polywire.sources.columns import Columns

commands = typer.Typer()

SidesOption = Annotated[
    str | None,
    typer.Option(
        metavar="A,B", help="The two columns of parallel text: en,lug or left=en,right=lug."
    ),
]
AlignedOption = Annotated[
    bool,
    typer.Option("--aligned", help="The files are text whose lines translate the first file's."),
]


def split_sides(sides: str | None) -> list[str]:
    return [side.strip() for side in sides.split(",")] if sides else []


@commands.command()
@column_options
def clean(
    files: FilesArgument,
    output: OutputOption = None,
    dropped: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the other rows here, with reasons.")
    ] = None,
    lang: Annotated[
        str | None,
        typer.Option(metavar="CODE", help="The language that every text should be in."),
    ] = None,
    sides: SidesOption = None,
    aligned: AlignedOption = False,
    min_length: Annotated[int, typer.Option(min=0, help="Drop texts of fewer characters.")] = 20,
    skip: Annotated[
        list[str] | None,
        typer.Option(metavar="STEP", help="Leave out script, language or near. Repeatable."),
    ] = None,
    cluster: ClusterOption = None,
    *,
    columns: "Columns",
) -> None:
    """Drop duplicates, short texts and wrong languages from a corpus or parallel text."""
    import polars as pl

    from polywire.batch.clean import Cleaner, read_rows
    from polywire.batch.workers import Workers
    from polywire.corpus.inspection import Rules
    from polywire.sources.output import STANDARD_OUTPUT, check_output
    from polywire.sources.parallel import aligned_sources

    for path in filter(None, (output, dropped)):
        check_output(path)
    if output and dropped and output.resolve() == dropped.resolve():
        raise OutputError("-o and --dropped must name different files")
    if dropped and dropped != STANDARD_OUTPUT and is_input(dropped, files):
        raise OutputError(f"--dropped would replace the input {dropped} with its dropped rows")
    cleaner = Cleaner(Rules(min_length, skip or ()))
    inputs = aligned_sources(files) if aligned else files
    batches = read_rows(inputs, columns, lang, split_sides(sides))

    # One table is written at a time, so the dropped rows wait on disk.
    with tempfile.TemporaryDirectory(prefix="polywire-") as scratch, Workers(cluster) as workers:
        waiting: list[Path] = []

        def kept_rows() -> Iterator["pl.DataFrame"]:
            for kept, rest in cleaner.clean(batches, workers):
                if dropped:
                    waiting.append(Path(scratch, str(len(waiting))))
                    rest.write_ipc(waiting[-1], compression="lz4")
                yield kept

        if output:
            deliver_batches(kept_rows(), output)
        else:
            for _ in kept_rows():
                pass
        if dropped:
            deliver_batches((pl.read_ipc(part.read_bytes()) for part in waiting), dropped)
    with redirect_stdout(sys.stderr if STANDARD_OUTPUT in (output, dropped) else sys.stdout):
        print_frame(cleaner.report(), limit=None)
