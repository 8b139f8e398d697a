from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from polywire import Tone
from polywire.errors import InputError
from polywire.evaluation import classes
from polywire.evaluation.sentiment import score_model, score_settings
from polywire.sources.labelled import read_labelled
from tests.tiny_classifiers import TONES, toy_rows


def labelled(tmp_path, rows):
    pl.DataFrame(rows).write_csv(tmp_path / "rows.csv")
    return read_labelled([tmp_path / "rows.csv"])


def echoing():
    """A model whose label for a text is the text."""

    def score(texts):
        return [Tone(text, {name: float(name == text) for name in TONES}) for text in texts]

    return SimpleNamespace(labels=TONES, score=score)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1))
def test_macro_f1_is_scikit_learns(pairs):
    truth, predicted = np.array(pairs).T
    expected = 100 * f1_score(truth, predicted, average="macro")
    assert classes.macro_f1(truth, predicted) == pytest.approx(expected)


def test_calibration_error_is_the_gap_between_confidence_and_accuracy():
    probabilities = np.tile([0.75, 0.25], (4, 1))
    assert classes.calibration_error(np.array([0, 0, 0, 1]), probabilities) == 0
    assert classes.calibration_error(np.array([0, 0, 1, 1]), probabilities) == 25


def test_each_language_counts_alike_whatever_its_size(tmp_path):
    right = [{"text": label, "label": label, "lang": "en"} for label in TONES] * 5
    wrong = [{"text": "neutral", "label": "positive", "lang": "de"}]
    scores = score_model(echoing(), labelled(tmp_path, right + wrong))
    assert scores.macro_f1 == {"de": 0, "en": 100}
    assert scores.mean_macro_f1 == 50
    assert scores.confusion["positive"] == {"negative": 0, "neutral": 1, "positive": 5}


def test_labels_match_by_name_or_by_number_and_else_not_at_all(tmp_path):
    def accuracy(names):
        rows = [{"text": text, "label": name} for text, name in zip(TONES, names, strict=True)]
        return score_model(echoing(), labelled(tmp_path, rows)).accuracy

    assert accuracy(["NEGATIVE", "Neutral", "positive"]) == accuracy("012") == 100
    with pytest.raises(InputError, match="not the model's"):
        accuracy(["bad", "so-so", "good"])


def test_a_setting_sees_only_its_own_languages(tmp_path):
    data = labelled(tmp_path, [row for code in ("de", "en", "fr") for row in toy_rows(code, 30)])
    trained = []

    def right_where_trained(rows, validation, test):
        assert set(data.languages[validation]) == set(data.languages[rows])
        assert set(data.parts[rows]) == {"train"}
        trained.append(frozenset(data.languages[rows]))
        return (data.targets[test] + ~np.isin(data.languages[test], data.languages[rows])) % 3

    names = ["monolingual", "bilingual", "multilingual", "zero-shot"]
    grids = score_settings(right_where_trained, data, names)
    found = [{f1 for row in grids[name].values() for f1 in row.values()} for name in names]
    assert found == [{100}, {100}, {100}, {0}]
    assert list(grids["zero-shot"]) == ["de", "en", "fr", "all others"]
    assert len(trained) == len(set(trained)) == 7
