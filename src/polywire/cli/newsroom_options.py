"""The options that the newsroom's commands share."""

from pathlib import Path
from typing import Annotated

import typer

DatabaseOption = Annotated[
    Path | None,
    typer.Option(
        "--db",
        metavar="PATH",
        envvar="POLYWIRE_DB",
        help="The newsroom's file. [default: in your data folder]",
    ),
]
LimitOption = Annotated[int, typer.Option("--limit", "-n", metavar="N", help="How many to show.")]
LanguageOption = Annotated[
    list[str] | None,
    typer.Option("--lang", metavar="CODE", help="Only these languages, such as sw or de,fr."),
]
SourceOption = Annotated[
    list[str] | None, typer.Option("--source", metavar="NAME", help="Only this source. Repeatable.")
]
ToneOption = Annotated[
    list[str] | None,
    typer.Option("--tone", metavar="LABEL", help="Only this tone, such as negative. Repeatable."),
]
ClassifierOption = Annotated[
    str | None,
    typer.Option(
        "--classifier", metavar="NAME", help="From now on, the model for tone; default; or none."
    ),
]
VerifierOption = Annotated[
    str | None,
    typer.Option(
        "--verify",
        metavar="NAME",
        help="From now on, a model from `train pairs` judges the pairs in doubt; or none.",
    ),
]
SinceOption = Annotated[
    str | None, typer.Option(metavar="WHEN", help="From a date, or a period back such as 7d.")
]
UntilOption = Annotated[
    str | None, typer.Option(metavar="WHEN", help="Up to a date, or a period back such as 12h.")
]
PrivateOption = Annotated[
    bool,
    typer.Option("--allow-private", help="Allow addresses on this machine or a private network."),
]
DeadlineOption = Annotated[
    float, typer.Option(metavar="SECONDS", min=0, help="Stop fetching after this long.")
]
