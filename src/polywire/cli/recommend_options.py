"""What the commands about recommendation share: their options, and the table of scores."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from polywire.cli.display import print_frame
from polywire.errors import InputError
from polywire.progress import log

if TYPE_CHECKING:
    import polars as pl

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
JsonOption = Annotated[bool, typer.Option("--json", help="Print the scores as JSON.")]


def translations_of(given: list[str] | None) -> dict[str, Path]:
    files = {}
    for entry in given or []:
        language, _, path = entry.partition("=")
        if not path or language in files:
            raise InputError(f"--translation takes LANG=FILE, each language once, not {entry!r}")
        files[language] = Path(path)
    return files


def print_scores(scores: "pl.DataFrame", *, as_json: bool) -> None:
    import polars as pl

    if as_json:
        print(scores.write_json())
        return

    def cell(row: dict[str, float], name: str) -> str:
        if f"{name}_low" not in row:
            return f"{row[name]:.1f}"
        return f"{row[name]:.1f} ({row[f'{name}_low']:.1f}-{row[f'{name}_high']:.1f})"

    figures = [
        c.name for c in scores if c.dtype.is_float() and not c.name.endswith(("_low", "_high"))
    ]
    cells = [pl.Series(name, [cell(row, name) for row in scores.to_dicts()]) for name in figures]
    print_frame(scores.select("ranker", "language", *cells), limit=None)
    log.info(
        "in percent, with 95%% intervals, over %s impressions", f"{scores['impressions'][0]:,}"
    )
