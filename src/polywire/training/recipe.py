"""What a recipe hands to the training loop, and what it gets back."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeAlias, TypeVar

import numpy as np
import polars as pl
import torch
from accelerate import PartialState

from polywire.records import Indices

Batch = TypeVar("Batch")
Gain: TypeAlias = tuple[str, float | None, float]
"""A score's name, and its values before and after training."""


@dataclass(frozen=True, kw_only=True)
class Recipe(Generic[Batch]):
    """A model, its data and its loss."""

    model: torch.nn.Module
    """Every module that the loss uses. Parameters that require no gradient stay as they are."""
    batches: Callable[[np.random.Generator], Iterable[Batch]]
    """One epoch, lazily. It draws on no other randomness, because a resumed run replays it."""
    loss: Callable[[Batch], torch.Tensor]
    """A batch's mean loss. It puts its tensors on `device_of(model)`, and may use torch's RNG."""
    batches_per_epoch: int | None = None
    """None for a stream, whose learning rate decays only if `max_steps` is set."""
    validate: Callable[[], Mapping[str, float]] | None = None
    """Scores on held-out data. The first one chooses the weights that are kept."""
    lower_is_better: bool = False
    learning_rates: Mapping[str, float] = field(default_factory=dict)
    """Peak rates for parameters whose names start with these prefixes."""
    identity: Mapping[str, object] = field(default_factory=dict)
    """JSON values that define the run (base model, options, a `digest` of the data).
    A checkpoint made with other values is refused."""


@dataclass(frozen=True, slots=True)
class Validation:
    """The state of a run at one step."""

    step: int
    loss: float | None
    """The mean training loss since the validation before."""
    scores: dict[str, float]


@dataclass
class History:
    """How far a run has come."""

    step: int = 0
    epoch: int = 0
    steps_into_epoch: int = 0
    seconds: float = 0.0
    loss_sum: float = 0.0
    validations: list[Validation] = field(default_factory=list)
    """The first one scores the untrained model."""
    best: int = 0
    """Which validation's weights the model ends with."""
    finished: bool = False

    @property
    def before(self) -> dict[str, float]:
        return self.validations[0].scores

    @property
    def after(self) -> dict[str, float]:
        return self.validations[self.best].scores

    def gains(self, stage: str = "") -> list[Gain]:
        return [(stage + name, score, self.after[name]) for name, score in self.before.items()]


def is_first_process() -> bool:
    """Under `accelerate launch`, it alone writes and prints."""
    return bool(PartialState().is_main_process)


def gains_table(gains: Iterable[Gain]) -> pl.DataFrame | None:
    """What a recipe returns to the first process."""
    schema = {"score": pl.String, "before": pl.Float64, "after": pl.Float64}
    return pl.DataFrame(list(gains), schema, orient="row") if is_first_process() else None


def shuffled_batches(count: int, size: int, random: np.random.Generator) -> Iterator[Indices]:
    """One epoch of row numbers."""
    order = random.permutation(count)
    for start in range(0, count, size):
        yield order[start : start + size]


def digest(values: Iterable[str | bytes]) -> str:
    """A short fingerprint of a recipe's data."""
    hasher = hashlib.blake2b(digest_size=8)
    for value in values:
        hasher.update(value.encode() if isinstance(value, str) else value)
        hasher.update(b"\0")
    return hasher.hexdigest()


def device_of(model: torch.nn.Module) -> torch.device:
    """Where the loop has put the model, for tensors that a loss or a validation makes itself."""
    return next(model.parameters()).device


def without_dropout(model: torch.nn.Module) -> None:
    for module in model.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
