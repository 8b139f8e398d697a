import json

import polars as pl
import pytest

from tests.tiny_classifiers import TONES, toy_rows, write_classifier
from tests.tiny_classifiers import tiny_tone as tiny_tone

pytestmark = pytest.mark.usefixtures("tiny_tone")


@pytest.fixture
def posts(tmp_path):
    file = tmp_path / "posts.csv"
    file.write_text("text,sentiment\nRates fell. The pier closed.,mine\n,\nWe were lucky,too\n")
    return file


@pytest.fixture
def labelled(tmp_path):
    pl.DataFrame(toy_rows("en") + toy_rows("de")).write_csv(tmp_path / "labelled.csv")
    return tmp_path / "labelled.csv"


def test_every_row_comes_back_with_its_tone(cli, posts, tmp_path):
    posts.write_text("text,sentiment\nThe pier closed,mine\n,empty\nWe were lucky,too\n")
    assert cli("sentiment", posts, "-o", tmp_path / "out.csv").status == 0
    table = pl.read_csv(tmp_path / "out.csv")
    assert table.columns == ["id", "text", "input_sentiment", "sentiment", *TONES, "error"]
    assert table["sentiment"].is_null().to_list() == [False, True, False]


def test_about_returns_its_evidence(cli, posts):
    printed = cli("sentiment", posts, "--about", "quay,pier", "-o", "-").out
    first, *_, last = map(json.loads, printed.splitlines())
    assert (first["evidence"], last["evidence"]) == (["The pier closed."], [])
    assert last["sentiment"] is None
    assert "Rates fell" not in cli("sentiment", posts, "--about", "pier").out
    assert "without a mention" in cli("sentiment", posts, "--about", "nobody").err


def test_another_model_brings_its_own_labels(cli, posts, tmp_path):
    model = write_classifier(tmp_path / "model", ["joy", "text"])
    row = json.loads(cli("sentiment", posts, "--model", model, "-o", "-").out.splitlines()[0])
    assert row["joy"] + row["label_text"] == pytest.approx(1, abs=1e-4)
    assert row["text"] == "Rates fell. The pier closed."


def test_eval_scores_the_test_part(cli, labelled):
    scores = json.loads(cli("eval", "sentiment", labelled, "--json").out)
    assert (scores["texts"], list(scores["macro_f1"])) == (36, ["de", "en"])
    assert "Confusion" in cli("eval", "sentiment", labelled).out


def test_eval_trains_each_setting_and_draws_it(cli, labelled, tiny_model, tmp_path):
    pytest.importorskip("torch")
    options = ("--setting", "all", "--base", tiny_model, "-o", tmp_path / "maps.html", "--json")
    grids = json.loads(cli("eval", "sentiment", labelled, *options).out)
    assert list(grids) == ["monolingual", "bilingual", "multilingual", "zero-shot"]
    assert f"{grids['zero-shot']['de']['en']:.1f}" in (tmp_path / "maps.html").read_text()


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (("--setting", "trilingual"), "monolingual, bilingual"),
        (("--setting", "all", "--model", "x"), "leave out --model"),
        (("-o", "maps.png"), ".html"),
    ],
)
def test_eval_refuses_before_any_work(cli, labelled, options, reason):
    assert reason in cli("eval", "sentiment", labelled, *options).err
