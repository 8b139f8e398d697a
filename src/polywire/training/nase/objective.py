"""The encoder in training, with the loss of each task."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from polywire.records import Floats
from polywire.training.backbone import Backbone
from polywire.training.nase.decoder import TiedDecoder
from polywire.training.nase.sampling import Batch
from polywire.training.recipe import without_dropout

# LaBSE's own loss has this additive margin. The scale is sentence-transformers' usual one.
_MARGIN = 0.3
_SCALE = 20.0
_ENCODED_AT_ONCE = 1024


class Student(nn.Module):
    def __init__(self, backbone: Backbone, decoder: TiedDecoder | None, contrastive: float) -> None:
        super().__init__()
        self.backbone, self.decoder, self._contrastive = backbone, decoder, contrastive
        # Drawing dropout's masks takes a large share of a CPU's step, and runs here are short.
        without_dropout(self)

    def loss(self, batch: Batch) -> torch.Tensor:
        vectors = self.backbone(batch.inputs)
        if self.decoder is None:
            return contrastive_loss(vectors, self.backbone(batch.targets))
        targets = self.backbone.token_ids(batch.targets)
        loss: torch.Tensor = self.decoder(self.backbone.transformer, vectors, targets)
        if batch.task == "mt" and self._contrastive:
            return loss + self._contrastive * contrastive_loss(
                vectors, self.backbone(batch.targets)
            )
        return loss

    def encode(self, texts: Sequence[str]) -> Floats:
        starts = range(0, len(texts), _ENCODED_AT_ONCE)
        parts = (self.backbone(texts[start : start + _ENCODED_AT_ONCE]) for start in starts)
        return np.concatenate([part.cpu().numpy() for part in parts])


def contrastive_loss(first: torch.Tensor, second: torch.Tensor) -> torch.Tensor:
    """Each text must pick out its translation in the batch by a margin, in both directions."""
    with torch.autocast(first.device.type, enabled=False):
        right = torch.arange(len(first), device=first.device)
        logits = _SCALE * (first @ second.T - _MARGIN * (right[:, None] == right))
        entropy = nn.functional.cross_entropy
        return (entropy(logits, right) + entropy(logits.T, right)) / 2
