"""`polywire summarize`."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from polywire.cli.display import count, deliver, deliver_batches, print_brief, printable
from polywire.cli.model_options import EncoderOption
from polywire.cli.table_options import (
    ClusterOption,
    FilesArgument,
    OutputOption,
    column_options,
    keep_inputs,
)

if TYPE_CHECKING:
    import polars as pl

    from polywire.sources.columns import Columns

commands = typer.Typer()

_BRIEFS_SHOWN = 10


@commands.command()
@column_options
def summarize(
    files: FilesArgument,
    output: OutputOption = None,
    by: Annotated[
        Literal["article", "story"],
        typer.Option(help="By story: one cited brief a story, using a story column if present."),
    ] = "article",
    sentences: Annotated[int, typer.Option(metavar="N", help="The most in each summary.")] = 3,
    lang: Annotated[
        list[str] | None,
        typer.Option(metavar="CODE", help="By story: the languages you read, such as de,en."),
    ] = None,
    encoder: EncoderOption = None,
    cluster: ClusterOption = None,
    *,
    columns: "Columns",
) -> None:
    """Summarize each article, or each story, in the sources' own sentences."""
    from polywire.batch.summarize import summary_batches
    from polywire.batch.workers import Workers
    from polywire.sources.cells import stack
    from polywire.sources.output import check_output

    if output is not None:
        check_output(output)
        if by == "story":
            keep_inputs(output, files)
    with Workers(cluster) as workers:
        batches = summary_batches(files, by, sentences, lang, columns, encoder, workers)
        if output:
            deliver_batches(batches, output)
        elif (frame := stack(list(batches))).height:
            _print_first(frame, by, columns)
        else:
            deliver(frame, None)


def _print_first(frame: "pl.DataFrame", by: str, columns: "Columns") -> None:
    """As prose, since a table's cells would cut every summary short."""
    titles = columns.match(frame.columns)["title"]
    for row in frame.head(_BRIEFS_SHOWN).iter_rows(named=True):
        if by == "story":
            print(printable(f"{row['headline']} ({count(row['articles'], 'article')})"))
            print_brief(row["summary"], row["citations"].split("\n"), indent=2)
        else:
            title = next((row[name] for name in titles if row[name]), "")
            print(printable(f"{row['id']}: {title}"))
            print_brief(row["summary"] or f"error: {row['error']}", [], indent=2)
        print()
    if frame.height > _BRIEFS_SHOWN:
        print(f"and {frame.height - _BRIEFS_SHOWN:,} more; -o FILE writes them all")
