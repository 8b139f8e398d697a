import json
import shutil
from dataclasses import replace

import pytest

from polywire.errors import ModelError
from polywire.stories.calibration import Calibration, calibrate, measure_calibration
from polywire.stories.refitting import Refit
from polywire.stories.saved_score import SCORE_FILE, SavedScore, open_encoder, refit_of
from tests.tiny_models import write_bert

REFIT = Refit(caution=2.0)


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    folder = write_bert(tmp_path_factory.mktemp("scored"))
    encoder = open_encoder(folder)
    score = SavedScore(
        fingerprint=encoder.fingerprint, space=encoder.space, scale=1.25, shift=0.5, refit=REFIT
    )
    save(folder, score.as_json())
    return folder


def save(folder, text):
    (folder / SCORE_FILE).parent.mkdir(parents=True, exist_ok=True)
    (folder / SCORE_FILE).write_text(text)


def test_an_encoder_runs_with_what_was_saved_for_it(scored):
    encoder = open_encoder(scored)
    assert (calibrate(encoder), refit_of(encoder)) == (Calibration(1.25, 0.5), REFIT)


def test_another_mode_is_calibrated_afresh_and_keeps_the_refit(scored):
    encoder = open_encoder(scored, fast=True)
    assert calibrate(encoder) == measure_calibration(encoder) != Calibration(1.25, 0.5)
    assert refit_of(encoder) == REFIT


def test_other_weights_never_run_with_it(scored, tmp_path, caplog):
    shutil.copytree(scored, tmp_path, dirs_exist_ok=True)
    encoder = open_encoder(write_bert(tmp_path, seed=1))
    assert (calibrate(encoder), refit_of(encoder)) == (measure_calibration(encoder), Refit())
    assert "fitted to other weights" in caplog.text


def test_a_score_alone_opens_the_encoder_that_it_names(scored, tmp_path):
    own = replace(SavedScore.read(scored / SCORE_FILE), refit=Refit(caution=4), encoder=str(scored))
    save(tmp_path, own.as_json())
    encoder = open_encoder(tmp_path)
    assert encoder.fingerprint == open_encoder(scored).fingerprint
    assert refit_of(encoder).caution == 4


@pytest.mark.parametrize(
    "change",
    [
        {"scale": "wide"},
        {"shift": float("nan")},
        {"encoder": 7},
        {"refit": None},
        {"refit": {"linking": {"by words alone": {"words": 1}}}},
        {"refit": {"linking": {"by luck": {}}}},
    ],
)
def test_a_damaged_file_is_named(scored, tmp_path, change):
    save(tmp_path, json.dumps(json.loads((scored / SCORE_FILE).read_text()) | change))
    with pytest.raises(ModelError, match=r"score\.json is damaged"):
        open_encoder(tmp_path)
