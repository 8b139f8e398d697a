"""The arguments that every file command shares: its inputs, its output and its columns."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from polywire.cli.option_groups import with_options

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
    """Give a command the column options, which reach it as one `columns: Columns` argument."""

    def gather(chosen: dict[str, Any]) -> object:
        from polywire.sources.columns import Columns

        return Columns(**chosen)

    options = {field: (option, None) for field, option in _COLUMN_OPTIONS.items()}
    return with_options(command, "columns", options, gather)
