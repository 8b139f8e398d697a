import json

import numpy as np
import pytest

from polywire.errors import InputError
from polywire.evaluation import bitext
from polywire.sources.parallel import Bitext


def by_angle(texts):
    angles = np.radians([float(text) for text in texts])
    return np.stack([np.cos(angles), np.sin(angles)], axis=1).astype(np.float32)


def test_each_direction_is_scored_and_repeats_are_left_out(monkeypatch):
    monkeypatch.setattr(bitext, "_PRODUCTS_AT_ONCE", 2)
    skewed = Bitext(("en", "lg"), [("0", "10"), ("30", "80"), ("0", "170")])
    exact = Bitext(("fr", "bm"), [("0", "1"), ("90", "91")])
    assert bitext.score_bitexts([skewed, exact], by_angle).rows() == [
        ("en-lg", 2, 50, 100, 75),
        ("fr-bm", 2, 100, 100, 100),
        ("mean", 4, 75, 100, 87.5),
    ]


def test_one_pair_is_no_test():
    with pytest.raises(InputError, match="two different pairs"):
        bitext.score_bitexts([Bitext(("en", "lg"), [("0", "1")])], by_angle)


def test_the_command_on_aligned_files(cli, tiny_model, tmp_path):
    lines = ["the minister resigned", "floods in the north", "a new telescope"]
    for name, order in {"a.en": [0, 1, 2], "a.de": [0, 1, 2], "a.fr": [1, 2, 0]}.items():
        (tmp_path / name).write_text("\n".join(lines[row] for row in order))
    files = [tmp_path / f"a.{code}" for code in ("en", "de", "fr")]
    outcome = cli("eval", "bitext", *files, "--aligned", "--model", tiny_model, "--json")
    scores = {row["languages"]: row["accuracy"] for row in json.loads(outcome.out)}
    assert scores == {"en-de": 100, "en-fr": 0, "mean": 50}
