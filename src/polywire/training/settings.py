"""How a model is optimised, whatever the recipe. This module needs no torch."""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias

from polywire.errors import InputError

Schedule: TypeAlias = Literal["linear", "cosine", "constant"]
MixedPrecision: TypeAlias = Literal["auto", "no", "bf16", "fp16"]

# BERT's own warm-up is 10,000 steps for a million; runs of unknown length here are far shorter.
_OPEN_ENDED_WARMUP_STEPS = 100


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    """AdamW's settings, and when to validate and stop. A step is one update of the weights."""

    learning_rate: float
    epochs: int | None = 3
    """None goes on until `max_steps` or `patience` ends the run."""
    max_steps: int | None = None
    schedule: Schedule = "linear"
    warmup: float = 0.06
    """The share of all steps over which the rate rises, as in RoBERTa's fine-tuning."""
    weight_decay: float = 0.01
    max_gradient_norm: float = 1.0
    accumulate: int = 1
    """Batches per step, on each process."""
    mixed_precision: MixedPrecision = "auto"
    seed: int = 0
    validate_every: int | None = None
    """In steps. None validates after each epoch."""
    patience: int | None = None
    """Stop after this many validations in a row without a new best score."""

    def __post_init__(self) -> None:
        for name in ("learning_rate", "epochs", "max_steps", "accumulate", "validate_every"):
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
        planned = self.epochs * math.ceil(batches_per_epoch / (self.accumulate * processes))
        return min(planned, self.max_steps or planned)

    def rate_factor(self, step: int, total: int | None) -> float:
        """The share of the peak rate for the update that follows `step` finished ones."""
        if total is None:
            return min(1.0, (step + 1) / _OPEN_ENDED_WARMUP_STEPS) if self.warmup else 1.0
        rising = int(self.warmup * total)
        if step < rising:
            return (step + 1) / rising
        done = min(1.0, (step - rising) / max(1, total - rising))
        decays = {"linear": 1 - done, "cosine": (1 + math.cos(math.pi * done)) / 2, "constant": 1.0}
        return decays[self.schedule]
