"""How a model is optimised, whatever the recipe. This module needs no torch."""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias

from polywire.errors import InputError

MixedPrecision: TypeAlias = Literal["auto", "no", "bf16", "fp16"]

# BERT's own warm-up is 10,000 steps for a million; runs of unknown length here are far shorter.
_OPEN_ENDED_WARMUP_STEPS = 100
# An epoch of a large set is too long to go without keeping the best weights.
_MOST_STEPS_A_VALIDATION = 1000


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    """AdamW's settings, and when to validate and stop. A step is one update of the weights."""

    learning_rate: float
    epochs: int | None = None
    """None goes on until `max_steps` or `patience` ends the run."""
    max_steps: int | None = None
    batch_size: int = 32
    """The recipe makes its batches this large."""
    warmup: float = 0.06
    """The share of all steps over which the rate rises, as in RoBERTa's fine-tuning."""
    weight_decay: float = 0.01
    accumulate: int = 1
    """Batches per step, on each process."""
    mixed_precision: MixedPrecision = "auto"
    seed: int = 0
    validate_every: int | None = None
    """In steps. None validates after each epoch, unless those are long or of unknown length."""
    patience: int | None = None
    """Stop after this many validations in a row without a new best score."""

    def __post_init__(self) -> None:
        counts = ("epochs", "max_steps", "batch_size", "accumulate", "validate_every", "patience")
        for name in ("learning_rate", *counts):
            value = getattr(self, name)
            if value is not None and not value > 0:
                raise InputError(f"{name.replace('_', ' ')} must be above 0, not {value}")
        if self.seed < 0:
            raise InputError(f"the seed must be 0 or more, not {self.seed}")
        if self.epochs is None and self.max_steps is None and self.patience is None:
            raise InputError("training would never end: set epochs, max steps or patience")

    def total_steps(self, batches_per_epoch: int | None, processes: int) -> int | None:
        """The length of the run, if it can be known beforehand."""
        if batches_per_epoch is None or self.epochs is None:
            return self.max_steps
        planned = self.epochs * self._steps(batches_per_epoch, processes)
        return min(planned, self.max_steps or planned)

    def steps_a_validation(self, batches_per_epoch: int | None, processes: int) -> int | None:
        """None for a validation after each epoch."""
        epoch = self._steps(batches_per_epoch, processes) if batches_per_epoch else math.inf
        usual = _MOST_STEPS_A_VALIDATION if epoch > _MOST_STEPS_A_VALIDATION else None
        return self.validate_every or usual

    def rate_factor(self, step: int, total: int | None) -> float:
        """The share of the peak rate for the update that follows `step` finished ones."""
        if total is None:
            return min(1.0, (step + 1) / _OPEN_ENDED_WARMUP_STEPS) if self.warmup else 1.0
        rising = int(self.warmup * total)
        if step < rising:
            return (step + 1) / rising
        return 1 - min(1.0, (step - rising) / max(1, total - rising))

    def _steps(self, batches: int, processes: int) -> int:
        return math.ceil(batches / (self.accumulate * processes))
