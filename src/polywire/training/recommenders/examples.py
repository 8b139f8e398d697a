"""What a step learns from: clicks among sampled non-clicks of their impression, and their loss."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch

from polywire.recommend.impressions import Labelled
from polywire.recommend.lists import Flags, Lists
from polywire.records import Indices
from polywire.training.recipe import shuffled_batches

_NEGATIVES_A_CLICK = 4


@dataclass(frozen=True)
class Objective:
    temperature: float
    whole_impressions: bool
    """An example holds all of an impression's clicks, where otherwise it holds one."""


CROSS_ENTROPY = Objective(1.0, whole_impressions=False)
# The NaSE paper's temperature.
SUPERVISED_CONTRASTIVE = Objective(0.38, whole_impressions=True)


@dataclass(frozen=True)
class Batch:
    rows: Indices
    """Each example's impression."""
    entries: Indices
    """A padded row for each example, of places in the log's flat candidates."""
    real: Flags


class Examples:
    """Non-clicks are drawn anew each epoch."""

    def __init__(self, labelled: Labelled, objective: Objective, batch_size: int) -> None:
        self._labelled, self._objective, self._batch_size = labelled, objective, batch_size
        candidates, clicked = labelled.impressions.candidates, labelled.clicked
        entries = Lists.from_lengths(np.arange(len(clicked)), candidates.lengths)
        self._clicks, self._others = entries.where(clicked), entries.where(~clicked)
        self._rows = np.arange(len(labelled))
        if not objective.whole_impressions:
            self._rows = self._clicks.owners
            self._clicks = Lists.from_lengths(self._clicks.flat, np.ones_like(self._rows))
        self.batches_per_epoch = math.ceil(len(self._rows) / batch_size)

    def batches(self, random: np.random.Generator) -> Iterator[Batch]:
        for examples in shuffled_batches(len(self._rows), self._batch_size, random):
            lists = []
            for example in examples:
                clicks, others = self._clicks[example], self._others[self._rows[example]]
                sampled = random.permutation(others)[: _NEGATIVES_A_CLICK * len(clicks)]
                lists.append(np.concatenate([clicks, sampled]))
            yield Batch(self._rows[examples], *Lists.of(lists).padded())

    def loss(self, scores: torch.Tensor, batch: Batch) -> torch.Tensor:
        """The mean, over an example's clicks, of their negative log-softmax.

        With one click and a temperature of 1 that is the cross-entropy.
        """
        real = torch.as_tensor(batch.real, device=scores.device)
        clicked = (
            torch.as_tensor(self._labelled.clicked[batch.entries], device=scores.device) & real
        )
        logits = (scores.float() / self._objective.temperature).masked_fill(~real, -torch.inf)
        of_clicks = logits.log_softmax(dim=1).masked_fill(~clicked, 0)
        return -(of_clicks.sum(dim=1) / clicked.sum(dim=1)).mean()
