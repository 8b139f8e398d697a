import json
import re

import polars as pl
import pytest

from polywire.errors import InputError
from polywire.evaluation.recommenders import evaluate_rankers
from tests.click_logs import invented_articles, write_mind, write_site


@pytest.fixture
def mind(tmp_path):
    return write_mind(tmp_path)


def translation(path, shift):
    """A faithful one, or with a shift, one that swaps the subjects."""
    articles = pl.DataFrame(invented_articles())
    titles = articles["title"].gather([(n + shift) % 80 for n in range(80)])
    pl.DataFrame({"nid": articles["id"], "title": titles}).write_csv(path, separator="\t")
    return path


def test_the_table_of_rankers_and_languages(mind, tiny_model, tmp_path):
    files = {"de": translation(tmp_path / "de.tsv", 0), "cmn": translation(tmp_path / "zh.tsv", 1)}
    table = evaluate_rankers(
        mind.news,
        mind.behaviors,
        rankers=["text", "most-recent"],
        translations=files,
        titles_only=True,
        encoder=tiny_model,
    )
    auc = {(row["ranker"], row["language"]): row["AUC"] for row in table.to_dicts()}
    assert table["language"][:8].to_list() == [
        *("en", "de", "en>de", "en+de", "cmn", "en>cmn", "en+cmn", "mean")
    ]
    assert min(auc["text", language] for language in ("en", "de", "en>de", "cmn")) > 85
    assert auc["text", "en>cmn"] < 50 < auc["text", "en+cmn"] < auc["text", "en"]
    assert auc["text", "mean"] == pytest.approx((auc["text", "de"] + auc["text", "cmn"]) / 2)
    assert auc["most-recent", "en"] < 60


def test_a_sites_log_gets_recall_beside_the_baselines(cli, tmp_path, tiny_model):
    site = write_site(tmp_path)
    run = cli("eval", "recommend", *vars(site).values(), "--encoder", tiny_model, "-k", 3, "--json")
    recall = {row["ranker"]: row["recall@3"] for row in json.loads(run.out)}
    assert recall["default"] > max(recall["most-popular"], recall["most-recent"]) > 0


def test_scores_are_printed_with_their_intervals(cli, mind, tiny_model):
    run = cli("eval", "recommend", mind.news, mind.behaviors, "--encoder", tiny_model)
    assert re.search(r"late-fusion +en +\d+\.\d .*\n +\d+\.\d-\d+\.\d", run.out)


def test_an_unlabelled_log_cannot_be_scored(mind):
    mind.behaviors.write_text(re.sub(r"-[01]", "", mind.behaviors.read_text()))
    with pytest.raises(InputError, match="no labels to score"):
        evaluate_rankers(mind.news, mind.behaviors)
