import re
import zipfile

import polars as pl
import pytest

from polywire import rank_impressions, recommend_articles
from polywire.batch import ranking
from tests.click_logs import invented_articles, write_mind, write_site


@pytest.fixture
def mind(tmp_path):
    return write_mind(tmp_path)


@pytest.fixture
def rank(mind, tiny_model):
    def run(lines, **options):
        mind.behaviors.write_text("".join(lines))
        found = rank_impressions(mind.news, mind.behaviors, encoder=tiny_model, **options)
        return dict(found.iter_rows())

    return run


def lines_of(mind):
    return mind.behaviors.read_text().splitlines(keepends=True)


def flipped(line):
    return re.sub(r"-([01])", lambda match: f"-{1 - int(match[1])}", line)


def unlabelled(line):
    return re.sub(r"-[01]", "", line)


@pytest.mark.parametrize("change", [flipped, unlabelled])
def test_own_and_later_labels_change_no_rank_and_earlier_ones_do(mind, rank, change):
    lines = lines_of(mind)
    before = rank(lines)
    # The file need not be in order of time.
    after = rank([*map(change, lines[60:]), *lines[:60]])
    changed = [int(number) for number in before if before[number] != after[number]]
    assert min(changed) > 61


def test_an_earlier_log_counts_like_earlier_lines(mind, rank, tmp_path):
    lines = lines_of(mind)
    whole = rank(lines, ranker="most-popular")
    (tmp_path / "earlier.tsv").write_text("".join(lines[:60]))
    later = rank(lines[60:], ranker="most-popular", earlier=tmp_path / "earlier.tsv")
    assert later.items() <= whole.items()
    assert later != rank(lines[60:], ranker="most-popular")


def test_ranking_in_parts_changes_nothing(mind, rank, monkeypatch):
    lines = lines_of(mind)
    whole = rank(lines)
    monkeypatch.setattr(ranking, "_IMPRESSIONS_AT_ONCE", 50)
    assert rank(lines) == whole


def test_a_submission_of_an_unlabelled_file(cli, mind, tiny_model, tmp_path):
    mind.behaviors.write_text("17\tU1\t3/9/2026 1:00:00 PM\tN1 N5 N9\tN40 N42 N41\n")
    for name in ("out.txt", "out.zip"):
        cli("rank", mind.news, mind.behaviors, "--encoder", tiny_model, "-o", tmp_path / name)
    assert re.fullmatch(r"17 \[(2,3|3,2),1\]\n", (tmp_path / "out.txt").read_text())
    with zipfile.ZipFile(tmp_path / "out.zip") as archive:
        assert archive.read("prediction.txt") == (tmp_path / "out.txt").read_bytes()


def test_files_that_do_not_belong_together(cli, mind, tmp_path):
    mind.behaviors.write_text("1\tU1\t3/9/2026 1:00:00 PM\tN1 N900\tN40-1 N901-0\n")
    run = cli("rank", mind.news, mind.behaviors, "-o", tmp_path / "out.txt")
    assert run.status == 1
    assert "'N900', 'N901'" in run.err
    assert not (tmp_path / "out.txt").exists()


def test_an_unknown_ranker_and_a_log_without_candidates(cli, mind, tmp_path):
    assert "late-fusion" in cli("rank", mind.news, mind.behaviors, "--ranker", "best").err
    assert "polywire recommend" in cli("rank", *vars(write_site(tmp_path)).values()).err


def test_each_user_of_a_site_gets_unread_live_articles_of_their_subject(tmp_path, tiny_model):
    site = write_site(tmp_path)
    top = recommend_articles(site.articles, site.clicks, k=3, live_hours=60, encoder=tiny_model)
    assert top["rank"].to_list() == [1, 2, 3] * 40
    assert top.join(pl.read_csv(site.clicks), ["user", "item"]).is_empty()
    user, item = (top[name].str.slice(1).cast(int) for name in ("user", "item"))
    assert (user % 4 == item % 4).all()
    assert item.min() >= 15


def test_an_article_that_nobody_has_clicked_is_recommended(tiny_model):
    articles = invented_articles(8)
    clicks = [{"user": "ada", "item": "N1", "timestamp": articles[2]["published"]}]
    top = recommend_articles(articles, clicks, k=1, encoder=tiny_model)
    assert top.select("user", "item", "title").rows() == [("ada", "N5", articles[5]["title"])]
