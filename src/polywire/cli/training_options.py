"""What every `polywire train` recipe shares: its options, and the scores that it ends with."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

import typer

from polywire.cli.display import print_scores
from polywire.cli.option_groups import Command, with_options
from polywire.progress import log
from polywire.training.settings import MixedPrecision

if TYPE_CHECKING:
    import polars as pl

Choices: TypeAlias = Mapping[str, Any]
"""The fields of `Settings` to which the user or the recipe's defaults gave a value."""

FolderOption = Annotated[
    Path,
    typer.Option(
        "--output", "-o", metavar="FOLDER", help="Where the model goes. A stopped run resumes."
    ),
]
BaseOption = Annotated[
    str, typer.Option(metavar="NAME", help="The checkpoint to start from: a hub name or a folder.")
]
MaxTokensOption = Annotated[int, typer.Option(min=4, help="Training reads this much of a text.")]
TunedLayersOption = Annotated[
    int | None,
    typer.Option(min=1, help="Of the encoder, tune this many top layers and no embeddings."),
]

LABSE = "sentence-transformers/LaBSE"

# Each option's type, least value and help.
_OPTIONS: dict[str, tuple[Any, int | None, str]] = {
    "epochs": (int | None, 1, "The most passes over the data."),
    "max_steps": (int | None, 1, "The most updates, in each stage."),
    "batch_size": (int | None, 1, "Examples a batch, on each device."),
    "accumulate": (int, 1, "Batches an update."),
    "learning_rate": (float | None, None, "AdamW's peak rate."),
    "validate_every": (int | None, 1, "Updates between two validations."),
    "patience": (int | None, 1, "Stop after this many validations without a better score."),
    "mixed_precision": (
        MixedPrecision,
        None,
        "auto takes half precision where the hardware has it.",
    ),
    "seed": (int, 0, "On a CPU, the same seed gives the same model."),
}


@dataclass(frozen=True)
class Varies:
    """A default that the recipe works out itself, in the words of the help."""

    words: str


def training_options(**defaults: object) -> Callable[[Command], Command]:
    """Give a command the options of the loop, which reach it as one `choices` argument."""
    usual = {
        "accumulate": 1,
        "validate_every": Varies("an epoch, or 1000 if that is fewer"),
        "mixed_precision": "auto",
        "seed": 0,
    }
    options = {field: _option(field, (usual | defaults).get(field)) for field in _OPTIONS}

    def given(values: Choices) -> Choices:
        return {field: value for field, value in values.items() if value is not None}

    return lambda command: with_options(command, "choices", options, given)


def _option(field: str, default: object) -> tuple[Any, object]:
    kind, least, words = _OPTIONS[field]
    if isinstance(default, Varies):
        words, default = f"{words} [default: {default.words}]", None
    flag = "--" + field.replace("_", "-")
    return Annotated[kind, typer.Option(flag, min=least, help=words)], default


def print_outcome(scores: "pl.DataFrame | None", output: Path, as_json: bool) -> None:
    """Of several processes, all but the first have no `scores`, and stay silent."""
    if scores is not None:
        print_scores(scores, as_json)
        log.info("wrote %s", output)
