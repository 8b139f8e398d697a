"""`polywire sentiment`."""

from typing import TYPE_CHECKING, Annotated

import typer

from polywire.cli.display import count, deliver_batches, printable
from polywire.cli.model_options import DeviceOption, PrecisionOption
from polywire.cli.table_options import ClusterOption, FilesArgument, OutputOption, column_options
from polywire.progress import log

if TYPE_CHECKING:
    from collections.abc import Iterator

    import polars as pl

    from polywire.sources.columns import Columns

commands = typer.Typer()

ClassifierModelOption = Annotated[
    str | None,
    typer.Option(
        "--model",
        metavar="NAME",
        help="A sequence classifier: a hub name or a folder. [default: the built-in model]",
    ),
]
_MOST_LABELS_SHOWN = 5


@commands.command()
@column_options
def sentiment(
    files: FilesArgument,
    output: OutputOption = None,
    about: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME,ALIAS...",
            help="Score the tone toward this subject, in the sentences that mention it.",
        ),
    ] = None,
    model: ClassifierModelOption = None,
    precision: PrecisionOption = "auto",
    device: DeviceOption = "cpu",
    cluster: ClusterOption = None,
    *,
    columns: "Columns",
) -> None:
    """Tell the tone of posts and articles in any language."""
    from collections import Counter

    from polywire.batch.sentiment import sentiment_batches
    from polywire.batch.workers import Workers
    from polywire.sentiment.model import ToneModel
    from polywire.sources.output import check_output
    from polywire.sources.tone_columns import probability_column

    if output:
        check_output(output)
    names = [name for given in about or [] for name in given.split(",")]
    tone_model = ToneModel(model, precision=precision, device=device)
    labels: Counter[str | None] = Counter()

    def batches(workers: Workers) -> "Iterator[pl.DataFrame]":
        for frame in sentiment_batches(files, tone_model, names, columns, workers):
            labels.update(frame["sentiment"])
            yield frame if output else _readable(frame, columns)

    few = tone_model.labels if len(tone_model.labels) <= _MOST_LABELS_SHOWN else ()
    shown = ("id", "sentiment", *map(probability_column, few), "text", "error")
    with Workers(cluster) as workers:
        deliver_batches(batches(workers), output, shown)
    tally = [f"{labels[label]:,} {label}" for label in tone_model.labels if labels[label]]
    if labels[None]:
        tally.append(f"{count(labels[None], 'row')} without {'a mention' if names else 'a text'}")
    log.info("%s", printable(", ".join(tally)))


def _readable(frame: "pl.DataFrame", columns: "Columns") -> "pl.DataFrame":
    """With `text` as what was scored: the evidence, or else the headline or the post."""
    import polars as pl

    from polywire.sources.cells import as_text

    if frame.schema.get("evidence") == pl.List(pl.String):
        return frame.drop_nulls("sentiment").with_columns(text=pl.col("evidence").list.join(" "))
    found = columns.match(frame.columns)
    texts = [as_text(frame[name]).replace("", None) for name in found["title"] + found["text"]]
    return frame.with_columns(text=pl.coalesce(texts)) if texts else frame
