"""`polywire train recommender`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from polywire.cli.display import print_estimates
from polywire.cli.model_options import ranker_encoder_options
from polywire.cli.option_groups import Keywords
from polywire.cli.recommend_options import (
    BehaviorsArgument,
    HeldOutOption,
    LiveHoursOption,
    NewsArgument,
    TranslationOption,
    translations_of,
)
from polywire.cli.table_options import JsonOption, column_options
from polywire.cli.training_options import (
    Choices,
    FolderOption,
    TunedLayersOption,
    Varies,
    training_options,
)
from polywire.errors import InputError, needs_extra
from polywire.progress import log

if TYPE_CHECKING:
    from polywire.sources.columns import Columns

recipes = typer.Typer()


@recipes.command()
@column_options
@ranker_encoder_options
@training_options(
    learning_rate=Varies("3e-4, or 0.01 for the blend"),
    epochs=3,
    batch_size=Varies("64, or 8 with --tuned-layers"),
    patience=2,
)
def recommender(
    news: NewsArgument,
    behaviors: BehaviorsArgument,
    output: FolderOption,
    architecture: Annotated[
        list[str] | None,
        typer.Option(
            "--architecture",
            "-a",
            metavar="NAME",
            help="blend, lfrec-ce, lfrec-scl, naml, mins, caum, manner or all. Repeatable. "
            "[default: blend]",
        ),
    ] = None,
    tuned_layers: TunedLayersOption = None,
    share: Annotated[float, typer.Option(help="Train on this share of the impressions.")] = 1.0,
    test: Annotated[
        tuple[Path, Path] | None,
        typer.Option(metavar="NEWS BEHAVIORS", help="Then compare the models on this log."),
    ] = None,
    translation: TranslationOption = None,
    held_out: HeldOutOption = 0.2,
    live_hours: LiveHoursOption = 72,
    as_json: JsonOption = False,
    *,
    encoding: Keywords,
    choices: Choices,
    columns: "Columns",
) -> None:
    """Train recommenders on a click log, for --ranker."""
    translations = translations_of(translation)
    if translations and not test:
        raise InputError("--translation is a translation of the articles of --test, so give both")
    for path in (*(test or ()), *translations.values()):
        if not path.exists():  # Found now, and not once the training is over.
            raise InputError(f"no such file or folder: {str(path)!r}")
    with needs_extra("train", "Training"):
        from polywire.training.recipe import is_first_process
        from polywire.training.recommenders import recipe
    from polywire.evaluation.recommenders import evaluate_rankers

    options = recipe.RecommenderOptions(
        tuned_layers=tuned_layers or 0,
        share=share,
        held_out=held_out,
        live_hours=live_hours,
        **choices,
    )
    names = [name.lower() for name in architecture or ["blend"]]
    folders = recipe.train_recommenders(
        news,
        behaviors,
        output,
        recipe.MODELS if "all" in names else names,
        options,
        columns=columns,
        **encoding,
    )
    log.info("wrote %s", output)
    if test and is_first_process():
        scores = evaluate_rankers(
            *test,
            rankers=["late-fusion", "text", "default", *folders],
            translations=translations,
            held_out=held_out,
            live_hours=live_hours,
            columns=columns,
            **encoding,
        )
        print_estimates(scores, as_json)
