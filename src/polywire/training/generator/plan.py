"""What `train generator` is asked to do. This module needs no torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias, get_args

from polywire.errors import InputError
from polywire.generation.tasks import DEFAULT_INPUT_TOKENS, Task, check_task
from polywire.training.settings import MixedPrecision, Settings

Stage: TypeAlias = Literal["denoise", "english", "meta"]
Method: TypeAlias = Literal["maml", "first-order", "fine-tune", "enz"]

_VALIDATIONS_A_STAGE = 5


@dataclass(frozen=True, kw_only=True)
class Plan:
    """The meta stage's rates and sizes are those of the authors' released code."""

    task: Task
    base: str = "google/mt5-small"
    stages: Sequence[Stage] = get_args(Stage)
    method: Method = "maml"
    """fine-tune is the paper's FTZmT5 baseline, and enz its EnZmT5, which has no meta stage."""
    meta_languages: Sequence[str] = ()
    """By default, the centroids of the languages' clusters."""
    clusters: int | None = None
    learned: Path | None = None
    """Learned language vectors, which clustering fuses with syntax."""
    max_input_tokens: int | None = None
    """By default the base's own."""
    denoise_steps: int = 2000
    epochs: int = 3
    """Of the English stage, the only one that passes over its data."""
    max_steps: int | None = None
    """Of each stage."""
    batch_size: int = 8
    accumulate: int = 1
    learning_rate: float = 3e-4
    """Of the first two stages."""
    meta_steps: int = 2000
    outer_rate: float = 1e-4
    inner_rate: float = 1e-5
    inner_steps: int = 2
    shots: int = 2
    """The size of each support set, and of each query set."""
    validate_every: int | None = None
    patience: int | None = None
    mixed_precision: MixedPrecision = "auto"
    seed: int = 0

    def __post_init__(self) -> None:
        check_task(self.task)
        for values, choices in ((self.stages, Stage), ([self.method], Method)):
            for value in set(values) - set(get_args(choices)):
                raise InputError(f"{value!r} is not one of {', '.join(get_args(choices))}")
        if not self.active_stages:
            raise InputError("there is no stage to run: the enz method has no meta stage")
        if self.mixed_precision == "fp16":
            raise InputError("T5 overflows in fp16: choose bf16, or no mixed precision")
        for name in ("inner_rate", "inner_steps", "shots"):
            if not getattr(self, name) > 0:
                raise InputError(f"{name.replace('_', ' ')} must be above 0")
        if not 32 <= (self.max_input_tokens or DEFAULT_INPUT_TOKENS) <= 16_384:
            raise InputError("max input tokens must be from 32 to 16,384")
        for stage in self.active_stages:
            self.settings(stage)

    @property
    def active_stages(self) -> list[Stage]:
        """In the order in which they run."""
        left_out = "meta" if self.method == "enz" else None
        return [stage for stage in get_args(Stage) if stage in self.stages and stage != left_out]

    def settings(self, stage: Stage) -> Settings:
        own = {"denoise": self.denoise_steps, "english": None, "meta": self.meta_steps}[stage]
        length = min((steps for steps in (own, self.max_steps) if steps is not None), default=None)
        # An inner step is far smaller than half precision's rounding of a weight.
        is_maml = stage == "meta" and self.method != "fine-tune"
        return Settings(
            learning_rate=self.outer_rate if stage == "meta" else self.learning_rate,
            epochs=self.epochs if stage == "english" else None,
            max_steps=length,
            batch_size=self.batch_size,
            accumulate=self.accumulate,
            validate_every=self.validate_every
            or (length and max(1, length // _VALIDATIONS_A_STAGE)),
            patience=self.patience,
            mixed_precision="no" if is_maml else self.mixed_precision,
            seed=self.seed,
        )
