import json

import numpy as np
import polars as pl
import pytest

from polywire import Encoder
from polywire.errors import InputError
from tests.tiny_classifiers import toy_rows

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from polywire.training import post_stream  # noqa: E402
from polywire.training.post_stream import PostStream  # noqa: E402


@pytest.fixture
def corpus(tmp_path):
    texts = [row["text"] for row in toy_rows(count=300)]
    unfit = ["too short", "see this https://t.example/1"]
    pl.DataFrame({"text": [*texts, *unfit, "thanks @harbour authority"]}).write_csv(
        tmp_path / "posts.csv"
    )
    return tmp_path / "posts.csv"


@pytest.mark.parametrize("in_memory", [1000, 50])
def test_an_epoch_has_every_fit_text_but_the_held_out(corpus, monkeypatch, in_memory):
    monkeypatch.setattr(post_stream, "TEXTS_IN_MEMORY", in_memory)
    posts = PostStream([corpus])
    taught = {text for batch in posts.batches(8, np.random.default_rng(0)) for text in batch}
    fit = {row["text"] for row in toy_rows(count=300)} | {"thanks @user authority"}
    assert posts.held_out
    assert taught == fit - set(posts.held_out)
    assert (posts.count is None) == (in_memory == 50)


def test_refuses_a_corpus_with_nothing_fit(tmp_path):
    (tmp_path / "posts.csv").write_text("text\nhi\nhttp://t.example a b c\n")
    with pytest.raises(InputError, match="three words"):
        PostStream([tmp_path / "posts.csv"])


@pytest.mark.parametrize("in_memory", [1000, 200])
def test_stops_by_itself_with_a_lower_loss_and_embeds_by_the_mean(
    cli, tiny_model, corpus, tmp_path, monkeypatch, in_memory
):
    monkeypatch.setattr(post_stream, "TEXTS_IN_MEMORY", in_memory)
    monkeypatch.setattr("polywire.training.settings._MOST_STEPS_A_VALIDATION", 20)
    folder = tmp_path / "model"
    options = ("--learning-rate", 0.01, "--patience", 1, "--json")
    printed = cli("train", "mlm", corpus, "--base", tiny_model, "-o", folder, *options).out
    [loss] = json.loads(printed)
    assert loss["after"] < loss["before"] / 2

    model = transformers.AutoModelForMaskedLM.from_pretrained(folder)
    inputs = transformers.AutoTokenizer.from_pretrained(folder)("cargo ship", return_tensors="pt")
    mean = model.base_model(**inputs).last_hidden_state.mean(dim=1).detach()
    vector = Encoder(folder, precision="float32").encode(["cargo ship"])
    np.testing.assert_allclose(vector, mean / mean.norm(), atol=1e-4)
