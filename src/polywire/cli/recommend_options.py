"""The options that the commands about recommendation share."""

from pathlib import Path
from typing import Annotated

import typer

from polywire.errors import InputError

NewsArgument = Annotated[
    Path,
    typer.Argument(metavar="NEWS", help="news.tsv, articles.parquet or any table of articles."),
]
BehaviorsArgument = Annotated[
    Path,
    typer.Argument(
        metavar="BEHAVIORS",
        help="behaviors.tsv, behaviors.parquet or a table of user, item and timestamp.",
    ),
]
RankerOption = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="default, text, late-fusion, most-popular, most-recent or a trained ranker's folder.",
    ),
]
EarlierOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Another log, whose earlier clicks count as well."),
]
TranslationOption = Annotated[
    list[str] | None,
    typer.Option(metavar="LANG=FILE", help="The same articles in another language. Repeatable."),
]
HeldOutOption = Annotated[
    float, typer.Option(metavar="SHARE", help="For a plain log: its last part, kept for testing.")
]
LiveHoursOption = Annotated[
    float,
    typer.Option(
        metavar="HOURS", help="For a plain log: how long an article stays live without a click."
    ),
]


def translations_of(given: list[str] | None) -> dict[str, Path]:
    files = {}
    for entry in given or []:
        language, _, path = entry.partition("=")
        if not path or language in files:
            raise InputError(f"--translation takes LANG=FILE, each language once, not {entry!r}")
        files[language] = Path(path)
    return files
