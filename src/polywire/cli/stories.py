"""`polywire stories` and `pairs`, and their evaluation."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from polywire.cli.display import count, deliver, deliver_batches, print_scores
from polywire.cli.model_options import story_encoder_options
from polywire.cli.option_groups import Keywords
from polywire.cli.story_display import print_stories, write_report
from polywire.cli.table_options import (
    ClusterOption,
    FilesArgument,
    JsonOption,
    OutputOption,
    column_options,
    keep_inputs,
)
from polywire.errors import InputError, OutputError
from polywire.progress import log

if TYPE_CHECKING:
    from polywire.sources.columns import Columns
    from polywire.stories.verifier import Verifier

commands = typer.Typer()
evaluations = typer.Typer()

BreadthOption = Annotated[
    float, typer.Option(min=-1, max=1, help="From -1 for narrow stories to 1 for broad ones.")
]
MethodOption = Annotated[
    Literal["hybrid", "embedding"],
    typer.Option(help="embedding is the published baseline: vectors and average linkage alone."),
]
VerifyOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="A model from `train pairs`, to judge the pairs in doubt."),
]
CallsOption = Annotated[
    float, typer.Option(metavar="N", help="The most calls of that model, for each article.")
]
LabelsOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="The column of true stories. [default: story]")
]
ArticlesArgument = Annotated[Path, typer.Argument(help="A file or folder of articles.")]
PairsArgument = Annotated[Path, typer.Argument(help="A table whose columns a and b hold ids.")]


@commands.command()
@column_options
@story_encoder_options
def stories(
    files: FilesArgument,
    output: OutputOption = None,
    breadth: BreadthOption = 0.0,
    method: MethodOption = "hybrid",
    verify: VerifyOption = None,
    verify_calls: CallsOption = 2.0,
    cluster: ClusterOption = None,
    *,
    encoding: Keywords,
    columns: "Columns",
) -> None:
    """Group articles into same-event stories, across languages. -o X.html writes a report."""
    from polywire.batch.archive import story_batches
    from polywire.batch.stories import as_records, link_table, linker
    from polywire.batch.workers import Workers
    from polywire.sources.inputs import find_sources
    from polywire.sources.output import check_output
    from polywire.sources.table import read_batches, read_table
    from polywire.stories.saved_score import open_encoder

    if output:
        check_output(output, extra_suffixes=(".html",))
    find_sources(files)  # A mistyped name should not wait for a download.
    encoder = open_encoder(**encoding)
    with _verifying(verify, verify_calls, encoding["device"]) as verifier:
        if output and output.suffix.lower() != ".html":
            link = linker(encoder, breadth, method, verifier)
            with Workers(cluster) as workers:
                deliver_batches(story_batches(read_batches(files, columns), link, workers), output)
            return
        table = read_table(files, columns)
        found = as_records(table, link_table(table, encoder, breadth, method, verifier, cluster))
    if output is None:
        print_stories(found)
    else:
        names = ", ".join(file.name for file in files[:3]) + ", …" * (len(files) > 3)
        write_report(found, output, f"Stories in {names}")


@commands.command()
@column_options
@story_encoder_options
def pairs(
    articles: ArticlesArgument,
    pairs: PairsArgument,
    output: OutputOption = None,
    breadth: BreadthOption = 0.0,
    verify: VerifyOption = None,
    verify_calls: CallsOption = 2.0,
    *,
    encoding: Keywords,
    columns: "Columns",
) -> None:
    """Score whether each pair of articles reports one event."""
    from polywire.batch.pairs import score_pairs
    from polywire.sources.output import check_output
    from polywire.stories.saved_score import open_encoder

    if output:
        check_output(output)
        keep_inputs(output, [articles])
    encoder = open_encoder(**encoding)
    with _verifying(verify, verify_calls, encoding["device"]) as verifier:
        scored = score_pairs(
            articles, pairs, columns=columns, model=encoder, breadth=breadth, verify=verifier
        )
    deliver(scored, output)


@evaluations.command("stories")
@column_options
@story_encoder_options
def evaluate_stories(
    files: FilesArgument,
    labels: LabelsOption = None,
    breadth: BreadthOption = 0.0,
    method: MethodOption = "hybrid",
    verify: VerifyOption = None,
    verify_calls: CallsOption = 2.0,
    as_json: JsonOption = False,
    *,
    encoding: Keywords,
    columns: "Columns",
) -> None:
    """B-cubed scores of stories. The output of `stories` is scored as it is."""
    from polywire.batch.given_stories import label_numbers
    from polywire.batch.stories import link_table
    from polywire.evaluation.stories import score_stories, story_columns
    from polywire.sources.table import read_table
    from polywire.stories.saved_score import open_encoder

    table = read_table(files, columns)
    truth, given = story_columns(table, labels)
    if given:
        _refuse_verifier(verify, given)
        log.info("scoring the column %r against %r", given, truth)
        found = label_numbers(table, given)
    else:
        encoder = open_encoder(**encoding)
        with _verifying(verify, verify_calls, encoding["device"]) as verifier:
            found = link_table(table, encoder, breadth, method, verifier).story
    print_scores(score_stories(table, found, truth), as_json)


@evaluations.command("pairs")
@column_options
@story_encoder_options
def evaluate_pairs(
    articles: ArticlesArgument,
    pairs: PairsArgument,
    by: Annotated[
        str | None, typer.Option(metavar="NAME", help="Also score each value of this column.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Also write the errors, as .html."),
    ] = None,
    breadth: BreadthOption = 0.0,
    verify: VerifyOption = None,
    verify_calls: CallsOption = 2.0,
    as_json: JsonOption = False,
    *,
    encoding: Keywords,
    columns: "Columns",
) -> None:
    """Score pairs against their `label` or `overall`; by the articles' `story`, if they have it."""
    from polywire.batch.given_stories import story_column
    from polywire.batch.pairs import score_table_pairs
    from polywire.evaluation.pair_errors import find_errors
    from polywire.evaluation.stories import pair_labels, same_story, score_judgements
    from polywire.reports.pairs import render_pair_errors
    from polywire.sources.output import atomic_path, check_writable
    from polywire.sources.table import read_frame, read_table
    from polywire.stories.saved_score import open_encoder

    if output:
        if output.suffix.lower() != ".html":
            raise OutputError(f"cannot write {output}: the error analysis goes in an .html file")
        check_writable(output)
    table = read_table(articles, columns)
    frame = read_frame(pairs, required=("a", "b", *([by] if by else [])))
    pair_labels(frame)  # A fault in them shows now, and not after the encoding.
    if column := story_column(table):
        _refuse_verifier(verify, column)
        log.info("a pair counts as the same if the column %r says so", column)
        judged = same_story(table, frame)
    else:
        encoder = open_encoder(**encoding)
        with _verifying(verify, verify_calls, encoding["device"]) as verifier:
            judged = score_table_pairs(table, frame, encoder, breadth, verifier)
    print_scores(score_judgements(judged, by), as_json)
    if output:
        page = render_pair_errors(find_errors(table, judged), f"Errors in {pairs.name}")
        with atomic_path(output) as draft:
            draft.write_text(page, encoding="utf-8", errors="replace")
        log.info("wrote %s", output)


@contextmanager
def _verifying(model: str | None, calls: float, device: str) -> Iterator["Verifier | None"]:
    from polywire.stories.verifier import Verifier

    verifier = None if model is None else Verifier(model, calls=calls, device=device)
    yield verifier
    if verifier and verifier.asked:
        log.info("the verifier was asked about %s", count(verifier.asked, "pair"))


def _refuse_verifier(model: str | None, column: str) -> None:
    if model:
        raise InputError(f"the column {column!r} is scored as it is: leave out --verify")
