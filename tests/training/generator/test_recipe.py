import json
from dataclasses import replace

import pytest
import torch
from transformers import AutoModelForSeq2SeqLM

from polywire import Generator
from polywire.errors import InputError, ModelError, OutputError
from polywire.generation.tasks import Example
from polywire.training.generator import meta
from polywire.training.generator.data import by_language, hold_out
from polywire.training.generator.plan import Plan
from polywire.training.generator.recipe import train_generator
from tests.tiny_generators import records, sentence

LABELLED = [
    Example(row["text"], lang, reference=row["summary"])
    for lang in ("en", "de")
    for row in records(lang, 16)
]
TWENTY = [Example(sentence("de", seed), "de", reference="Wasser") for seed in range(20)]
TEXTS = [Example(sentence("sw", seed), "sw") for seed in range(8)]


@pytest.fixture
def plan(tiny_mt5):
    sizes = {"denoise_steps": 2, "epochs": 1, "meta_steps": 2, "inner_steps": 1}
    return Plan(task="summary", base=str(tiny_mt5), mixed_precision="no", **sizes)


def weights(folder):
    return AutoModelForSeq2SeqLM.from_pretrained(folder).state_dict()


def moved(before, after):
    return {name for name in before if not torch.equal(before[name], after[name])}


def test_stages_alone_equal_a_run_that_was_stopped_and_resumed(plan, tmp_path, monkeypatch):
    base = plan.base
    for stage in plan.stages:
        train_generator(LABELLED, TEXTS, tmp_path / stage, replace(plan, base=base, stages=[stage]))
        before, after, base = weights(base), weights(tmp_path / stage), str(tmp_path / stage)
        encoder = {n for n in before if n.startswith("encoder.") and "embed_tokens" not in n}
        assert moved(before, after) == (set(before) if stage == "denoise" else encoder)
    with pytest.raises(ModelError, match="trained for denoising only"):
        Generator(tmp_path / "denoise").template("summary")

    def stop(*_arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(meta, "adapted_loss", stop)
        with pytest.raises(KeyboardInterrupt):
            train_generator(LABELLED, TEXTS, tmp_path / "whole", plan)
    monkeypatch.setattr("polywire.training.generator.denoising.corrupt", stop)
    train_generator(LABELLED, TEXTS, tmp_path / "whole", plan)
    assert not moved(weights(tmp_path / "meta"), weights(tmp_path / "whole"))

    train_generator(LABELLED, TEXTS, tmp_path / "whole", plan)
    with pytest.raises(OutputError, match="not empty"):
        train_generator(LABELLED, TEXTS, tmp_path / "whole", replace(plan, method="enz"))


def test_the_command_trains_on_centroids_a_model_that_generates(tiny_t5, tmp_path, cli):
    files = {"labelled": ["en", "de", "fr"], "plain": ["sw"]}
    for name, languages in files.items():
        rows = [row for lang in languages for row in records(lang, 20)]
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    model = tmp_path / "model"
    done = cli(
        *("train", "generator", tmp_path / "labelled.jsonl", "--text", tmp_path / "plain.jsonl"),
        *("--base", tiny_t5, "-o", model, "--method", "first-order", "-k", 1),
        *("--denoise-steps", 1, "--max-steps", 3, "--meta-steps", 1, "--max-input-tokens", 48),
    )
    assert done.status == 0, done.err
    assert "denoise stage: de 20, en 20, fr 20, sw 20" in done.err
    assert "meta stage: fr 20\n" in done.err
    assert "English: held-out loss" in done.out
    assert not any(str(tmp_path.parent) in file.read_text() for file in model.glob("*.json"))
    assert Generator(model).template("summary") == "<f{lang}> <2{lang}> summarize: {text}"
    refused = cli("generate", "headline", tmp_path / "plain.jsonl", "--model", model)
    assert "trained for summary only" in refused.err


def test_a_base_that_cannot_spell_a_language_is_refused_before_training(plan, tmp_path):
    russian = [Example(f"Правительство сообщило о наводнении {n}", "ru") for n in range(8)]
    with pytest.raises(ModelError, match=r"over 1% unknown tokens in Russian \(\d+\.\d%\): "):
        train_generator(LABELLED, russian, tmp_path / "model", plan)
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize(
    ("labelled", "changes", "message"),
    [
        (LABELLED[16:], {}, "labelled in English"),
        (LABELLED[:16], {}, "other than English"),
        (LABELLED[:19], {}, "at least 4 labelled in German"),
        (LABELLED, {"meta_languages": ["Swahili"]}, "in Swahili, and the input has 0"),
        ([*LABELLED[:16], *TWENTY], {"shots": 10}, "at least 20 .* has 19 to train on"),
        (LABELLED, {"mixed_precision": "fp16"}, "overflows"),
        (LABELLED, {"stages": ["englsh"]}, "not one of"),
        (LABELLED, {"stages": ["meta"], "method": "enz"}, "no stage"),
    ],
)
def test_a_run_that_cannot_work_says_why(plan, tmp_path, labelled, changes, message):
    with pytest.raises(InputError, match=message):
        train_generator(labelled, TEXTS, tmp_path / "model", replace(plan, **changes))


def test_max_steps_bounds_every_stage():
    plan = Plan(task="summary", denoise_steps=5, max_steps=20)
    assert [plan.settings(stage).max_steps for stage in plan.stages] == [5, 20, 20]


def test_no_passage_is_both_trained_and_validated_on():
    asked = [Example(sentence("en", n), "en", answer) for n in range(100) for answer in "ab"]
    kept, held = hold_out(by_language([*asked, Example("stray", "gd")]))
    assert list(kept) == ["en"]
    assert len(held) == 10
    assert not {example.text for example in held} & {example.text for example in kept["en"]}
