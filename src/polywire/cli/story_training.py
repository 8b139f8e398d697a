"""`polywire train stories` and `train pairs`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from polywire.cli.model_options import PoolingOption
from polywire.cli.stories import ArticlesArgument, LabelsOption
from polywire.cli.table_options import JsonOption, column_options
from polywire.cli.training_options import (
    LABSE,
    BaseOption,
    Choices,
    FolderOption,
    MaxTokensOption,
    print_outcome,
    training_options,
)
from polywire.errors import InputError, ModelError, needs_extra
from polywire.training.settings import Settings

if TYPE_CHECKING:
    from polywire.inference.encoder import Encoder
    from polywire.sources.columns import Columns

recipes = typer.Typer()

_story_options = training_options(learning_rate=5e-5, epochs=2, batch_size=16)
_WARMUP = 0.1

PairsArgument = Annotated[
    list[Path] | None,
    typer.Argument(help="Tables of a, b and label. Without any, the articles' stories are used."),
]


@recipes.command("stories")
@column_options
@_story_options
def train_stories(
    articles: ArticlesArgument,
    output: FolderOption,
    pairs: PairsArgument = None,
    labels: LabelsOption = None,
    score_only: Annotated[
        bool, typer.Option("--score-only", help="Keep the encoder and refit the score, in seconds.")
    ] = False,
    base: BaseOption = LABSE,
    pooling: PoolingOption = None,
    as_json: JsonOption = False,
    *,
    choices: Choices,
    columns: "Columns",
) -> None:
    """Fit an encoder and the same-story score to your stories or labelled pairs, for --model."""
    from polywire.stories.saved_score import open_encoder
    from polywire.training.stories.labels import read_labels
    from polywire.training.stories.recalibrating import refit_alone, refit_trained

    settings = Settings(warmup=_WARMUP, **choices)
    labelled = read_labels(articles, pairs or None, labels, columns)
    if score_only:
        if pooling:
            raise InputError("--score-only keeps the encoder as it is: leave out --pooling")
        print_outcome(refit_alone(labelled, open_encoder(base), output), output, as_json)
        return
    learnt, held_out = labelled.split()
    with needs_extra("train", "Training an encoder (but not --score-only)"):
        from polywire.training.recipe import is_first_process
        from polywire.training.stories.bi_encoder import train_bi_encoder
    encoder = _tunable(base, pooling)
    train_bi_encoder(learnt, held_out, encoder, output, settings)
    if is_first_process():
        print_outcome(refit_trained(output, encoder, held_out), output, as_json)


@recipes.command("pairs")
@column_options
@_story_options
def train_pairs(
    articles: ArticlesArgument,
    output: FolderOption,
    pairs: PairsArgument = None,
    labels: LabelsOption = None,
    base: BaseOption = LABSE,
    max_tokens: MaxTokensOption = 96,
    as_json: JsonOption = False,
    *,
    choices: Choices,
    columns: "Columns",
) -> None:
    """Train a cross-encoder on your stories or labelled pairs, for --verify."""
    from polywire.training.stories.labels import read_labels

    settings = Settings(warmup=_WARMUP, **choices)
    parts = read_labels(articles, pairs or None, labels, columns).split()
    with needs_extra("train", "Training"):
        from polywire.training.stories.cross_encoder import train_cross_encoder
    scores = train_cross_encoder(*parts, base, output, settings, max_tokens=max_tokens)
    print_outcome(scores, output, as_json)


def _tunable(base: str, pooling: str | None) -> "Encoder":
    """A checkpoint that does not say how it pools, such as plain BERT, takes the paper's mean."""
    from polywire.stories.saved_score import open_encoder

    try:
        return open_encoder(base, pooling=pooling)
    except ModelError:
        return open_encoder(base, pooling=pooling or "mean")
