import json
from functools import partial

import pytest

from tests.tiny_classifiers import tiny_tone as tiny_tone
from tests.web import Page, rss
from tests.web import web as web

QUAKE = {"guid": "q", "link": "/quake", "title": "Earthquake strikes Talvera"}


@pytest.fixture
def run(cli, tmp_path, monkeypatch, tiny_tone):
    monkeypatch.setenv("POLYWIRE_DB", str(tmp_path / "news.db"))
    monkeypatch.chdir(tmp_path)
    return cli


@pytest.fixture
def add(run, tiny_model):
    return partial(run, "add", "--encoder", tiny_model)


def test_from_a_feed_to_todays_stories(run, add, web, tmp_path):
    web.pages["/feed"] = rss(QUAKE)
    assert add("http://courier.test/feed").out == "1 feed checked\n1 new item\n"
    web.pages["/feed"] = rss({"guid": "s", "title": "Dockers walk out at Belmoro"}, QUAKE)
    assert "1 new item, 1 already known" in run("update").out
    assert "Dockers walk out" in run("top").out
    assert run("search", "talvera").out.startswith("  1. Earthquake strikes Talvera")
    assert "http://courier.test/quake" in run("story", 1).out
    assert "ok | 2 items" in run("feeds").out
    assert [json.loads(line)["id"] for line in run("export").out.splitlines()] == ["q", "s"]
    assert json.loads(run("top", "-n", 1, "-o", "-").out)["articles"] == 1
    assert json.loads(run("search", "talvera", "--no-meaning", "-o", "-").out)["story"] == 1
    run("export", "-o", "stories.html")
    assert "Belmoro" in (tmp_path / "stories.html").read_text()
    run("backup", "copy.db")
    assert run("remove", "--item", "q").out == "removed 1 item\n"
    assert run("remove", "--feed", 1).out == "removed the feed and 1 item\n"
    assert "Talvera" in run("top", "--db", "copy.db").out


@pytest.mark.parametrize(
    "command", [["top"], ["search", "x"], ["feeds"], ["export", "-o", "x.csv"]]
)
def test_an_empty_newsroom_says_how_to_start(run, command):
    outcome = run(*command)
    assert outcome.status == 0
    assert "polywire add" in outcome.err


def test_no_output_holds_a_feeds_secrets(run, add, web, tmp_path):
    web.pages["/feed?token=hush"] = rss(QUAKE | {"link": "#top"})
    outcomes = [add("http://ann:hush@courier.test/feed?token=hush", "http://ann:hush@10.1.2.3/")]
    web.pages["/feed?token=hush"] = Page(status=401)
    commands = [
        "update",
        "feeds",
        "feeds -o -",
        "feeds -o a.opml",
        "top",
        "export",
        "remove --feed 9",
    ]
    outcomes += [run(*command.split()) for command in commands]
    printed = repr(outcomes) + (tmp_path / "a.opml").read_text()
    assert "HTTP 401" in printed
    assert "hush" not in printed


def test_an_items_text_cannot_steer_the_terminal(run, add, tmp_path):
    row = {"title": "Quake \x1b[2J", "source": "a\x1b]0;b", "url": "http://a.test/\x1b[1m"}
    (tmp_path / "in.jsonl").write_text(json.dumps(row))
    add("in.jsonl")
    printed = run("top").out + run("search", "quake").out + run("story", 1).out
    assert printed.count("Quake") == 4
    assert "\x1b" not in printed


@pytest.mark.parametrize(
    "command",
    ["top --since soon", "top --since 99999y", "update --keep 5", "story 7", "remove",
     "remove --key 99999999999999999999", "add missing.csv", "export -o x.doc", "backup no/x.db"],
)  # fmt: skip
def test_a_mistake_is_one_line(run, command):
    outcome = run(*command.split())
    assert outcome.status == 1
    assert outcome.err.startswith("error: ")
    assert "\n" not in outcome.err
