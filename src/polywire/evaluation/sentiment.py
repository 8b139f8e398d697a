"""Scoring a sentiment model on labelled texts, and XLM-T's settings of training and testing."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from statistics import fmean
from typing import Literal, TypeAlias

import numpy as np

from polywire.errors import InputError
from polywire.evaluation import classes
from polywire.progress import log, progress
from polywire.records import Indices
from polywire.sentiment.model import ToneModel
from polywire.sources.labelled import LabelledTexts

Setting: TypeAlias = Literal["monolingual", "bilingual", "multilingual", "zero-shot"]
Trainer: TypeAlias = Callable[[Indices, Indices, Indices], Indices]
"""Trains on some rows, validates on others, and returns its labels for the third."""
Grid: TypeAlias = dict[str, dict[str, float]]
"""Macro-F1 by what was trained on, and then by the language tested."""

ALL, ALL_OTHERS, ITSELF = "all", "all others", "itself"


@dataclass(frozen=True)
class ModelScores:
    """Scores run from 0 to 100."""

    texts: int
    macro_f1: dict[str, float]
    """By language."""
    mean_macro_f1: float
    accuracy: float
    calibration_error: float
    confusion: dict[str, dict[str, int]]
    """By true label, and then by the model's."""


def score_model(model: ToneModel, data: LabelledTexts, part: str | None = None) -> ModelScores:
    """On `part`; by default on the test part, or on everything if the data has none."""
    rows = data.rows(part or "test")
    if not len(rows):
        if part:
            raise InputError(f"the data has no {part} part")
        rows = np.arange(len(data.texts))
    own = _model_labels(data.labels, model.labels)
    tones = model.score([data.texts[row] for row in rows])
    # A text that the model cannot read counts as a blind guess.
    found = np.array([[tone.probabilities[n] if tone else 0 for n in own] for tone in tones]) + 1e-9
    probabilities = (found / found.sum(axis=1, keepdims=True)).astype(np.float32)
    truth, predicted = data.targets[rows], probabilities.argmax(axis=1)
    by_language = classes.f1_by_language(truth, predicted, data.languages[rows])
    counts = classes.confusion(truth, predicted, len(own)).tolist()
    return ModelScores(
        len(rows),
        by_language,
        fmean(by_language.values()),
        accuracy=100 * float(np.mean(truth == predicted)),
        calibration_error=classes.calibration_error(truth, probabilities),
        confusion={
            label: dict(zip(data.labels, row, strict=True))
            for label, row in zip(data.labels, counts, strict=True)
        },
    )


def _model_labels(wanted: Sequence[str], offered: Sequence[str]) -> list[str]:
    """The model's name for each of the data's labels."""
    by_name = {label.casefold(): label for label in offered}
    if all(label.casefold() in by_name for label in wanted):
        if len(wanted) < len(offered):
            if len(wanted) == 1:
                raise InputError(f"every text has the label {wanted[0]}: there is nothing to score")
            log.warning("the model chooses only among the data's labels: %s", ", ".join(wanted))
        return [by_name[label.casefold()] for label in wanted]
    numbers = [str(number) for number in range(len(offered))]
    if list(wanted) == numbers:
        pairs = ", ".join(map(" as ".join, zip(wanted, offered, strict=True)))
        log.warning("reading the label %s", pairs)
        return list(offered)
    raise InputError(
        f"the data's labels ({', '.join(wanted[:10])}) are not the model's "
        f"({', '.join(offered[:10])}): rename them, or number them from 0 in the model's order"
    )


def languages_of(data: LabelledTexts, settings: Collection[Setting]) -> list[str]:
    """The languages that can be trained on. Fails, before any training, if these are too few."""
    if not len(data.rows("test")):
        raise InputError("--setting needs a test part: files named test, or a split column")
    parts = [set(data.languages[data.rows(part)]) for part in ("train", "validation", "test")]
    languages = sorted(map(str, set.intersection(*parts)))
    needed = 2 if {"bilingual", "zero-shot"} & set(settings) else 1
    if len(languages) < needed:
        raise InputError(
            f"these settings need {needed} or more languages with train, validation and test "
            f"texts, and the data has {len(languages)}"
        )
    return languages


def score_settings(
    trainer: Trainer, data: LabelledTexts, settings: Collection[Setting]
) -> dict[Setting, Grid]:
    """Train a model for each set of languages that `settings` call for, and test it."""
    languages = languages_of(data, settings)
    tested = sorted(map(str, set(data.languages[data.rows("test")])))
    cells = [(name, *cell) for name in settings for cell in _cells(name, languages, tested)]
    targets: dict[frozenset[str], set[str]] = {}
    for *_, language, sources in cells:
        targets.setdefault(frozenset(sources), set()).add(language)

    def rows(part: str, among: Collection[str]) -> Indices:
        return np.flatnonzero((data.parts == part) & np.isin(data.languages, list(among)))

    scores = {}
    with progress("Training", len(targets), "models") as advance:
        for own, wanted in targets.items():
            test = rows("test", wanted)
            # Validation too keeps to the training languages, or zero-shot would not be.
            predicted = trainer(rows("train", own), rows("validation", own), test)
            scores[own] = classes.f1_by_language(
                data.targets[test], predicted, data.languages[test]
            )
            advance(1)
    grids: dict[Setting, Grid] = {name: {} for name in settings}
    for name, row, language, sources in cells:
        grids[name].setdefault(row, {})[language] = scores[frozenset(sources)][language]
    return grids


def _cells(
    setting: Setting, languages: list[str], tested: list[str]
) -> Iterator[tuple[str, str, list[str]]]:
    """Each cell's row, the language that it tests, and the languages that it trains on."""
    if setting == "monolingual":
        yield from ((ITSELF, language, [language]) for language in languages)
    elif setting == "multilingual":
        yield from ((ALL, language, languages) for language in tested)
    elif setting == "bilingual":
        for added, language in permutations(languages, 2):
            yield f"itself and {added}", language, [added, language]
    else:
        for source in languages:
            yield from ((source, language, [source]) for language in tested if language != source)
        for language in tested:
            yield ALL_OTHERS, language, [source for source in languages if source != language]
