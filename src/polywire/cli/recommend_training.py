"""`polywire train recommender`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from polywire.cli import training_options as training
from polywire.cli.model_options import DeviceOption, EncoderOption, PoolingOption, PrecisionOption
from polywire.cli.recommend_options import (
    BehaviorsArgument,
    HeldOutOption,
    JsonOption,
    LiveHoursOption,
    NewsArgument,
    TranslationOption,
    print_scores,
    translations_of,
)
from polywire.cli.table_options import column_options
from polywire.errors import InputError, needs_extra
from polywire.progress import log

if TYPE_CHECKING:
    from polywire.sources.columns import Columns

recipes = typer.Typer()


@recipes.command()
@column_options
def recommender(
    news: NewsArgument,
    behaviors: BehaviorsArgument,
    output: training.FolderOption,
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
    tuned_layers: Annotated[
        int, typer.Option(min=0, help="Also tune this many of the encoder's last layers.")
    ] = 0,
    share: Annotated[float, typer.Option(help="Train on this share of the impressions.")] = 1.0,
    test: Annotated[
        tuple[Path, Path] | None,
        typer.Option(metavar="NEWS BEHAVIORS", help="Then compare the models on this log."),
    ] = None,
    translation: TranslationOption = None,
    held_out: HeldOutOption = 0.2,
    live_hours: LiveHoursOption = 72,
    epochs: training.EpochsOption = 3,
    max_steps: training.MaxStepsOption = None,
    patience: training.PatienceOption = 2,
    batch_size: Annotated[
        int | None, typer.Option(min=1, help="Examples a batch. [default: 64, or 8 when tuning]")
    ] = None,
    accumulate: training.AccumulateOption = 1,
    learning_rate: training.LearningRateOption = None,
    mixed_precision: training.MixedPrecisionOption = "auto",
    seed: training.SeedOption = 0,
    encoder: EncoderOption = None,
    pooling: PoolingOption = None,
    precision: PrecisionOption = "auto",
    device: DeviceOption = "cpu",
    as_json: JsonOption = False,
    *,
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
        from accelerate import PartialState

        from polywire.training.recommenders import recipe
    from polywire.evaluation.recommenders import evaluate_rankers

    options = recipe.RecommenderOptions(
        tuned_layers=tuned_layers,
        share=share,
        held_out=held_out,
        live_hours=live_hours,
        epochs=epochs,
        max_steps=max_steps,
        patience=patience,
        batch_size=batch_size,
        accumulate=accumulate,
        learning_rate=learning_rate,
        mixed_precision=mixed_precision,
        seed=seed,
    )
    names = [name.lower() for name in architecture or ["blend"]]
    folders = recipe.train_recommenders(
        news,
        behaviors,
        output,
        recipe.MODELS if "all" in names else names,
        options,
        columns=columns,
        encoder=encoder,
        pooling=pooling,
        precision=precision,
        device=device,
    )
    log.info("wrote %s", output)
    if test and PartialState().is_main_process:
        scores = evaluate_rankers(
            *test,
            rankers=["late-fusion", "text", "default", *folders],
            translations=translations,
            held_out=held_out,
            live_hours=live_hours,
            columns=columns,
            encoder=encoder,
            pooling=pooling,
            precision=precision,
            device=device,
        )
        print_scores(scores, as_json=as_json)
