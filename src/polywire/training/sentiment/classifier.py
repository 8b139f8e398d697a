"""`polywire train sentiment`: a sequence classifier for any set of labels."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import torch

from polywire.errors import InputError
from polywire.evaluation.classes import mean_f1
from polywire.records import Indices
from polywire.sources.labelled import LabelledTexts
from polywire.training.folder import ModelFolder
from polywire.training.model_card import ModelCard
from polywire.training.recipe import gains_table
from polywire.training.sentiment.frozen import head_learners
from polywire.training.sentiment.learner import Learner, Mode
from polywire.training.sentiment.tuning import tuning_learner
from polywire.training.settings import Settings

_RATES: dict[Mode, float] = {"head": 3e-4, "lora": 3e-4, "full": 5e-5}
_EPOCHS: dict[Mode, int] = {"head": 10, "lora": 5, "full": 3}
_HELD_OUT = 0.1


@dataclass(frozen=True, kw_only=True)
class Method:
    """How a classifier is trained."""

    base: str
    mode: Mode = "full"
    tuned_layers: int | None = None
    """Only this many top layers learn, and no embeddings."""
    max_tokens: int = 128
    precision: str = "auto"
    """The engine's, in head mode."""

    def __post_init__(self) -> None:
        if self.mode == "head" and self.tuned_layers:
            raise InputError("--mode head tunes no layers: leave out --tuned-layers")

    def settings(self, **choices: Any) -> Settings:
        usual = Settings(learning_rate=_RATES[self.mode], epochs=_EPOCHS[self.mode], warmup=0.1)
        return replace(usual, **choices)

    def learners(self, data: LabelledTexts) -> Callable[[], Learner]:
        if self.mode == "head":
            return head_learners(self.base, data, self.max_tokens, self.precision)
        return partial(
            tuning_learner,
            self.base,
            data,
            lora=self.mode == "lora",
            tuned_layers=self.tuned_layers,
            max_tokens=self.max_tokens,
        )


def train_classifier(
    data: LabelledTexts, output: Path, method: Method, settings: Settings
) -> pl.DataFrame | None:
    """Write the model to `output`. Returns its macro-F1 on the parts that it did not learn from."""
    data = with_validation(data)
    folder = ModelFolder(output)
    torch.manual_seed(settings.seed)
    learner = method.learners(data)()
    rows, validation, test = data.rows("train"), data.rows("validation"), data.rows("test")
    history = learner.fit(rows, validation, settings, folder.checkpoint())
    gains = history.gains("validation ")
    if len(test):
        predicted = learner.predict(test)
        score = mean_f1(data.targets[test], predicted, data.languages[test])
        gains.append(("test macro-F1", None, score))
    card = ModelCard(
        title="Text classifier",
        summary="A sequence classifier. It expects handles as `@user` and links as `http`.",
        base_model=method.base,
        usage=f"polywire sentiment posts.csv --model {output.resolve().name}",
        data={
            "labels": ", ".join(data.labels),
            "languages": ", ".join(np.unique(data.languages)),
            "training texts": len(rows),
            "validation texts": len(validation),
            "test texts": len(test),
        },
        options={key: value for key, value in vars(method).items() if key != "base"},
        stages={"Training": (settings, history)},
        scores={name: after for name, _, after in gains},
    )
    folder.finish(learner.export, card)
    return gains_table(gains)


def trainer(
    data: LabelledTexts, method: Method, settings: Settings
) -> Callable[[Indices, Indices, Indices], Indices]:
    """A function that trains anew on some rows, validates on others, and labels yet others."""
    make = method.learners(data)

    def train_and_predict(rows: Indices, validation: Indices, test: Indices) -> Indices:
        torch.manual_seed(settings.seed)
        learner = make()
        learner.fit(rows, validation, settings)
        return learner.predict(test)

    return train_and_predict


def with_validation(data: LabelledTexts) -> LabelledTexts:
    """Texts of no stated part are for training. If none are for validation, a tenth is held out."""
    parts = np.where(data.parts == "", "train", data.parts).astype("U10")
    if len(np.unique(data.targets[parts == "train"])) < 2:
        raise InputError("training needs texts of at least two labels in the train part")
    if "validation" not in parts:
        # By a hash, so that a text's copies fall on one side and the order of rows is nothing.
        hashes = np.array([hashlib.blake2b(text.encode()).hexdigest()[:16] for text in data.texts])
        for target in range(len(data.labels)):
            own = (parts == "train") & (data.targets == target)
            distinct = np.unique(hashes[own])
            held = distinct[: min(int(np.ceil(_HELD_OUT * len(distinct))), len(distinct) - 1)]
            parts[(parts == "train") & np.isin(hashes, held)] = "validation"
        if "validation" not in parts:
            raise InputError("training needs at least two different texts for a label")
    return replace(data, parts=parts)
