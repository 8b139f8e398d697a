"""`polywire train sentiment`, `train mlm` and `eval sentiment`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, get_args

import typer

from polywire.cli import sentiment_display as show
from polywire.cli.model_options import DeviceOption, PrecisionOption
from polywire.cli.sentiment import ClassifierModelOption
from polywire.cli.table_options import FilesArgument, JsonOption, column_options
from polywire.cli.training_options import (
    LABSE,
    BaseOption,
    Choices,
    FolderOption,
    MaxTokensOption,
    TunedLayersOption,
    Varies,
    print_outcome,
    training_options,
)
from polywire.errors import InputError, OutputError, needs_extra
from polywire.training.settings import Settings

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
_Mode = Literal["head", "lora", "full"]
_EPOCHS = "10, 5 or 3 by mode"


@recipes.command("sentiment")
@column_options
@training_options(
    learning_rate=Varies("3e-4, or 5e-5 in full mode"), epochs=Varies(_EPOCHS), batch_size=32
)
def train_sentiment(
    data: DataArgument,
    output: FolderOption,
    base: BaseOption = _XLM_R,
    mode: Annotated[
        _Mode, typer.Option(help="What learns: the head alone, LoRA adapters too, or everything.")
    ] = "full",
    tuned_layers: TunedLayersOption = None,
    label_column: LabelOption = None,
    max_tokens: MaxTokensOption = 128,
    as_json: JsonOption = False,
    *,
    choices: Choices,
    columns: "Columns",
) -> None:
    """Train a classifier on texts with any labels, for --model and --classifier."""
    from polywire.sources.labelled import read_labelled

    texts = read_labelled(data, columns, label_column)
    with needs_extra("train", "Training"):
        from polywire.training.sentiment.classifier import Method, train_classifier
    method = Method(base=base, mode=mode, tuned_layers=tuned_layers, max_tokens=max_tokens)
    scores = train_classifier(texts, output, method, method.settings(**choices))
    print_outcome(scores, output, as_json)


@recipes.command("mlm")
@column_options
@training_options(
    learning_rate=5e-5, epochs=Varies("as long as it helps"), batch_size=32, patience=3
)
def train_mlm(
    files: FilesArgument,
    output: FolderOption,
    base: BaseOption = _XLM_R,
    max_tokens: MaxTokensOption = 128,
    as_json: JsonOption = False,
    *,
    choices: Choices,
    columns: "Columns",
) -> None:
    """Adapt a language model to your posts, until its held-out loss stops falling."""
    with needs_extra("train", "Training"):
        from polywire.training.masked_lm import train_masked_lm
        from polywire.training.post_stream import PostStream
    settings, posts = Settings(**choices), PostStream(files, columns)
    scores = train_masked_lm(posts, output, settings, base=base, max_tokens=max_tokens)
    print_outcome(scores, output, as_json)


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
    base: Annotated[
        str | None, typer.Option(metavar="NAME", help="What --setting trains. [default: LaBSE]")
    ] = None,
    mode: Annotated[_Mode | None, typer.Option(help="How it trains. [default: head]")] = None,
    epochs: Annotated[
        int | None, typer.Option(min=1, help=f"For how long. [default: {_EPOCHS}]")
    ] = None,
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
    if not setting and (base or mode or epochs):
        raise InputError(
            "--base, --mode and --epochs are for --setting: to score a model, use --model"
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
    method = Method(base=base or LABSE, mode=mode or "head", precision=precision)
    train = trainer(texts, method, method.settings(epochs=epochs) if epochs else method.settings())
    grids = sentiment.score_settings(train, texts, settings)
    show.setting_scores(grids, f"{method.base}, mode {method.mode}", output, as_json=as_json)


def _settings(names: list[str]) -> "list[Setting]":
    from polywire.evaluation.sentiment import Setting

    known = get_args(Setting)
    if unknown := set(names) - {*known, "all"}:
        raise InputError(f"--setting is {', '.join(known)} or all, not {min(unknown)!r}")
    return [name for name in known if name in names or "all" in names]
