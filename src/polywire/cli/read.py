"""`polywire read`."""

from typing import TYPE_CHECKING

import typer

from polywire.cli.display import print_frame
from polywire.cli.table_options import FilesArgument, OutputOption, column_options

if TYPE_CHECKING:
    from polywire.sources.columns import Columns

commands = typer.Typer()

_SHOWN = ("id", "lang", "published", "source", "title", "text", "error")


@commands.command()
@column_options
def read(files: FilesArgument, output: OutputOption = None, *, columns: "Columns") -> None:
    """Show how files are understood, or convert them to another format."""
    from polywire.batch.read import read_article_batches
    from polywire.sources.cells import stack
    from polywire.sources.output import write_batches

    frames = read_article_batches(files, columns)
    if output is not None:
        write_batches(frames, output)
        return
    heads, total = [], 0
    for frame in frames:
        total += frame.height
        heads.append(frame.head(100))
    print_frame(stack(heads[:100]), _SHOWN, total=total)
