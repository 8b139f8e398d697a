"""`polywire train sentiment`, `train mlm` and `eval sentiment`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, cast, get_args

import typer

from polywire.cli import sentiment_display as show
from polywire.cli import training_options as training
from polywire.cli.model_options import DeviceOption, PrecisionOption
from polywire.cli.sentiment import ClassifierModelOption
from polywire.cli.table_options import FilesArgument, JsonOption, column_options
from polywire.errors import InputError, OutputError, needs_extra
from polywire.progress import log

if TYPE_CHECKING:
    from polywire.evaluation.sentiment import Setting
    from polywire.sources.columns import Columns

recipes = typer.Typer()
evaluations = typer.Typer()

_XLM_R = "FacebookAI/xlm-roberta-base"

DataArgument = Annotated[
    list[Path],
    typer.Argument(
        metavar="DATA", help="Labelled tables, or a TweetEval folder with one folder a language."
    ),
]
LabelOption = Annotated[
    str | None, typer.Option("--label-column", metavar="NAME", help="The column of labels.")
]
BaseOption = Annotated[
    str, typer.Option(metavar="NAME", help="The BERT or XLM-R checkpoint to start from.")
]
ModeOption = Annotated[
    Literal["head", "lora", "full"],
    typer.Option(help="What learns: the head alone, LoRA adapters too, or the whole model."),
]
ModeEpochsOption = Annotated[
    int | None, typer.Option(min=1, help="Passes over the data. [default: 10, 5 or 3 by mode]")
]
MaxTokensOption = Annotated[int, typer.Option(min=4, help="Training reads this much of a text.")]


@recipes.command("sentiment")
@column_options
def train_sentiment(
    data: DataArgument,
    output: training.FolderOption,
    base: BaseOption = _XLM_R,
    mode: ModeOption = "full",
    frozen_layers: Annotated[
        int, typer.Option(min=0, help="Leave this many of the lowest layers as they are: faster.")
    ] = 0,
    label_column: LabelOption = None,
    epochs: ModeEpochsOption = None,
    max_steps: training.MaxStepsOption = None,
    batch_size: training.BatchSizeOption = 32,
    accumulate: training.AccumulateOption = 1,
    learning_rate: training.LearningRateOption = None,
    max_tokens: MaxTokensOption = 128,
    mixed_precision: training.MixedPrecisionOption = "auto",
    seed: training.SeedOption = 0,
    *,
    columns: "Columns",
) -> None:
    """Train a classifier on texts with any labels, for --model and --classifier."""
    from polywire.sources.labelled import read_labelled

    texts = read_labelled(data, columns, label_column)
    with needs_extra("train", "Training"):
        from polywire.training.sentiment.classifier import Method, train_classifier
    method = Method(
        base=base,
        mode=mode,
        frozen_layers=frozen_layers,
        batch_size=batch_size,
        max_tokens=max_tokens,
    )
    settings = replace(
        method.settings(learning_rate, epochs),
        max_steps=max_steps,
        accumulate=accumulate,
        mixed_precision=mixed_precision,
        seed=seed,
    )
    for name, score in train_classifier(texts, output, method, settings).items():
        print(f"{name}: {score:.1f}")
    log.info("wrote %s", output)


@recipes.command("mlm")
@column_options
def train_mlm(
    files: FilesArgument,
    output: training.FolderOption,
    base: BaseOption = _XLM_R,
    epochs: Annotated[
        int | None, typer.Option(min=1, help="The most passes. [default: as long as it helps]")
    ] = None,
    max_steps: training.MaxStepsOption = None,
    patience: training.PatienceOption = 3,
    batch_size: training.BatchSizeOption = 32,
    accumulate: training.AccumulateOption = 1,
    learning_rate: training.LearningRateOption = 5e-5,
    max_tokens: MaxTokensOption = 128,
    mixed_precision: training.MixedPrecisionOption = "auto",
    seed: training.SeedOption = 0,
    *,
    columns: "Columns",
) -> None:
    """Adapt a language model to your posts, until its held-out loss stops falling."""
    with needs_extra("train", "Training"):
        from polywire.training.masked_lm import train_masked_lm
        from polywire.training.post_stream import PostStream
    from polywire.training.settings import Settings

    settings = Settings(
        learning_rate=cast("float", learning_rate),
        epochs=epochs,
        max_steps=max_steps,
        patience=patience,
        accumulate=accumulate,
        mixed_precision=mixed_precision,
        seed=seed,
    )
    posts = PostStream(files, columns)
    history = train_masked_lm(
        posts, output, settings, base=base, batch_size=batch_size, max_tokens=max_tokens
    )
    for name, before in history.before.items():
        print(f"{name}: {before:.3f} before, {history.after[name]:.3f} after")
    log.info("wrote %s", output)


@evaluations.command("sentiment")
@column_options
def evaluate_sentiment(
    data: DataArgument,
    model: ClassifierModelOption = None,
    part: Annotated[
        Literal["train", "validation", "test"] | None,
        typer.Option(help="The part to score. [default: test, or all if there is none]"),
    ] = None,
    setting: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Train from --base and test: monolingual, bilingual, multilingual, zero-shot "
            "or all. Repeatable.",
        ),
    ] = None,
    base: BaseOption = "sentence-transformers/LaBSE",
    mode: ModeOption = "head",
    epochs: ModeEpochsOption = None,
    label_column: LabelOption = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Also write heat maps, as .html."),
    ] = None,
    precision: PrecisionOption = "auto",
    device: DeviceOption = "cpu",
    as_json: JsonOption = False,
    *,
    columns: "Columns",
) -> None:
    """Macro-F1 by language: of a model, or of training on some languages and testing on others."""
    from polywire.evaluation import sentiment
    from polywire.sentiment.model import ToneModel
    from polywire.sources.labelled import read_labelled
    from polywire.sources.output import check_writable

    if output:
        if output.suffix.lower() != ".html":
            raise OutputError(f"cannot write {output}: heat maps go in an .html file")
        check_writable(output)
    if setting and (model or part or device != "cpu"):
        raise InputError(
            "--setting trains its own models from --base: leave out --model, --part and --device"
        )
    settings = _settings(setting or [])
    texts = read_labelled(data, columns, label_column)
    if not settings:
        tone_model = ToneModel(model, precision=precision, device=device)
        show.model_scores(sentiment.score_model(tone_model, texts, part), output, as_json=as_json)
        return
    with needs_extra("train", "--setting"):
        from polywire.training.sentiment.classifier import Method, trainer, with_validation
    texts = with_validation(texts)
    sentiment.languages_of(texts, settings)
    method = Method(base=base, mode=mode, precision=precision)
    train = trainer(texts, method, method.settings(epochs=epochs))
    grids = sentiment.score_settings(train, texts, settings)
    show.setting_scores(grids, f"{base}, mode {mode}", output, as_json=as_json)


def _settings(names: list[str]) -> "list[Setting]":
    from polywire.evaluation.sentiment import Setting

    known = get_args(Setting)
    if unknown := set(names) - {*known, "all"}:
        raise InputError(f"--setting is {', '.join(known)} or all, not {min(unknown)!r}")
    return [name for name in known if name in names or "all" in names]
