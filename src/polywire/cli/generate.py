"""`polywire generate` and `eval generation`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from polywire.cli import generator_training
from polywire.cli.display import deliver, print_estimates
from polywire.cli.generation_options import (
    AnswerOption,
    LangOption,
    ReferenceOption,
    TaskName,
    TaskOption,
    generator_options,
)
from polywire.cli.option_groups import Keywords
from polywire.cli.table_options import FilesArgument, JsonOption, OutputOption, column_options
from polywire.errors import InputError
from polywire.progress import log

if TYPE_CHECKING:
    from polywire.sources.columns import Columns

commands = typer.Typer()
evaluations = typer.Typer()
recipes = generator_training.recipes


@commands.command()
@column_options
@generator_options
def generate(
    task: Annotated[TaskName, typer.Argument(help="What to write.")],
    files: FilesArgument,
    model: Annotated[str, typer.Option(metavar="NAME", help="A T5 or mT5: hub name or folder.")],
    output: OutputOption = None,
    lang: LangOption = None,
    answer_column: AnswerOption = None,
    *,
    writing: Keywords,
    columns: "Columns",
) -> None:
    """Write a summary, a headline or a question for each row, in the row's own language."""
    from polywire.batch import generate as batch
    from polywire.generation.generator import Generator
    from polywire.sources.output import check_output

    if output:
        check_output(output)
    generator = Generator(model, **writing)
    frame = batch.generate(
        files, task, generator, lang=lang, answer_column=answer_column, columns=columns
    )
    deliver(frame, output, ["id", "lang", "generated", "slipped_into", "error"])


@evaluations.command("generation")
@column_options
@generator_options
def evaluate(
    files: FilesArgument,
    task: TaskOption = "summary",
    model: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Repeatable. [default: score the `generated` column]"),
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="The most items a language.")] = None,
    sheet: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write a blind sheet for raters, and its key."),
    ] = None,
    sheet_items: Annotated[int, typer.Option(min=1, help="Items a language in the sheet.")] = 50,
    key: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Score the files as filled sheets with this key."),
    ] = None,
    as_json: JsonOption = False,
    lang: LangOption = None,
    reference_column: ReferenceOption = None,
    answer_column: AnswerOption = None,
    *,
    writing: Keywords,
    columns: "Columns",
) -> None:
    """Score generated text against references in each language, or score people's ratings."""
    from polywire.evaluation.generators import evaluate_generation
    from polywire.evaluation.ratings import key_path, score_ratings
    from polywire.sources.generation_sets import ExampleColumns

    if key:
        if model or sheet:
            raise InputError("--key scores filled sheets, and takes neither --model nor --sheet")
        print_estimates(score_ratings(files, key), as_json, "mean ratings from 1 to 5")
        return
    generators = {}
    for name in model or ():
        from polywire.generation.generator import Generator

        generators[name] = Generator(name, **writing)
    chosen = ExampleColumns(columns, reference_column, answer_column, lang)
    scores = evaluate_generation(
        files, task, generators, columns=chosen, limit=limit, sheet=sheet, sheet_items=sheet_items
    )
    print_estimates(scores, as_json)
    for untold in scores.filter(scores["slipped"].is_null())["lang"].unique(maintain_order=True):
        log.info("%s cannot be told from English, so it has no `slipped`", untold)
    if sheet:
        log.info("give %s to the raters, and keep %s from them", sheet, key_path(sheet))
