"""The folder that a recipe writes: checkpoints while it runs, then the model and its card."""

import json
import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from accelerate import PartialState
from safetensors import SafetensorError

from polywire.errors import OutputError
from polywire.training.model_card import ModelCard
from polywire.training.recipe import is_first_process

_UNFINISHED = "unfinished-run"
_RECEIPT = "training.json"


class ModelFolder:
    """A new or empty folder, or one that holds an unfinished run. Nothing else is overwritten.

    Given the `identity` of a run (JSON values), a folder that the same run has completed is
    accepted too, and `is_finished`. A command that trains several models resumes by that.
    """

    def __init__(self, path: str | Path, identity: Mapping[str, object] | None = None) -> None:
        self._receipt = json.dumps(identity, indent=1) if identity else None
        self.path = Path(path)
        self._checkpoints = self.path / _UNFINISHED
        try:
            names = [entry.name for entry in self.path.iterdir()] if self.path.exists() else []
            self.is_finished = bool(names) and _UNFINISHED not in names
            if not self.is_finished:
                self._checkpoints.mkdir(parents=True, exist_ok=True)
            elif _RECEIPT not in names or (self.path / _RECEIPT).read_text() != self._receipt:
                raise OutputError(f"{path} is not empty: delete it, or choose another folder")
        except OSError as error:
            raise OutputError(f"cannot write to {path}: {error.strerror}") from error

    def checkpoint(self, stage: str = "training") -> Path:
        """Where `train` keeps the state of one stage."""
        return self._checkpoints / f"{stage}.safetensors"

    def finish(self, export: Callable[[Path], object], card: ModelCard) -> None:
        """Write the model and its card, on one process. Checkpoints go last, so a kill is safe."""
        if is_first_process():
            try:
                export(self.path)
                (self.path / "README.md").write_text(card.markdown(), encoding="utf-8")
                if self._receipt:
                    (self.path / _RECEIPT).write_text(self._receipt)
                shutil.rmtree(self._checkpoints)
            except (OSError, SafetensorError) as error:
                raise OutputError(f"cannot write to {self.path}: {error}") from error
        PartialState().wait_for_everyone()

    def abandon(self) -> None:
        """For a run that gave no model, so that the next one may have other settings."""
        if is_first_process():
            with suppress(OSError):
                shutil.rmtree(self._checkpoints)
                self.path.rmdir()
