"""`polywire read`."""

from typing import TYPE_CHECKING

import typer

from polywire.cli.display import deliver_batches
from polywire.cli.table_options import FilesArgument, OutputOption, column_options

if TYPE_CHECKING:
    from polywire.sources.columns import Columns

commands = typer.Typer()

_SHOWN = ("id", "lang", "published", "source", "title", "text", "error")


@commands.command()
@column_options
def read(files: FilesArgument, output: OutputOption = None, *, columns: "Columns") -> None:
    """Show how files are understood, or convert them to another format."""
    from polywire.batch.read import as_understood
    from polywire.sources.table import read_batches

    deliver_batches(map(as_understood, read_batches(files, columns)), output, _SHOWN)
