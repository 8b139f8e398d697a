"""`polywire stories` and `pairs`, and their evaluation."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from polywire.cli.display import count, deliver, print_scores
from polywire.cli.model_options import DeviceOption, ModelOption, PoolingOption, PrecisionOption
from polywire.cli.story_display import print_stories, write_report
from polywire.cli.table_options import FilesArgument, JsonOption, OutputOption, column_options
from polywire.progress import log

if TYPE_CHECKING:
    from polywire.sources.columns import Columns

commands = typer.Typer()
evaluations = typer.Typer()

BreadthOption = Annotated[
    float, typer.Option(min=-1, max=1, help="From -1 for narrow stories to 1 for broad ones.")
]
MethodOption = Annotated[
    Literal["hybrid", "embedding"],
    typer.Option(help="embedding is the published baseline: vectors and average linkage alone."),
]
FastOption = Annotated[
    bool | None, typer.Option("--fast/--exact", help="Merge tokens. [default: for LaBSE only]")
]
ArticlesArgument = Annotated[Path, typer.Argument(help="A file or folder of articles.")]
PairsArgument = Annotated[Path, typer.Argument(help="A table whose columns a and b hold ids.")]


@commands.command()
@column_options
def stories(
    files: FilesArgument,
    output: OutputOption = None,
    breadth: BreadthOption = 0.0,
    method: MethodOption = "hybrid",
    model: ModelOption = None,
    pooling: PoolingOption = None,
    fast: FastOption = None,
    precision: PrecisionOption = "auto",
    device: DeviceOption = "cpu",
    *,
    columns: "Columns",
) -> None:
    """Group articles into same-event stories, across languages. -o X.html writes a report."""
    from polywire.batch.stories import as_records, link_table, with_stories
    from polywire.sources.output import check_output
    from polywire.sources.table import read_table
    from polywire.stories.encoding import story_encoder

    if output:
        check_output(output, extra_suffixes=(".html",))
    table = read_table(files, columns)
    encoder = story_encoder(model, fast=fast, precision=precision, device=device, pooling=pooling)
    linking = link_table(table, encoder, breadth, method)
    copies = int((linking.duplicate_of >= 0).sum())
    found = len(set(linking.story.tolist()))
    log.info("%s (copies: %d) in stories: %d", count(len(table.articles), "article"), copies, found)
    if output is None:
        print_stories(as_records(table, linking))
    elif output.suffix.lower() == ".html":
        names = ", ".join(file.name for file in files[:3]) + ", …" * (len(files) > 3)
        write_report(as_records(table, linking), output, f"Stories in {names}")
    else:
        deliver(with_stories(table, linking), output)


@commands.command()
@column_options
def pairs(
    articles: ArticlesArgument,
    pairs: PairsArgument,
    output: OutputOption = None,
    breadth: BreadthOption = 0.0,
    model: ModelOption = None,
    pooling: PoolingOption = None,
    device: DeviceOption = "cpu",
    *,
    columns: "Columns",
) -> None:
    """Score whether each pair of articles reports one event."""
    from polywire.batch.pairs import score_pairs
    from polywire.sources.output import check_output
    from polywire.stories.encoding import story_encoder

    if output:
        check_output(output)
    encoder = story_encoder(model, device=device, pooling=pooling)
    deliver(score_pairs(articles, pairs, columns=columns, model=encoder, breadth=breadth), output)


@evaluations.command("stories")
@column_options
def evaluate_stories(
    files: FilesArgument,
    labels: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The column of true stories. [default: story]"),
    ] = None,
    breadth: BreadthOption = 0.0,
    method: MethodOption = "hybrid",
    model: ModelOption = None,
    pooling: PoolingOption = None,
    fast: FastOption = None,
    device: DeviceOption = "cpu",
    as_json: JsonOption = False,
    *,
    columns: "Columns",
) -> None:
    """B-cubed scores of stories. The output of `stories` is scored as it is."""
    from polywire.batch.stories import label_numbers, link_table
    from polywire.evaluation.stories import score_stories, story_columns
    from polywire.sources.table import read_table
    from polywire.stories.encoding import story_encoder

    table = read_table(files, columns)
    truth, given = story_columns(table, labels)
    if given:
        log.info("scoring the column %r against %r", given, truth)
        found = label_numbers(table, given)
    else:
        encoder = story_encoder(model, fast=fast, device=device, pooling=pooling)
        found = link_table(table, encoder, breadth, method).story
    print_scores(score_stories(table, found, truth), as_json)


@evaluations.command("pairs")
@column_options
def evaluate_pairs(
    articles: ArticlesArgument,
    pairs: PairsArgument,
    by: Annotated[
        str | None, typer.Option(metavar="NAME", help="Also score each value of this column.")
    ] = None,
    breadth: BreadthOption = 0.0,
    model: ModelOption = None,
    pooling: PoolingOption = None,
    device: DeviceOption = "cpu",
    as_json: JsonOption = False,
    *,
    columns: "Columns",
) -> None:
    """Score pairs against their `label` or `overall`; by the articles' `story`, if they have it."""
    from polywire.batch.pairs import score_table_pairs
    from polywire.evaluation.stories import same_story, score_judgements
    from polywire.sources.table import read_frame, read_table
    from polywire.stories.encoding import story_encoder

    table = read_table(articles, columns)
    frame = read_frame(pairs, required=("a", "b", *([by] if by else [])))
    if "story" in table.frame:
        log.info("a pair counts as the same if the column 'story' says so")
        judged = same_story(table, frame)
    else:
        encoder = story_encoder(model, device=device, pooling=pooling)
        judged = score_table_pairs(table, frame, encoder, breadth)
    print_scores(score_judgements(judged, by), as_json)
