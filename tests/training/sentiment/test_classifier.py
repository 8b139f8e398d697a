import shutil

import numpy as np
import polars as pl
import pytest
from safetensors.numpy import load_file

from polywire import ToneModel
from polywire.errors import InputError
from polywire.sources.labelled import read_labelled
from tests.tiny_classifiers import toy_rows

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from polywire.training.sentiment.classifier import Method, with_validation  # noqa: E402


@pytest.fixture
def table(tmp_path):
    names = {"negative": "anger", "neutral": "calm", "positive": "joy"}
    rows = pl.DataFrame(toy_rows(count=150)).with_columns(pl.col("label").replace(names))
    rows.write_csv(tmp_path / "moods.csv")
    return tmp_path / "moods.csv"


@pytest.mark.parametrize(
    ("mode", "tuned", "changed"),
    [
        ("head", None, set()),
        ("lora", None, {"layer.0", "layer.1"}),
        ("lora", 1, {"layer.1"}),
        ("full", None, {"word_embeddings", "layer.0", "layer.1"}),
        ("full", 1, {"layer.1"}),
    ],
)
def test_an_export_predicts_what_was_learned(tiny_model, table, tmp_path, mode, tuned, changed):
    data = read_labelled([table])
    method = Method(base=str(tiny_model), mode=mode, tuned_layers=tuned)
    torch.manual_seed(0)
    learner = method.learners(data)()
    settings = method.settings(learning_rate=5e-3, epochs=6, batch_size=16)
    learner.fit(data.rows("train"), data.rows("validation"), settings)
    test = data.rows("test")
    learned = learner.logits(test).detach().softmax(dim=1).numpy()
    assert np.mean(learned.argmax(axis=1) == data.targets[test]) > 0.8

    learner.export(folder := tmp_path / "model")
    texts = [data.texts[row] for row in test]
    ours = [tone.probabilities for tone in ToneModel(folder, precision="float32").score(texts)]
    plain = transformers.pipeline("text-classification", str(folder))(texts, top_k=None)
    theirs = [{each["label"]: each["score"] for each in scores} for scores in plain]
    for found in (ours, theirs):
        ordered = [[row[label] for label in ("anger", "calm", "joy")] for row in found]
        np.testing.assert_allclose(ordered, learned, atol=0.03 if mode == "head" else 1e-4)

    before, after = (load_file(path / "model.safetensors") for path in (tiny_model, folder))
    differing = [name for name in before if not np.array_equal(before[name], after[f"bert.{name}"])]
    parts = ("word_embeddings", "layer.0", "layer.1")
    assert {part for part in parts if any(part in name for name in differing)} == changed
    assert all(after[f"bert.{name}"].shape == before[name].shape for name in before)


def test_the_command_writes_a_model_and_never_overwrites_it(cli, tiny_model, table, tmp_path):
    command = ("train", "sentiment", table, "--base", tiny_model, "-o", tmp_path / "model")
    assert "tunes no layers" in cli(*command, "--mode", "head", "--tuned-layers", 1).err
    assert "test macro-F1" in cli(*command, "--max-steps", 2).out
    assert "anger, calm, joy" in (tmp_path / "model" / "README.md").read_text()
    assert "not empty" in cli(*command).err


def test_damaged_weights_are_named(cli, tiny_model, table, tmp_path):
    base = shutil.copytree(tiny_model, tmp_path / "base")
    (base / "model.safetensors").write_text("cut short")
    outcome = cli("train", "sentiment", table, "--base", base, "-o", tmp_path / "model")
    assert "cannot use the model" in outcome.err


def test_a_base_without_a_setting_is_not_scored_as_the_built_in_model(cli, table):
    assert "use --model" in cli("eval", "sentiment", table, "--base", "my-model").err


def test_copies_of_a_text_are_held_out_together(tmp_path):
    pl.DataFrame(toy_rows() * 2).drop("split").write_csv(tmp_path / "all.csv")
    data = with_validation(read_labelled([tmp_path / "all.csv"]))
    taught, held = ({data.texts[row] for row in data.rows(p)} for p in ("train", "validation"))
    assert set(data.targets[data.rows("validation")]) == {0, 1, 2}
    assert not taught & held


def test_refuses_a_single_label(tmp_path):
    (tmp_path / "one.csv").write_text("text,label\nfine,joy\ngreat,joy\n")
    with pytest.raises(InputError, match="two labels"):
        with_validation(read_labelled([tmp_path / "one.csv"]))
