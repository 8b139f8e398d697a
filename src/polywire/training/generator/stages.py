"""Running the stages of a plan into one model folder, resumably."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl
import torch

from polywire.errors import ModelError
from polywire.generation.spelling import spelling_fault
from polywire.generation.tasks import Example
from polywire.progress import log
from polywire.training.folder import ModelFolder
from polywire.training.generator.data import ByLanguage
from polywire.training.generator.denoising import denoising_recipe
from polywire.training.generator.english import english_recipe
from polywire.training.generator.meta import meta_recipe
from polywire.training.generator.plan import Plan, Stage
from polywire.training.generator.student import Student
from polywire.training.loop import train
from polywire.training.model_card import ModelCard
from polywire.training.recipe import History, Recipe, digest, gains_table
from polywire.training.settings import Settings

_HEADINGS = {"denoise": "Denoising", "english": "English", "meta": "Centroid languages"}


def run_stages(
    plan: Plan, data: Mapping[Stage, ByLanguage], output: str | Path
) -> pl.DataFrame | None:
    """Each stage's held-out loss, unless the folder was finished before."""
    student = Student(plan.base, plan.task, plan.max_input_tokens)
    if fault := spelling_fault(student.tokens, plan.base, _examples(data)):
        raise ModelError(f"{fault}: choose a multilingual base such as google/mt5-small")
    identity = {**asdict(plan), "base": _fingerprint(student), "data": _digest(data)}
    del identity["learned"]  # a private path, whose effect is in the data
    folder = ModelFolder(output, identity)
    if folder.is_finished:
        log.info("%s already holds the result of this run", output)
        return None
    if torch.cuda.is_available() and not torch.cuda.is_bf16_supported(including_emulation=False):
        plan = replace(plan, mixed_precision="no")  # T5 overflows in this GPU's half precision

    finished = {}
    for stage, examples in data.items():
        log.info("%s stage: %s", stage, _counts(examples))
        recipe = replace(_recipe(stage, student, examples, plan), identity=identity)
        settings = plan.settings(stage)
        finished[_HEADINGS[stage]] = settings, train(recipe, settings, folder.checkpoint(stage))

    export = partial(student.export, knows_task=set(data) != {"denoise"})
    folder.finish(export, _card(plan, data, finished, folder.path))
    return gains_table(
        gain for name, (_, history) in finished.items() for gain in history.gains(f"{name}: ")
    )


def _recipe(stage: Stage, student: Student, examples: ByLanguage, plan: Plan) -> Recipe[Any]:
    if stage == "denoise":
        return denoising_recipe(student, examples, plan.batch_size)
    student.freeze_embeddings_and_decoder()
    if stage == "english":
        return english_recipe(student, examples, plan.batch_size)
    return meta_recipe(student, examples, plan)


def _fingerprint(student: Student) -> str:
    """Of the base's weights, since a path is private and its folder may have been trained again."""
    return digest(w.detach().flatten()[:256].numpy().tobytes() for w in student.model.parameters())


def _examples(data: Mapping[Stage, ByLanguage]) -> Iterator[Example]:
    return (e for groups in data.values() for group in groups.values() for e in group)


def _digest(data: Mapping[Stage, ByLanguage]) -> str:
    return digest(part for e in _examples(data) for part in (e.lang, e.text, e.answer, e.reference))


def _counts(examples: ByLanguage) -> str:
    return ", ".join(f"{lang} {len(group):,}" for lang, group in examples.items())


def _card(
    plan: Plan,
    data: Mapping[Stage, ByLanguage],
    stages: Mapping[str, tuple[Settings, History]],
    folder: Path,
) -> ModelCard:
    name = folder.resolve().name
    options = ["method", "inner_rate", "inner_steps", "shots"] if "meta" in data else []
    summary = f"A {plan.task} generator after these stages of Meta-XNLG: {', '.join(data)}."
    usage = f"polywire generate {plan.task} FILE --model {name}"
    if set(data) == {"denoise"}:
        summary = "A base for generators, after Meta-XNLG's denoising with language tags."
        usage = f"polywire train generator FILE --base {name} --stages english,meta -o FOLDER"
    return ModelCard(
        title=name,
        summary=summary,
        base_model=plan.base,
        usage=usage,
        data={_HEADINGS[stage]: _counts(examples) for stage, examples in data.items()},
        options={key.replace("_", " "): getattr(plan, key) for key in options},
        stages=stages,
    )
