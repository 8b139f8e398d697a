import json

import numpy as np
import polars as pl
import pytest

from polywire.evaluation.pair_errors import find_errors
from polywire.evaluation.stories import Curve
from polywire.reports.pairs import render_pair_errors
from polywire.sources.table import read_table
from polywire.stories.calibration import sample_rows
from tests.browser import chromium, page  # noqa: F401
from tests.tiny_verifiers import write_verifier

TITLES = [
    "Rates rise",
    "Use <b> & {{ x }} in 1 < 2",
    "زلزال يضرب المدينة",
    "Rates fall",
    "Cup final",
]
JUDGED = [
    (0, 1, 0, 0.6),
    (0, 3, 0, 0.9),
    (1, 2, 1, 0.4),
    (2, 3, 1, 0.1),
    (0, 2, 1, 0.8),
    (3, 4, 0, 0.2),
]


@pytest.fixture
def errors():
    table = read_table([{"id": str(n), "title": title} for n, title in enumerate(TITLES)])
    rows = [
        (str(a), str(b), *rest) for a, b, *rest in [*JUDGED, (1, 4, None, 0.99), (1, 9, 1, None)]
    ]
    pairs = pl.DataFrame(rows, ["a", "b", "label", "score"], orient="row")
    return find_errors(table, pairs.with_columns(same=pl.col("score") > 0.5))


def test_the_curve_takes_tied_scores_together():
    curve = Curve.of(np.array([0.5, 0.9, 0.5, 0.1]), np.array([True, True, False, False]))
    assert curve.thresholds.tolist() == [0.9, 0.5, 0.1]
    assert curve.precision.tolist() == [1, 2 / 3, 0.5]
    assert curve.average_precision == pytest.approx(0.5 + 0.5 * 2 / 3)


def test_the_surest_mistakes_come_first_and_unlabelled_pairs_do_not_count(errors):
    assert (errors.true_positives, errors.true_negatives) == (1, 1)
    assert [mistake.score for mistake in errors.false_positives] == [0.9, 0.6]
    assert [mistake.score for mistake in errors.false_negatives] == [0.1, 0.4]


def test_the_page_sets_mistakes_side_by_side_as_text(errors, page):  # noqa: F811
    page.set_content(render_pair_errors(errors, "Errors"))
    assert page.locator(".confusion b").all_inner_texts() == ["1", "2", "2", "1"]
    assert page.locator(".curve polyline").bounding_box()["width"] > 200
    shown = page.locator("#false-positives .headline").all_inner_texts()
    assert shown == [
        errors.false_positives[0].first.title,
        "Rates fall",
        "Rates rise",
        errors.false_positives[1].second.title,
    ]
    left, right = (section.bounding_box() for section in page.locator(".mistakes").all())
    assert left["y"] == right["y"]
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_eval_pairs_writes_the_page_for_scores_verdicts_and_stories(cli, tiny_model, tmp_path):
    rows = [row | {"id": f"n{n}"} for n, row in enumerate(sample_rows())]
    pairs = [
        {"a": a["id"], "b": b["id"], "label": int(a["event"] == b["event"])}
        for a in rows[:8]
        for b in rows[8:]
    ]
    news, labels, report = tmp_path / "news.csv", tmp_path / "pairs.csv", tmp_path / "errors.html"
    pl.DataFrame(rows).write_csv(news)
    pl.DataFrame(pairs).write_csv(labels)
    command = ["eval", "pairs", news, labels, "--model", tiny_model, "--json", "-o", report]
    (plain,) = json.loads(cli(*command).out)
    assert f"F1 {plain['f1']:.3f}" in report.read_text()
    verify = ["--verify", write_verifier(tmp_path / "yes", 9)]
    assert json.loads(cli(*command, *verify).out)[0]["recall"] > plain["recall"]

    pl.DataFrame(rows).rename({"event": "story"}).write_csv(news)
    assert "leave out --verify" in cli(*command, *verify).err
    assert cli(*command).status == 0
    assert "there is no curve" in report.read_text()
    assert "goes in an .html file" in cli(*command[:-1], tmp_path / "errors.csv").err
