"""What the bi-encoder and the cross-encoder share: batches of labelled pairs, and validation."""

from collections.abc import Callable, Mapping

import numpy as np
import torch
from numpy.typing import NDArray

from polywire.records import Floats, Indices
from polywire.training.recipe import Recipe, digest, without_dropout
from polywire.training.stories.labels import Labels
from polywire.training.token_batches import bucketed_batches, length_batches

_PAIRS_VALIDATED_AT_ONCE = 16


def pair_recipe(
    model: torch.nn.Module,
    labels: Labels,
    held_out: Labels,
    *,
    loss: Callable[[Indices], torch.Tensor],
    score: Callable[[Indices], torch.Tensor],
    lengths: Callable[[Labels], Indices],
    judge: Callable[[Floats, NDArray[np.bool_]], dict[str, float]],
    batch_size: int,
    learning_rates: Mapping[str, float],
    identity: Mapping[str, object],
) -> Recipe[Indices]:
    """`loss` takes rows of `labels`, and `score` rows of `held_out`, whose scores `judge` sums up.

    Pairs of like `lengths` are batched together.
    """
    # Dropout is slow on a CPU, and validation ends these short runs before they overfit.
    without_dropout(model)
    sizes, batches = lengths(labels), length_batches(lengths(held_out), _PAIRS_VALIDATED_AT_ONCE)

    def validate() -> dict[str, float]:
        scores = torch.cat([score(rows) for rows in batches]).float().cpu().numpy()
        return judge(scores, held_out.same[np.concatenate(batches)])

    pairs = np.stack([labels.first, labels.second, labels.same]).tobytes()
    data = digest([*(text.encode(errors="replace") for text in labels.texts), pairs])
    return Recipe(
        model=model,
        batches=lambda random: bucketed_batches(sizes, batch_size, random),
        loss=loss,
        batches_per_epoch=-(-len(labels) // batch_size),
        validate=validate,
        learning_rates=learning_rates,
        identity={**identity, "data": data},
    )


def described(labels: Labels, held_out: Labels) -> dict[str, object]:
    """For the model card."""
    return {
        "labels": "stories" if labels.is_complete else "pairs",
        "languages": ", ".join(sorted({article.lang for article in labels.articles})),
        "training pairs": len(labels),
        "held-out pairs": len(held_out),
    }
