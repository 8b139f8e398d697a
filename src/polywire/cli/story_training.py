"""`polywire train stories` and `train pairs`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from polywire.cli import training_options as training
from polywire.cli.display import print_scores
from polywire.cli.model_options import PoolingOption
from polywire.cli.stories import ArticlesArgument, LabelsOption
from polywire.cli.table_options import JsonOption, column_options
from polywire.errors import InputError, ModelError, needs_extra
from polywire.progress import log

if TYPE_CHECKING:
    from polywire.inference.encoder import Encoder
    from polywire.sources.columns import Columns

recipes = typer.Typer()

_RATE, _EPOCHS, _BATCH_SIZE, _WARMUP = 5e-5, 2, 16, 0.1

PairsArgument = Annotated[
    list[Path] | None,
    typer.Argument(help="Tables of a, b and label. Without any, the articles' stories are used."),
]
BaseOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="The encoder to start from. [default: LaBSE]")
]


@recipes.command("stories")
@column_options
def train_stories(
    articles: ArticlesArgument,
    output: training.FolderOption,
    pairs: PairsArgument = None,
    labels: LabelsOption = None,
    score_only: Annotated[
        bool, typer.Option("--score-only", help="Keep the encoder and refit the score, in seconds.")
    ] = False,
    base: BaseOption = None,
    pooling: PoolingOption = None,
    epochs: training.EpochsOption = _EPOCHS,
    max_steps: training.MaxStepsOption = None,
    batch_size: training.BatchSizeOption = _BATCH_SIZE,
    accumulate: training.AccumulateOption = 1,
    learning_rate: training.LearningRateOption = _RATE,
    mixed_precision: training.MixedPrecisionOption = "auto",
    seed: training.SeedOption = 0,
    as_json: JsonOption = False,
    *,
    columns: "Columns",
) -> None:
    """Fit an encoder and the same-story score to your stories or labelled pairs, for --model."""
    from polywire.stories.saved_score import open_encoder
    from polywire.training.settings import Settings
    from polywire.training.stories.labels import read_labels
    from polywire.training.stories.recalibrating import refit_alone, refit_trained

    settings = Settings(
        learning_rate=cast("float", learning_rate),
        epochs=epochs,
        max_steps=max_steps,
        warmup=_WARMUP,
        accumulate=accumulate,
        mixed_precision=mixed_precision,
        seed=seed,
    )
    labelled = read_labels(articles, pairs or None, labels, columns)
    if score_only:
        if pooling:
            raise InputError("--score-only keeps the encoder as it is: leave out --pooling")
        scores = refit_alone(labelled, open_encoder(base), output)
    else:
        learnt, held_out = labelled.split()
        with needs_extra("train", "Training an encoder (but not --score-only)"):
            from polywire.training.stories.bi_encoder import train_bi_encoder
        encoder = _tunable(base, pooling)
        train_bi_encoder(learnt, held_out, encoder, output, settings, batch_size=batch_size)
        if not _is_main_process():
            return
        scores = refit_trained(output, encoder, held_out)
    print_scores(scores, as_json)
    log.info("wrote %s", output)


@recipes.command("pairs")
@column_options
def train_pairs(
    articles: ArticlesArgument,
    output: training.FolderOption,
    pairs: PairsArgument = None,
    labels: LabelsOption = None,
    base: BaseOption = None,
    epochs: training.EpochsOption = _EPOCHS,
    max_steps: training.MaxStepsOption = None,
    batch_size: training.BatchSizeOption = _BATCH_SIZE,
    accumulate: training.AccumulateOption = 1,
    learning_rate: training.LearningRateOption = _RATE,
    max_tokens: Annotated[int, typer.Option(min=4, help="How much of each article it reads.")] = 96,
    mixed_precision: training.MixedPrecisionOption = "auto",
    seed: training.SeedOption = 0,
    as_json: JsonOption = False,
    *,
    columns: "Columns",
) -> None:
    """Train a cross-encoder on your stories or labelled pairs, for --verify."""
    import polars as pl

    from polywire.inference.encoder import DEFAULT_MODEL
    from polywire.training.settings import Settings
    from polywire.training.stories.labels import read_labels

    settings = Settings(
        learning_rate=cast("float", learning_rate),
        epochs=epochs,
        max_steps=max_steps,
        warmup=_WARMUP,
        accumulate=accumulate,
        mixed_precision=mixed_precision,
        seed=seed,
    )
    parts = read_labels(articles, pairs or None, labels, columns).split()
    with needs_extra("train", "Training"):
        from polywire.training.stories.cross_encoder import train_cross_encoder
    history = train_cross_encoder(
        *parts,
        base or DEFAULT_MODEL,
        output,
        settings,
        batch_size=batch_size,
        max_tokens=max_tokens,
    )
    rows = [{"model": "untrained", **history.before}, {"model": "trained", **history.after}]
    print_scores(pl.DataFrame(rows), as_json)
    log.info("wrote %s", output)


def _tunable(base: str | None, pooling: str | None) -> "Encoder":
    """A checkpoint that does not say how it pools, such as plain BERT, takes the paper's mean."""
    from polywire.stories.saved_score import open_encoder

    try:
        return open_encoder(base, pooling=pooling)
    except ModelError:
        return open_encoder(base, pooling=pooling or "mean")


def _is_main_process() -> bool:
    from accelerate import PartialState

    return bool(PartialState().is_main_process)
