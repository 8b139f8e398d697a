"""The README of a trained model: its data, settings and scores, in the hub's format."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path

from polywire.training.recipe import History
from polywire.training.settings import Settings


@dataclass(frozen=True, kw_only=True)
class ModelCard:
    """What someone who is handed a model folder needs to know about it."""

    title: str
    summary: str
    base_model: str
    usage: str
    """A command that uses the model."""
    data: Mapping[str, object]
    """File names and counts. Cards get published, so no full paths and no text from the data."""
    options: Mapping[str, object] = field(default_factory=dict)
    """The recipe's own settings."""
    stages: Mapping[str, tuple[Settings, History]]
    scores: Mapping[str, float] = field(default_factory=dict)
    """Any scores beyond those of validation."""

    def markdown(self) -> str:
        is_local = Path(self.base_model).exists()
        base = Path(self.base_model).resolve().name if is_local else self.base_model
        header = "tags: [polywire]" + ("" if is_local else f"\nbase_model: {json.dumps(base)}")
        parts = [
            f"---\n{header}\n---",
            f"# {self.title}",
            f"{self.summary} Trained from `{base}` with polywire {version('polywire')}.",
            f"```sh\n{self.usage}\n```",
            "The terms of the base model and of the data also apply to these weights.",
        ]
        tables = {"Data": self.data, "Options": self.options, "Scores": self.scores}
        for heading, values in tables.items():
            if values:
                parts += [f"## {heading}", _table(["Name", "Value"], list(values.items()))]
        for name, (settings, history) in self.stages.items():
            parts += [f"## {name}", *_stage(settings, history)]
        return "\n\n".join(parts) + "\n"


def _stage(settings: Settings, history: History) -> list[str]:
    kept = history.validations[history.best].step
    rows = [(entry.step, entry.loss, *entry.scores.values()) for entry in history.validations]
    return [
        _table(["Setting", "Value"], list(asdict(settings).items())),
        f"{history.step} steps took {history.seconds:.0f} s. The weights are those of step {kept}.",
        _table(["Step", "Training loss", *history.before], rows),
    ]


def _table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(map(_cell, line)) + " |" for line in lines)


def _cell(value: object) -> str:
    text = f"{value:.4g}" if isinstance(value, float) else "" if value is None else str(value)
    return " ".join(text.split()).replace("|", r"\|").replace("<", "&lt;")
