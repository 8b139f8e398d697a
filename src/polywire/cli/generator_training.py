"""`polywire train generator`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from polywire.cli.generation_options import (
    AnswerOption,
    InputTokensOption,
    ReferenceOption,
    TaskOption,
)
from polywire.cli.table_options import JsonOption, column_options
from polywire.cli.training_options import (
    Choices,
    FolderOption,
    Varies,
    print_outcome,
    training_options,
)

if TYPE_CHECKING:
    from polywire.sources.columns import Columns

recipes = typer.Typer()


@recipes.command()
@column_options
@training_options(
    learning_rate=3e-4,
    epochs=3,
    batch_size=8,
    validate_every=Varies("a fifth of a stage, or an epoch"),
)
def generator(
    output: FolderOption,
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="FILE", help="Labelled examples, in English and a few languages."),
    ] = None,
    task: TaskOption = "summary",
    text: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Plain text in the other languages. Repeatable."),
    ] = None,
    base: Annotated[
        str, typer.Option(metavar="NAME", help="A T5 or mT5, or an earlier stage's folder.")
    ] = "google/mt5-small",
    stages: Annotated[
        str, typer.Option(metavar="NAMES", help="Which stages run.")
    ] = "denoise,english,meta",
    method: Annotated[
        Literal["maml", "first-order", "fine-tune", "enz"],
        typer.Option(help="How the meta stage learns. fine-tune and enz are the baselines."),
    ] = "maml",
    meta_languages: Annotated[
        str, typer.Option(metavar="CODES", help="Such as hi,es,vi. [default: the centroids]")
    ] = "",
    clusters: Annotated[
        int | None, typer.Option("-k", "--clusters", help="[default: by the best silhouette]")
    ] = None,
    learned: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Learned language vectors, to cluster by.")
    ] = None,
    denoise_steps: Annotated[int, typer.Option(min=1, help="Updates in denoising.")] = 2000,
    meta_steps: Annotated[int, typer.Option(min=1, help="Updates in the meta stage.")] = 2000,
    outer_rate: Annotated[float, typer.Option(help="The meta stage's learning rate.")] = 1e-4,
    inner_rate: Annotated[float, typer.Option(help="SGD's, on a support set.")] = 1e-5,
    inner_steps: Annotated[int, typer.Option(min=1, help="SGD steps on a support set.")] = 2,
    shots: Annotated[int, typer.Option(min=1, help="Examples in a support or query set.")] = 2,
    max_input_tokens: InputTokensOption = None,
    reference_column: ReferenceOption = None,
    answer_column: AnswerOption = None,
    as_json: JsonOption = False,
    *,
    choices: Choices,
    columns: "Columns",
) -> None:
    """Train a generator for languages that have no labelled examples (Meta-XNLG)."""
    from polywire.sources.generation_sets import ExampleColumns, read_labelled, read_unlabelled
    from polywire.training.generator.plan import Plan
    from polywire.training.generator.recipe import train_generator

    plan = Plan(
        task=task,
        base=base,
        stages=_listed(stages),
        method=method,
        meta_languages=_listed(meta_languages),
        clusters=clusters,
        learned=learned,
        max_input_tokens=max_input_tokens,
        denoise_steps=denoise_steps,
        meta_steps=meta_steps,
        outer_rate=outer_rate,
        inner_rate=inner_rate,
        inner_steps=inner_steps,
        shots=shots,
        **choices,
    )
    chosen = ExampleColumns(columns, reference_column, answer_column)
    labelled = read_labelled(files, task, chosen) if files else []
    scores = train_generator(labelled, read_unlabelled(text) if text else [], output, plan)
    print_outcome(scores, output, as_json)


def _listed(names: str) -> list[Any]:
    return names.lower().replace(",", " ").split()
