import json
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

import polywire
from polywire.evaluation.clusters import bcubed
from polywire.stories.calibration import sample_rows
from polywire.stories.encoding import story_encoder
from polywire.stories.refitting import EVIDENCE, KINDS, Evidence, Refit
from polywire.stories.saved_score import SCORE_FILE, SavedScore
from polywire.training.stories.labels import Labels, read_labels
from polywire.training.stories.recalibrating import recalibrate
from polywire.training.stories.score_fit import fit_score, fit_weights
from tests.tiny_models import write_bert


def test_the_weights_that_made_the_labels_are_found_for_their_own_kind_of_pair():
    random, count = np.random.default_rng(0), 6000
    values = random.normal(0.3, list(EVIDENCE.values()), (count, len(EVIDENCE))).astype("f4")
    values[:, 0], within = 1, np.arange(count) > 1
    evidence = Evidence(values[:, 1], values, {KINDS[0]: within, KINDS[2]: ~within})
    truth = values[:, 1] + 12 * values[:, list(EVIDENCE).index("words")] - 3
    targets = (random.random(count) < expit(truth)).astype("f4")
    weights = fit_weights(evidence, targets, np.ones(count, bool))
    assert list(weights) == [KINDS[0]]
    assert np.abs(evidence.log_odds(weights) - truth)[within].mean() < 0.2


def test_a_few_labels_give_each_newsroom_its_own_idea_of_a_story(cli, desk, tiny_model, tmp_path):
    news = pl.read_csv(desk)
    news.head(120).write_csv(labelled := tmp_path / "labelled.csv")
    unseen = news.tail(120)
    for column in ("subject", "event"):
        folder = tmp_path / column
        arguments = ["--labels", column, "--score-only", "--base", tiny_model, "-o", folder]
        assert cli("train", "stories", labelled, *arguments).status == 0
        found = polywire.find_stories(unseen, model=folder)["story"]
        assert bcubed(found, unseen[column]).f1 > 0.9
        pairs = [{"a": f"n{n}", "b": f"n{n + 3}"} for n in range(120, 240, 6)]
        joined = polywire.score_pairs(unseen, pairs, model=folder)["same"].mean()
        assert joined > 0.8 if column == "subject" else joined < 0.2


def test_a_score_that_the_labels_cannot_improve_stays_the_default(desk, tiny_model):
    articles, first = read_labels(desk, column="event").articles, np.tile(np.arange(0, 120, 6), 2)
    same = np.arange(40) < 20
    labels = Labels.of_pairs(articles, first, first + np.where(same, 1, 120), same)
    fit = fit_score(labels, story_encoder(tiny_model))
    assert fit.before == fit.after == {"pairs": 1, "stories": 1}
    assert fit.refit == Refit()


def test_refitting_needs_no_torch_and_overwrites_nothing(cli, desk, tiny_model, tmp_path):
    arguments = ["train", "stories", desk, "--labels", "event", "--score-only", "--json"]
    arguments += ["--base", tiny_model, "-o", tmp_path]
    program = "import sys; sys.modules['torch'] = None; from polywire.cli.app import main; main()"
    printed = subprocess.check_output([sys.executable, "-c", program, *arguments])
    assert [row["score"] for row in json.loads(printed)] == ["default", "refitted"]
    assert "is not empty" in cli(*arguments).err


def test_recalibrating_needs_no_labels_and_no_second_build(tiny_model, tmp_path):
    folder = write_bert(tmp_path, seed=1)
    built = story_encoder(folder).engine.folder
    _, f1 = recalibrate(folder, story_encoder(tiny_model))
    after = polywire.find_stories(sample_rows(), model=folder)
    assert f1 == pytest.approx(bcubed(after["story"], after["event"]).f1)
    encoder = story_encoder(folder)
    assert encoder.engine.folder == built
    assert SavedScore.read(folder / SCORE_FILE).fingerprint == encoder.fingerprint
