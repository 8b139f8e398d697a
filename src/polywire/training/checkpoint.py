"""The whole state of a run in one safetensors file, which is replaced atomically."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from polywire.errors import InputError, OutputError
from polywire.sources.output import atomic_path
from polywire.training.recipe import History, Validation

_FORMAT = 1

Tensors = dict[str, torch.Tensor]


@dataclass
class RunState:
    """Everything that changes during training. Frozen weights are not part of it."""

    model: torch.nn.Module
    optimizer: torch.optim.Optimizer
    scaler: torch.amp.GradScaler | None
    identity: Mapping[str, object]
    history: History = field(default_factory=History)
    best_weights: Tensors = field(default_factory=dict)

    def weights(self) -> Tensors:
        trained = {name: p for name, p in self.model.named_parameters() if p.requires_grad}
        saved = self.model.state_dict()
        buffers = {name: buffer for name, buffer in self.model.named_buffers() if name in saved}
        return {name: tensor.detach() for name, tensor in (trained | buffers).items()}

    def remember_best(self) -> None:
        self.best_weights = {name: t.to("cpu", copy=True) for name, t in self.weights().items()}

    def finish(self) -> None:
        """Put the best weights in the model, and let go of what only further steps would need."""
        self.model.load_state_dict(self.best_weights, strict=False)
        self.best_weights = {}
        self.optimizer.state.clear()
        self.history.finished = True

    def save(self, path: Path) -> None:
        groups = {"weights": self.weights(), "best": self.best_weights}
        groups |= {str(n): moments for n, moments in self.optimizer.state_dict()["state"].items()}
        tensors = {
            f"{group}/{name}": tensor.cpu().contiguous()
            for group, members in groups.items()
            for name, tensor in members.items()
        }
        record = {
            "identity": self._identity(),
            "history": asdict(self.history),
            "scaler": self.scaler.state_dict() if self.scaler else None,
        }
        try:
            with atomic_path(path) as draft:
                save_file(tensors, draft, {"run": json.dumps(record)})
        except SafetensorError as error:
            raise OutputError(f"cannot write the checkpoint {path}: {error}") from error

    def load(self, path: Path) -> None:
        groups: dict[str, Tensors] = {}
        try:
            with safe_open(path, "pt") as file:
                record = json.loads(file.metadata()["run"])
                self._check_identity(record["identity"], path)
                for key in file.offset_keys():
                    group, name = key.split("/", 1)
                    groups.setdefault(group, {})[name] = file.get_tensor(key)
        except SafetensorError as error:
            raise InputError(f"{path} is damaged ({error}): delete it to start again") from error
        self.model.load_state_dict(groups.pop("weights"), strict=False)
        self.best_weights = groups.pop("best", {})
        moments = {int(number): members for number, members in groups.items()}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": moments})
        if self.scaler and record["scaler"]:
            self.scaler.load_state_dict(record["scaler"])
        validations = [Validation(**entry) for entry in record["history"].pop("validations")]
        self.history = History(**record["history"], validations=validations)

    def _identity(self) -> dict[str, Any]:
        """The run's identity as it reads after a trip through JSON."""
        return dict(json.loads(json.dumps({"format": _FORMAT, **self.identity}, default=str)))

    def _check_identity(self, saved: Mapping[str, object], path: Path) -> None:
        wanted = self._identity()
        changed = [key for key in {**saved, **wanted} if saved.get(key) != wanted.get(key)]
        if changed:
            changes = ", ".join(f"{key} was {saved.get(key)}" for key in changed)
            raise InputError(
                f"{path} belongs to another run ({changes}): "
                "repeat that run's command to resume it, or choose another folder"
            )
