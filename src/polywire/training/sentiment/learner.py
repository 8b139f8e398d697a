"""What the three modes of training a classifier have in common."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np
import torch

from polywire.evaluation.classes import mean_f1
from polywire.records import Indices
from polywire.sources.labelled import LabelledTexts
from polywire.training.loop import train
from polywire.training.recipe import History, Recipe, digest
from polywire.training.settings import Settings
from polywire.training.token_batches import bucketed_batches, length_batches

Mode: TypeAlias = Literal["head", "lora", "full"]

_ROWS_A_PREDICTION = 64


@dataclass(frozen=True, kw_only=True)
class Learner:
    """A classifier of one set's texts, which it knows by their row numbers."""

    data: LabelledTexts
    model: torch.nn.Module
    logits: Callable[[Indices], torch.Tensor]
    lengths: Indices
    """Texts of like length share a batch."""
    export: Callable[[Path], None]
    """Writes a transformers sequence classifier. Nothing can be trained after that."""
    rate_factors: Mapping[str, float] = field(default_factory=dict)
    """Multiples of the learning rate, by the start of a parameter's name."""
    identity: Mapping[str, object]

    def fit(
        self, rows: Indices, validation: Indices, settings: Settings, checkpoint: Path | None = None
    ) -> History:
        data, batch_size = self.data, settings.batch_size
        # Macro-F1 counts every label alike, so the loss leans toward the rare ones.
        counts = np.bincount(data.targets[rows], minlength=len(data.labels)).clip(min=1)
        weights = torch.tensor(counts**-0.5, dtype=torch.float32)

        def loss(batch: Indices) -> torch.Tensor:
            logits = self.logits(rows[batch]).float()
            targets = torch.tensor(data.targets[rows[batch]], device=logits.device)
            return torch.nn.functional.cross_entropy(logits, targets, weights.to(logits.device))

        def validate() -> dict[str, float]:
            truth, languages = data.targets[validation], data.languages[validation]
            return {"macro-F1": mean_f1(truth, self.predict(validation), languages)}

        examples = (f"{data.labels[data.targets[row]]} {data.texts[row]}" for row in rows)
        recipe = Recipe(
            model=self.model,
            batches=lambda random: bucketed_batches(self.lengths[rows], batch_size, random),
            loss=loss,
            batches_per_epoch=-(-len(rows) // batch_size),
            validate=validate,
            learning_rates={k: v * settings.learning_rate for k, v in self.rate_factors.items()},
            identity={**self.identity, "data": digest(examples)},
        )
        return train(recipe, settings, checkpoint)

    @torch.no_grad()
    def predict(self, rows: Indices) -> Indices:
        predicted = np.empty(len(rows), dtype=np.intp)
        for batch in length_batches(self.lengths[rows], _ROWS_A_PREDICTION):
            predicted[batch] = self.logits(rows[batch]).argmax(dim=1).cpu().numpy()
        return predicted
