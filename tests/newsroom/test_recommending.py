import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from importlib.resources import files

import pytest

from polywire import Newsroom
from polywire.errors import InputError
from polywire.newsroom import stock
from tests.click_logs import START, invented_articles

pytestmark = pytest.mark.usefixtures("tag_linker")


def article(name, title, lang="en", source="", hours=0, text=""):
    published = START + timedelta(hours=hours)
    fields = {"id": name, "title": title, "text": text, "lang": lang, "published": published}
    return fields | {"source": source or f"{name}.example"}


def ids(room, *arguments, **options):
    return [each.item.article.id for each in room.recommend(*arguments, **options)]


def subjects(room, count=4):
    return [int(name[1:]) % 4 for name in ids(room, limit=count)]


@pytest.fixture
def stocked(room):
    articles = invented_articles(40)
    room.add([a | {"title": f"{a['title']} {n}", "lang": "en"} for n, a in enumerate(articles)])
    room.set_reader(variety=0)
    return room


@pytest.fixture
def covered(room):
    room.add(
        [
            article("quake-en", "U.S. earthquake #quake"),
            article("quake-de", "Erdbeben #quake", "de"),
            article("quake-fr", "Séisme #quake", "fr"),
            article("cup-en", "Tell us about the final #cup", text="A goalkeeper won it."),
            article("cup-fr", "La finale #cup", "fr"),
            article("rice-zh", "禁止大米出口", "zh"),
        ]
    )
    return room


def test_an_empty_newsroom_has_nothing_to_recommend(room):
    assert room.recommend() == []


def test_with_no_history_broad_stories_lead_and_each_comes_once(covered):
    found = covered.recommend()
    assert [each.articles for each in found] == [3, 2, 1]
    assert [each.reason for each in found] == [
        *("covered by 3 sources", "covered by 2 sources", "recent news")
    ]


def test_with_no_history_fresh_stories_lead(room):
    room.add([article("old", "A vote"), article("new", "A strike", hours=48)])
    assert ids(room) == ["new", "old"]


def test_a_story_is_shown_in_the_readers_best_language(covered):
    covered.set_reader("ada", languages="German,fr")
    covered.set_reader("bo", languages=["zh"])
    assert ids(covered, "ada") == ["quake-de", "cup-fr", "rice-zh"]
    assert ids(covered, "bo")[0] == "rice-zh"
    assert ids(covered, "ada", lang="en") == ["quake-en", "cup-en"]


def test_reading_one_article_skips_its_story_and_hints_at_a_language(covered):
    covered.add_click("quake-fr")
    assert sorted(ids(covered)) == ["cup-fr", "rice-zh"]
    assert len(ids(covered, "someone else")) == 3


@pytest.mark.parametrize(
    ("wishes", "left"),
    [
        ({"muted_words": "u.s."}, ["cup-en", "rice-zh"]),
        ({"muted_words": "大米"}, ["quake-en", "cup-en"]),
        ({"muted_words": ["goalkeeper", "erd*"]}, ["cup-fr", "rice-zh"]),
        ({"muted_words": ['final" OR "x', "earth", "OR"]}, ["quake-en", "cup-en", "rice-zh"]),
        ({"muted_sources": ["CUP-en.example", "rice-zh.example"]}, ["quake-en", "cup-fr"]),
    ],
)
def test_mutes(covered, wishes, left):
    covered.set_reader(languages="en", **wishes)
    assert sorted(ids(covered)) == sorted(left)


def test_feedback_takes_effect_on_the_next_call_and_says_why(stocked):
    stocked.add_click("N1")
    assert subjects(stocked) == [1] * 4
    first = stocked.recommend()[0]
    assert first.reason == f"because you read “{first.because.article.title}”"
    assert first.because.article.id == "N1"

    stocked.set_thumb("N2", "up")
    assert subjects(stocked, 2) == [2] * 2
    assert "because you liked" in stocked.recommend()[0].reason
    stocked.set_thumb("N2", "down")
    assert 2 not in subjects(stocked, 20)
    stocked.set_thumb("N2", None)
    assert [each.thumb for each in stocked.get_feedback()] == [0]
    assert "N2" in ids(stocked, limit=40)


def test_a_click_leaves_a_thumb_as_it_is(stocked):
    stocked.set_thumb("N2", "down")
    stocked.add_click("N2")
    assert [each.thumb for each in stocked.get_feedback()] == [-1]
    stocked.set_thumb("N2", None)
    assert [each.thumb for each in stocked.get_feedback()] == [0]


def test_what_others_read_rises(stocked):
    before = ids(stocked, limit=40).index("N20")
    for reader in "abcdefgh":
        stocked.add_click("N20", reader=reader)
    assert ids(stocked).index("N20") == 0 < before


def test_variety_mixes_subjects(stocked):
    stocked.add_click("N1")
    stocked.set_reader(variety=0.9)
    assert sorted(subjects(stocked)) == [0, 1, 2, 3]


def test_a_flooding_source_does_not_bury_a_quiet_one(room):
    flood = [article(f"f{n}", f"Vote {n} of {n * 7}", source="flood", hours=9) for n in range(900)]
    room.add([*flood, article("quiet", "Vote", source="quiet")])
    assert "quiet" in ids(room, limit=5)
    room.set_reader(variety=0)
    assert "quiet" not in ids(room, limit=5)


def test_a_click_older_than_the_stock_still_counts(stocked, monkeypatch):
    monkeypatch.setattr(stock, "_FEWEST_ARTICLES", 1)
    stocked.add([article(n, f"{n} cup penalties final win", hours=-900) for n in ("old", "older")])
    stocked.add_click("old")
    assert subjects(stocked) == [1] * 4
    assert "older" not in ids(stocked, limit=100)


def test_changes_by_another_process_are_seen(covered):
    covered.recommend()
    with Newsroom(covered.database.path) as other:
        other.add([article("new", "A strike")])
        other.add_click("rice-zh")
        other.remove_item("rice-zh")
        other.add_click("cup-en")
    assert sorted(name[:3] for name in ids(covered)) == ["new", "qua"]


def test_threads_share_a_newsroom(stocked):
    def visit(n):
        stocked.add_click(f"N{n}", reader=f"r{n}")
        return int(stocked.recommend(f"r{n}", 1)[0].item.article.id[1:]) % 4

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(visit, range(8))) == [0, 1, 2, 3] * 2


def test_bad_wishes_change_nothing_and_a_reader_can_be_forgotten(covered):
    covered.set_reader("ada", muted_words="rice")
    covered.add_click("cup-en", reader="ada")
    for wishes in ({"variety": 2}, {"languages": "??"}, {"muted_words": "!!"}):
        with pytest.raises(InputError):
            covered.set_reader("ada", **wishes)
    assert [reader.muted_words for reader in covered.get_readers()] == [("rice",)]
    covered.remove_reader("ada")
    assert covered.get_readers() == covered.get_feedback("ada") == []


def test_the_commands(cli, covered):
    db = "--db", covered.database.path
    cli("reader", "ada", *db, "--languages", "fr", "--mute", "大米", "--mute", "final")
    assert "muted words: 大米\n" in cli("reader", "ada", *db, "--unmute", "FINAL").out
    key = covered.get_item("quake-en").key
    assert cli("recommend", *db, "--reader", "ada", "--read", key, "--like", 999).status == 1
    assert covered.get_feedback("ada") == []
    run = cli("recommend", *db, "--reader", "ada", "--read", key, "-o", "-")
    assert [json.loads(line)["id"] for line in run.out.splitlines()] == ["cup-fr"]


@pytest.mark.real_model
def test_one_click_in_english_finds_a_like_story_in_japanese(tmp_path):
    lines = files("polywire").joinpath("sample/news.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [row for row in map(json.loads, lines) if row["id"] in ("n02", "n33", "n44", "n48")]
    with Newsroom(tmp_path / "news.db") as room:
        room.add(rows)
        room.add_click("n02")
        first = room.recommend(lang="ja")[0]
    assert "地震" in first.item.article.title
    assert first.because.article.id == "n02"
