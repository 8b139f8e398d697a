import csv
import gzip
from datetime import UTC, datetime

import numpy as np
import polars as pl
import pytest

from polywire import Columns
from polywire.errors import InputError
from polywire.recommend.news import Tags
from polywire.sources.clicks.reading import read_log, read_news

BEHAVIORS = (
    "7\tU1\t11/5/2019 1:02:03 PM\tN2 N1\tN3-0 N-4-1\n\n9\tU2\t11/5/2019 12:00:00 AM\t\tN1 N3\n"
)
NOON = datetime(2023, 5, 21, 12, tzinfo=UTC)


def named(log, lists):
    return [[log.article_ids[n] for n in lists[row]] for row in range(len(lists))]


def written(path, text):
    path.write_text(text, encoding="utf-8")
    return path


@pytest.mark.parametrize("name", ["behaviors.tsv", "behaviors.tsv.gz"])
def test_mind_behaviors_with_and_without_labels(tmp_path, name):
    content = BEHAVIORS.replace("\n", "\r\n").encode("utf-8-sig")
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith("gz") else content)
    log = read_log(tmp_path / name)
    impressions = log.labelled.impressions
    assert log.impression_ids.to_list() == ["7", "9"]
    assert named(log, impressions.histories) == [["N2", "N1"], []]
    assert named(log, impressions.candidates) == [["N3", "N-4"], ["N1", "N3"]]
    assert log.labelled.clicked.tolist() == [False, True, False, False]
    midnight = datetime(2019, 11, 5, tzinfo=UTC).timestamp()
    assert (impressions.times - midnight).tolist() == [13 * 3600 + 123, 0]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("3\tU1\t11/5/2019 1:02:03 PM\tN1", "line 4: expected 5 cells, found 4"),
        ("3\tU1\tsoon\tN1\tN2-1", "line 4: cannot read the time 'soon'"),
        ("3\tU1\t11/5/2019 1:02:03 PM\tN1\t", "line 4: the impression has no candidates"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, message):
    with pytest.raises(InputError, match=message):
        read_log(written(tmp_path / "behaviors.tsv", BEHAVIORS + line))


def test_mind_news_has_no_quoting(tmp_path):
    lines = [
        'N1\tnews\tworld\t"Stop, he said to the crowd\tThe lead\t\t[{"WikidataId": "Q42"}]\t[]',
        "N2\tsports\t\t\t\t\t[]\t[]",
    ]
    news = read_news(written(tmp_path / "news.tsv", "\n".join(lines))).news
    assert [(a.id, a.title, a.text) for a in news.articles] == [
        ("N1", '"Stop, he said to the crowd', "The lead"),
        ("N2", "", ""),
    ]
    assert news.tags == [Tags("news", "world", ("Q42",)), Tags("sports")]


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_minds_files_saved_again_with_quotes_and_a_last_tab(tmp_path, quoting):
    def saved(name, *cells):
        with (tmp_path / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter="\t", quoting=quoting).writerow([*cells, ""])
        return tmp_path / name

    entities = '[{"WikidataId": "Q42"}]'
    path = saved("news.tsv", "N1", "a", "b", '"Stop"\xa0now', "Q&amp;A", "", entities, "[]")
    [article] = read_news(path).news.articles
    assert (article.id, article.title, article.text) == ("N1", '"Stop" now', "Q&A")
    log = read_log(saved("behaviors.tsv", "7", "U1", "11/5/2019 1:02:03 PM", "", "N1-1  N2-0"))
    assert named(log, log.labelled.impressions.candidates) == [["N1", "N2"]]


def test_xmind_has_quoting(tmp_path):
    text = 'nid\ttitle\tabstract\nN1\t"他說""不""\n然後離開了這個城市"\t\nN2\t\t\n'
    articles = read_news(written(tmp_path / "news.tsv", text)).news.articles
    assert [(a.id, a.title) for a in articles] == [
        ("N1", '他說"不" 然後離開了這個城市'),
        ("N2", ""),
    ]


def test_missing_ids_are_named(tmp_path):
    file = read_news([{"id": "N1", "title": "A title"}])
    with pytest.raises(
        InputError, match=r"lacks 2 of the 3 articles that log names \('N7', 'N8'\)"
    ):
        file.select(["N7", "N1", "N8"], "log")


@pytest.fixture
def ebnerd(tmp_path):
    behaviors = {
        "impression_id": [5, 6],
        "user_id": [20, 3],
        "impression_time": [NOON.replace(tzinfo=None)] * 2,
        "article_ids_inview": [[10, 9], [9, 11, 10]],
        "article_ids_clicked": [[9], [11, 10]],
    }
    pl.DataFrame(behaviors).write_parquet(tmp_path / "behaviors.parquet")
    history = {"user_id": [20, 77], "article_id_fixed": [[8, 7], [1]]}
    pl.DataFrame(history).write_parquet(tmp_path / "history.parquet")
    return tmp_path / "behaviors.parquet"


def test_ebnerd_behaviors(ebnerd):
    log = read_log(ebnerd)
    assert named(log, log.labelled.impressions.histories) == [["8", "7"], []]
    assert named(log, log.labelled.impressions.candidates) == [["10", "9"], ["9", "11", "10"]]
    assert log.labelled.clicked.tolist() == [False, True, False, True, True]
    assert log.labelled.impressions.times[0] == NOON.timestamp()
    pl.read_parquet(ebnerd).drop("article_ids_clicked").write_parquet(ebnerd.with_stem("test"))
    assert not read_log(ebnerd.with_stem("test")).labelled.clicked.any()
    ebnerd.with_name("history.parquet").unlink()
    with pytest.raises(InputError, match=r"history\.parquet, which is missing"):
        read_log(ebnerd)


@pytest.mark.parametrize("name", ["behaviors.parquet", "history.parquet"])
def test_ebnerds_ids_of_another_type(ebnerd, name):
    path = ebnerd.with_name(name)
    frame = pl.read_parquet(path)
    frame.cast({"user_id": pl.String, frame.columns[-1]: pl.List(pl.String)}).write_parquet(path)
    log = read_log(ebnerd)
    assert named(log, log.labelled.impressions.histories) == [["8", "7"], []]
    assert log.labelled.clicked.sum() == 3
    frame.with_columns(pl.lit("none").alias(frame.columns[-1])).write_parquet(path)
    with pytest.raises(InputError, match="must hold lists of numbers"):
        read_log(ebnerd)


def test_ebnerd_articles(tmp_path):
    row = {"article_id": 9, "title": "Titel", "subtitle": "Kort", "body": "Lang", "topics": ["x"]}
    row |= {"published_time": NOON, "category_str": "krimi", "category": 140, "subcategory": [1]}
    pl.DataFrame([row | {"ner_clusters": ["Aarhus"]}]).write_parquet(tmp_path / "articles.parquet")
    news = read_news(tmp_path / "articles.parquet").news
    assert [(a.id, a.text, a.published) for a in news.articles] == [("9", "Kort", NOON)]
    assert (news.tags[0].category, news.tags[0].entities) == ("krimi", ("Aarhus",))


def test_the_real_ebnerd_demo(data):
    log = read_log(data / "clicks/ebnerd/train/behaviors.parquet")
    assert len(log.labelled.decided()) == 24_724
    assert len(np.unique(log.labelled.impressions.readers)) == 1590


@pytest.mark.parametrize(
    "text",
    [
        "user,item,timestamp\n007,a,2023-05-21T14:00:00+02:00\n",
        "Export\n\nTime;Article ID;User ID;Device\n21.05.2023 12:00;a;007;phone\n\n",
        "Date,Time,user,item\n2023-05-21,12:00,007,a\n",
        "date,time,user,item\n2023-05-20,2023-05-21T12:00Z,007,a\n",
        f"user_id,item_id,ts\n007,a,{NOON.timestamp():.0f}000\n,b,1684670400\n",
    ],
)
def test_a_sites_log_as_people_save_it(tmp_path, text):
    log = read_log(written(tmp_path / "clicks.csv", text))
    assert (log.users.to_list(), log.article_ids) == (["007"], ["a"])
    assert log.activity.times.tolist() == [NOON.timestamp()]


def test_a_sites_doubtful_dates_and_missing_columns(tmp_path):
    path = written(tmp_path / "clicks.csv", "user,item,time\nu,a,03/04/2024 10:00\n")
    with pytest.raises(InputError, match=r"line 2: .* day first or month first"):
        read_log(path)
    [time] = read_log(path, Columns(date_order="dmy")).activity.times
    assert datetime.fromtimestamp(time, UTC).month == 4
    with pytest.raises(InputError, match="no 'item' among 'user', 'page'"):
        read_log(written(path, "user,page,time\nu,a,2024-01-01\n"))
