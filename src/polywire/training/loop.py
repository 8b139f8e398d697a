"""The one training loop, on a CPU, a GPU or (under `accelerate launch`) several."""

import math
import time
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any, Generic

import numpy as np
import torch
from accelerate import Accelerator, PartialState
from accelerate.state import AcceleratorState
from accelerate.utils import DistributedDataParallelKwargs, broadcast_object_list

from polywire.errors import InputError, ModelError
from polywire.progress import log, progress
from polywire.training.checkpoint import RunState
from polywire.training.recipe import Batch, History, Recipe, Validation
from polywire.training.settings import MixedPrecision, Settings

CHECKPOINT_SECONDS = 120.0
_MAX_GRADIENT_NORM = 1.0


def train(recipe: Recipe[Batch], settings: Settings, checkpoint: Path | None = None) -> History:
    """Optimise `recipe.model` in place, and leave it with the weights that validated best.

    A run that finds its `checkpoint` goes on from there, and ends exactly as if it had never
    stopped. A finished run returns at once, so a recipe of several stages resumes as a whole.
    """
    try:
        run = _Run(recipe, settings)
        if checkpoint and checkpoint.exists():
            run.state.load(checkpoint)
            log.info("resuming from step %d", run.state.history.step)
        history = run.state.history
        if not history.finished:
            run.optimise(checkpoint)
    except torch.OutOfMemoryError as error:
        raise ModelError(
            f"the GPU ran out of memory with batches of {settings.batch_size}: "
            "halve --batch-size, and double --accumulate"
        ) from error
    run.release()
    if recipe.validate is None:
        log.warning("nothing is held out to validate on, so the last weights are kept unchecked")
    elif history.best == 0:
        log.warning(
            "training never beat the starting weights in validation, so it went back to them"
        )
    return history


class _Objective(torch.nn.Module, Generic[Batch]):
    """The loss as a forward pass, which is where accelerate puts autocast and gradient sharing."""

    def __init__(self, recipe: Recipe[Batch]) -> None:
        super().__init__()
        self.model = recipe.model
        self.loss = recipe.loss

    def forward(self, batch: Batch) -> torch.Tensor:
        return self.loss(batch)


class _Run(Generic[Batch]):
    def __init__(self, recipe: Recipe[Batch], settings: Settings) -> None:
        self.recipe, self.settings = recipe, settings
        self.accelerator = _accelerator(settings.mixed_precision)
        processes = self.accelerator.num_processes
        self.total = settings.total_steps(recipe.batches_per_epoch, processes)
        self.interval = settings.steps_a_validation(recipe.batches_per_epoch, processes)
        self.objective = self.accelerator.prepare(_Objective(recipe))
        optimizer = torch.optim.AdamW(_parameter_groups(recipe, settings), fused=True)
        self.optimizer = self.accelerator.prepare(optimizer)
        identity = {**recipe.identity, **asdict(settings), "processes": processes}
        self.state = RunState(recipe.model, optimizer, self.accelerator.scaler, identity)

    def optimise(self, checkpoint: Path | None) -> None:
        history = self.state.history
        saves = checkpoint if self.accelerator.is_main_process else None
        saved_at = time.monotonic()
        started = saved_at - history.seconds
        if not history.validations:
            self._validate()
        remaining = self.total and self.total - history.step
        with progress("training", remaining, "steps") as advance:
            for batches in self._steps():
                self._update(batches)
                if history.step % (self.interval or math.inf) == 0:
                    self._validate()
                advance(1)
                history.seconds = time.monotonic() - started
                if saves and time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
                    self.state.save(saves)
                    saved_at = time.monotonic()
        self._validate()
        self.state.finish()
        if saves:
            self.state.save(saves)

    def release(self) -> None:
        self.recipe.model.eval()
        self.accelerator.wait_for_everyone()
        self.accelerator.free_memory()

    def _steps(self) -> Iterator[list[Batch]]:
        """This process's batches for each remaining step."""
        history, processes = self.state.history, self.accelerator.num_processes
        per_step = self.settings.accumulate * processes
        while history.epoch != self.settings.epochs and not self._is_done():
            random = np.random.default_rng([self.settings.seed, history.epoch])
            stream = islice(self.recipe.batches(random), history.steps_into_epoch * per_step, None)
            while batches := list(islice(stream, per_step)):
                # Every process must join every update, even when an epoch's last step is short.
                yield batches[self.accelerator.process_index :: processes] or batches[:1]
                if self._is_done():
                    return
            if not history.steps_into_epoch:
                raise InputError("there is nothing to train on")
            history.epoch, history.steps_into_epoch = history.epoch + 1, 0
            if self.interval is None:
                self._validate()

    def _is_done(self) -> bool:
        history, patience = self.state.history, self.settings.patience
        since_best = len(history.validations) - 1 - history.best
        return history.step == self.settings.max_steps or since_best >= (patience or math.inf)

    def _update(self, batches: list[Batch]) -> None:
        history, accelerator = self.state.history, self.accelerator
        self._seed(history.step, accelerator.process_index)
        self.objective.train()
        mean_loss = 0.0
        for left, batch in zip(reversed(range(len(batches))), batches, strict=True):
            with accelerator.no_sync(self.objective) if left else nullcontext():
                loss = self.objective(batch) / len(batches)
                accelerator.backward(loss)
            mean_loss += loss.item()
        if not math.isfinite(mean_loss):
            raise ModelError(
                f"the loss became {mean_loss} at step {history.step + 1}: "
                "lower the learning rate, or turn mixed precision off"
            )
        accelerator.clip_grad_norm_(self.objective.parameters(), _MAX_GRADIENT_NORM)
        for group in self.optimizer.param_groups:
            group["lr"] = group["peak"] * self.settings.rate_factor(history.step, self.total)
        self.optimizer.step()
        self.optimizer.zero_grad()
        history.step += 1
        history.steps_into_epoch += 1
        history.loss_sum += mean_loss

    def _validate(self) -> None:
        history = self.state.history
        steps = history.step - history.validations[-1].step if history.validations else None
        if steps == 0:
            return
        loss = history.loss_sum / steps if steps else None
        scores = self._scores()
        history.validations.append(Validation(history.step, loss, scores))
        history.loss_sum = 0.0
        if not scores or steps is None or self._beats(scores, history.after):
            history.best = len(history.validations) - 1
            if scores:
                self.state.remember_best()
        shown = scores if loss is None else {"training loss": loss, **scores}
        if shown and self.accelerator.is_main_process:
            figures = ", ".join(f"{name} {value:.4g}" for name, value in shown.items())
            log.info("step %d: %s", history.step, figures)

    def _scores(self) -> dict[str, float]:
        if self.recipe.validate is None:
            return {}
        self._seed()  # the same draws each time, so that no random mask decides the best step
        self.objective.eval()
        with torch.no_grad(), self.accelerator.autocast():
            scores = {name: float(value) for name, value in self.recipe.validate().items()}
        # All processes must stop at the same step, so they all go by the first one's scores.
        return dict(broadcast_object_list([scores])[0])

    def _beats(self, scores: dict[str, float], best: dict[str, float]) -> bool:
        new, old = next(iter(scores.values())), next(iter(best.values()))
        return new < old if self.recipe.lower_is_better else new > old

    def _seed(self, *position: int) -> None:
        """Randomness follows from the position in the run, so resuming needs no generator state."""
        sequence = np.random.SeedSequence(self.settings.seed, spawn_key=position)
        torch.manual_seed(int(sequence.generate_state(1)[0]))


def _accelerator(precision: MixedPrecision) -> Any:
    AcceleratorState._reset_state()  # or the first run would fix the precision of later ones
    # Recipes may use different heads in different batches.
    sharing = DistributedDataParallelKwargs(find_unused_parameters=True, broadcast_buffers=False)
    if precision == "auto":
        precision = _native_precision(PartialState().device)
    try:
        return Accelerator(mixed_precision=precision, kwargs_handlers=[sharing])
    except ValueError as error:  # as for a precision that the device lacks
        raise InputError(f"cannot train on this machine: {error}") from error


def _native_precision(device: torch.device) -> MixedPrecision:
    """Half precision where the hardware has it. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    return "bf16" if device.type == "cpu" and torch.cpu._is_avx512_bf16_supported() else "no"


def _parameter_groups(recipe: Recipe[Batch], settings: Settings) -> list[dict[str, Any]]:
    """Parameters by peak rate and decay. Biases and norms do not decay, as in BERT."""
    groups: dict[tuple[float, float], list[torch.nn.Parameter]] = {}
    for name, parameter in recipe.model.named_parameters():
        if parameter.requires_grad:
            rates = (
                rate for start, rate in recipe.learning_rates.items() if name.startswith(start)
            )
            decay = settings.weight_decay if parameter.ndim > 1 else 0.0
            groups.setdefault((next(rates, settings.learning_rate), decay), []).append(parameter)
    return [
        {"params": parameters, "peak": peak, "weight_decay": decay}
        for (peak, decay), parameters in groups.items()
    ]
