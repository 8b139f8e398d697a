"""The bi-encoder of Khaustov et al.: pooling, a dense layer and normalisation, under a hard
triplet loss."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from polywire.evaluation.stories import Curve
from polywire.inference.encoder import Encoder
from polywire.records import Floats, Indices
from polywire.training.backbone import Backbone
from polywire.training.folder import ModelFolder
from polywire.training.loop import train
from polywire.training.model_card import ModelCard
from polywire.training.recipe import History
from polywire.training.settings import Settings
from polywire.training.stories.labels import Labels
from polywire.training.stories.pair_recipe import described, pair_recipe
from polywire.training.vocabulary import corpus_vocabulary

# In cosines. The hinge is softened over about a tenth, as in Hermans et al. (2017).
_MARGIN, _SHARPNESS = 0.2, 10.0


def train_bi_encoder(
    labels: Labels, held_out: Labels, base: Encoder, output: Path, settings: Settings
) -> History:
    """Tune `base`, and write it to `output` in the layout of sentence-transformers."""
    folder = ModelFolder(output)
    backbone = Backbone(_with_dense_layer(base))

    def loss(rows: Indices) -> torch.Tensor:
        members, places = np.unique([labels.first[rows], labels.second[rows]], return_inverse=True)
        vectors = backbone([labels.texts[member] for member in members])
        return hard_triplet_loss(vectors, labels.story[members], *places.reshape(2, -1))

    def cosines(rows: Indices) -> torch.Tensor:
        members = np.r_[held_out.first[rows], held_out.second[rows]]
        first, second = backbone([held_out.texts[member] for member in members]).chunk(2)
        return torch.as_tensor((first * second).sum(dim=1))

    def lengths(part: Labels) -> Indices:
        tokens = np.array([len(text) for text in backbone.token_ids(part.texts)])
        return np.asarray(np.maximum(tokens[part.first], tokens[part.second]))

    used = {token for text in backbone.token_ids(labels.texts) for token in text}
    with corpus_vocabulary(backbone.transformer, used):
        recipe = pair_recipe(
            backbone,
            labels,
            held_out,
            loss=loss,
            score=cosines,
            lengths=lengths,
            judge=_judge,
            batch_size=settings.batch_size,
            learning_rates={},
            identity={"recipe": "stories", "base": base.space},
        )
        history = train(recipe, settings, folder.checkpoint())
    card = ModelCard(
        title="Story encoder",
        summary="A sentence encoder that puts reports of one event close together.",
        base_model=base.model,
        usage=f"polywire stories news.csv --model {output.resolve().name}",
        data=described(labels, held_out),
        options={"max tokens": base.max_tokens},
        stages={"Training": (settings, history)},
    )
    folder.finish(backbone.export, card)
    return history


def hard_triplet_loss(
    vectors: torch.Tensor, story: Indices, first: Indices, second: Indices
) -> torch.Tensor:
    """Each article is an anchor, with the farthest of its story and the nearest of another.

    `first` and `second` are the labelled pairs. Most articles are in one pair only, so an anchor
    borrows the side that it lacks: the batch's mean cosine within stories, or between look-alikes.
    """
    with torch.autocast(vectors.device.type, enabled=False):
        cosines = vectors @ vectors.T
    together = torch.as_tensor(story[:, None] == story, device=vectors.device)
    fellows = together & ~torch.eye(len(story), dtype=torch.bool, device=vectors.device)
    labelled, same = cosines[first, second], together[first, second]

    positive = cosines.masked_fill(~fellows, 1).amin(dim=1)
    negative = cosines.masked_fill(together, -1).amax(dim=1)
    if same.any():
        positive = torch.where(fellows.any(dim=1), positive, labelled[same].mean())
    if not same.all():
        negative = torch.where(
            fellows.any(dim=1), negative.maximum(labelled[~same].mean()), negative
        )
    return nn.functional.softplus(negative - positive + _MARGIN, beta=_SHARPNESS).mean()


def _judge(cosines: Floats, same: NDArray[np.bool_]) -> dict[str, float]:
    """No threshold is fitted yet, so only the order of the pairs counts."""
    curve = Curve.of(cosines, same)
    return {"average precision": curve.average_precision, "best F1": float(curve.f1.max())}


def _with_dense_layer(base: Encoder) -> Encoder:
    """A new layer begins as the identity, so that training starts from the base's own vectors."""
    if any(layer for layer, _ in base.pooling.steps):
        return base
    extended = Encoder(base.model, pooling="mean", max_tokens=base.max_tokens)
    width = base.engine.manifest["config"]["hidden_size"] * len(base.pooling.modes)
    extended.engine.tensors["dense.weight"] = np.eye(width, dtype=np.float32)
    extended.pooling = replace(base.pooling, steps=[("dense", "Identity"), ("", "Normalize")])
    return extended
