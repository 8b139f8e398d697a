import json

import numpy as np
import polars as pl
import pytest
from scipy.stats import binomtest

from polywire.errors import InputError, OutputError
from polywire.evaluation.generation import score_generation, share_with_interval
from polywire.evaluation.overlap import Matches, score_overlap
from polywire.evaluation.ratings import CRITERIA, key_path, score_ratings, write_sheet
from polywire.generation.tasks import Example
from polywire.sources.output import write_table
from polywire.sources.table import read_frame
from tests.tiny_generators import sentence

GERMAN = [Example(sentence("de", n, 30), "de", "", sentence("de", n)) for n in range(12)]
SYSTEMS = {
    "alpha": [sentence("de", n, 8 + n % 5) for n in range(12)],
    "beta": [sentence("en" if n < 3 else "de", 50 + n, 20) for n in range(12)],
}


def test_each_language_gets_its_own_scores_and_slips():
    pidgin = Example("Goment don close di harbour for nine days afta di flood", "pcm", "", "close")
    systems = {name: ["close", *texts] for name, texts in SYSTEMS.items()}
    alpha, beta, untold, _ = score_generation([pidgin, *GERMAN], systems).to_dicts()
    whole = score_overlap(SYSTEMS["alpha"], [example.reference for example in GERMAN])
    assert (alpha["bleu"], alpha["chrf"]) == (whole.bleu, whole.chrf)
    assert alpha["chrf_high"] > alpha["chrf"] > alpha["chrf_low"] > beta["chrf_high"]
    assert (alpha["slipped"], beta["slipped"], beta["false_alarms"]) == (0, 25, 0)
    assert (untold["rouge_l"], untold["slipped"]) == (100, None)


def test_gains_are_paired():
    same, gain = score_generation(GERMAN, SYSTEMS, baseline="alpha").to_dicts()
    assert same["chrf_low"] == same["chrf_high"] == 0
    assert gain["chrf_high"] < 0


def test_a_resample_scores_as_the_repeated_texts_would():
    texts, references = ["a b c d e", "x y", "b c"], ["a b c d f", "x z", "q"]
    expected = score_overlap(*([side[0], side[0], side[1]] for side in (texts, references)))
    found = Matches(texts, references).score(np.array([2, 1, 0]))
    assert (found.bleu, found.chrf) == (expected.bleu, expected.chrf)
    assert found.rouge_l == pytest.approx(expected.rouge_l)


@pytest.mark.parametrize("count", [0, 7, 40])
def test_the_interval_of_a_share_is_wilsons(count):
    low, high = binomtest(count, 40).proportion_ci(method="wilson")
    assert share_with_interval(count, 40)[1:] == pytest.approx((100 * low, 100 * high), abs=0.01)


@pytest.fixture
def sheet(tmp_path):
    write_sheet(tmp_path / "sheet.xlsx", GERMAN, SYSTEMS, items=10)
    return tmp_path / "sheet.xlsx"


def filled(sheet, name, rate):
    frame = read_frame(sheet)
    ratings = pl.Series([rate(output) for output in frame["output"]])
    write_table(frame.with_columns(ratings.alias(c) for c in CRITERIA), sheet.with_name(name))
    return sheet.with_name(name)


def test_a_sheet_is_blind_and_is_never_overwritten(sheet):
    frame = read_frame(sheet)
    assert frame.columns == ["row", "lang", "text", "output", *CRITERIA]
    places = {row % 3 for row, text in enumerate(frame["output"]) if text in SYSTEMS["alpha"]}
    assert frame.height == 30
    assert places == {0, 1, 2}
    with pytest.raises(OutputError, match="exists"):
        write_sheet(sheet, GERMAN, SYSTEMS)


def test_filled_sheets_are_averaged_by_system(sheet, cli):
    first = filled(sheet, "first.xlsx", lambda text: 5 if text in SYSTEMS["alpha"] else 1)
    second = filled(sheet, "second.csv", lambda text: "٤,00" if text in SYSTEMS["alpha"] else "")
    done = cli("eval", "generation", first, second, "--key", key_path(sheet), "--json")
    means = {row["system"]: (row["items"], row["fluency"]) for row in json.loads(done.out)}
    assert means == {"alpha": (10, 4.5), "beta": (10, 1), "reference": (10, 1)}


def test_wrong_ratings_and_keys_are_refused(sheet, tmp_path):
    with pytest.raises(InputError, match="nothing is rated"):
        score_ratings([sheet], key_path(sheet))
    with pytest.raises(InputError, match="fluency is '6'"):
        score_ratings([filled(sheet, "six.csv", lambda _: 6)], key_path(sheet))
    write_sheet(tmp_path / "other.csv", GERMAN, {"gamma": ["x"] * 12})
    with pytest.raises(InputError, match="another's key"):
        score_ratings([filled(sheet, "ok.csv", lambda _: 3)], tmp_path / "other.key.csv")
