"""The arguments that every file command shares: its inputs, its output and its columns."""

import functools
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from polywire.cli.option_groups import with_options
from polywire.errors import OutputError

FilesArgument = Annotated[
    list[Path],
    typer.Argument(metavar="FILE", help="Files or folders, or - for JSON Lines on standard input."),
]
OutputOption = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        metavar="FILE",
        help="Write here, in the format that the extension names; - for JSON Lines.",
    ),
]
ClusterOption = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the scores as JSON.")]


def _column(flag: str, holds: str) -> Any:
    option = typer.Option(f"--{flag}-column", metavar="NAME", help=f"The column of {holds}.")
    return Annotated[str | None, option]


_COLUMN_OPTIONS = {
    "id": _column("id", "ids"),
    "title": _column("title", "headlines"),
    "text": _column("text", "bodies or posts"),
    "lang": _column("lang", "languages"),
    "published": _column("date", "publication times"),
    "source": _column("source", "publishers or authors"),
    "url": _column("url", "links"),
    "date_order": Annotated[
        Literal["dmy", "mdy"] | None,
        typer.Option("--date-order", help="How to read 03/04/2024, if no other date settles it."),
    ],
    "kind": Annotated[
        Literal["article", "post"] | None,
        typer.Option("--kind", help="What the rows are, if their columns do not say."),
    ],
}


def column_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the column options, which reach it as one `columns: Columns` argument.

    The command is not run if its `output` would replace a workbook of several sheets in `files`.
    """

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        output = arguments.get("output")
        if output and is_input(output, arguments.get("files") or ()):
            _check_one_sheet(output)
        command(**arguments)

    def gather(chosen: dict[str, Any]) -> object:
        from polywire.sources.columns import Columns

        return Columns(**chosen)

    options = {field: (option, None) for field, option in _COLUMN_OPTIONS.items()}
    return with_options(run, "columns", options, gather)


def is_input(output: Path, files: Iterable[Path]) -> bool:
    exists = os.path.exists  # Unlike Path.exists, it never raises.
    return exists(output) and any(exists(file) and file.samefile(output) for file in files)


def keep_inputs(output: Path, files: Iterable[Path]) -> None:
    """For a result that does not hold all the rows of `files`."""
    if is_input(output, files):
        raise OutputError(f"the result would replace its own input, {output}")


def _check_one_sheet(path: Path) -> None:
    if path.suffix.lower() != ".xlsx":
        return
    from polywire.sources.workbooks import count_sheets

    if (sheets := count_sheets(path)) > 1:
        raise OutputError(
            f"the result would replace its own input, and {path} has {sheets} sheets: "
            "write to another file"
        )
