import json
from urllib.parse import quote

import pytest

from polywire import ToneModel
from polywire.web import limits
from tests.serve.conftest import ITEMS

API = "/api/v1"


def walk(client, path, **query):
    page = client.get(API + path, params=query).json()
    yield from page["data"]
    while page["next_cursor"]:
        page = client.get(API + path, params=query | {"cursor": page["next_cursor"]}).json()
        yield from page["data"]


def recommended(answer):
    return [each["item"]["id"].partition("-")[0] for each in answer.json()["data"]]


def test_items_go_in_once_and_an_id_replaces_its_item(client, room):
    assert client.post(f"{API}/items", json={"items": ITEMS}).json()["added"] == len(ITEMS)
    assert client.post(f"{API}/items", json={"items": ITEMS}).json()["unchanged"] == len(ITEMS)
    assert client.get(f"{API}/status").json()["waiting"] == len(ITEMS)
    room.link_items()
    new = {"id": "moon-en", "title": "<p>Wholly other words</p>"}
    assert client.post(f"{API}/items", json={"items": [new]}).json()["edited"] == 1
    assert client.get(f"{API}/items/moon-en").json()["title"] == "Wholly other words"
    copy, original = (client.get(f"{API}/items/quake-{n}").json() for n in ("copy", "en"))
    assert (copy["story"], copy["duplicate_of"]) == (original["story"], original["key"])
    assert copy["tone"]["label"] in copy["tone"]["probabilities"]


@pytest.mark.parametrize("name", [7, "007", "https://a.example/x?y=1#z", "日本 語"])
def test_any_id_comes_back_as_it_was_sent(client, name):
    client.post(f"{API}/items", json={"items": [{"id": name, "title": "Rice banned"}]})
    assert client.get(f"{API}/items/{quote(str(name), safe='')}").json()["id"] == str(name)


def test_an_id_that_one_request_repeats_names_one_item(client):
    twice = [{"id": "a", "title": "Rice banned"}, {"id": "a", "title": "Ban lifted"}]
    client.post(f"{API}/items", json={"items": twice})
    assert [(at["id"], at["title"]) for at in walk(client, "/items")] == [("a", "Ban lifted")]


def test_one_unusable_item_stores_nothing(client, room):
    answer = client.post(f"{API}/items", json={"items": [ITEMS[0], {"id": "x", "title": " "}]})
    assert answer.json()["error"]["message"] == "items.1 has no title or text"
    assert room.count_items() == 0


@pytest.mark.parametrize("path", ["/items", "/stories", "/search", "/stories/{quake}/items"])
def test_pages_add_up_to_the_whole_list(client, stories, path):
    path, query = path.format(**stories), {"q": "Talvera"} if path == "/search" else {}
    whole = list(walk(client, path, limit=100, **query))
    assert len(whole) > 3
    assert list(walk(client, path, limit=2, **query)) == whole


def test_a_cursor_keeps_its_place_while_the_ranking_changes(client, room, stories):
    first = client.get(f"{API}/stories?limit=2").json()
    room.add([{"title": f"News {n} #new", "source": str(n)} for n in range(5)])
    rest = client.get(f"{API}/stories", params={"cursor": first["next_cursor"]}).json()
    assert sorted(s["id"] for s in first["data"] + rest["data"]) == sorted({*stories.values()})


def test_a_story_in_the_language_asked_for(client, stories):
    story = client.get(f"{API}/stories/{stories['quake']}?lang=es").json()
    assert (story["headline"], story["lang"]) == ("Un terremoto sacude Talvera", "es")
    assert (story["articles"], story["posts"]) == (4, 1)
    assert story["languages"] == {"en": 2, "es": 1, "ar": 1}
    assert sum(story["tone_by_language"]["en"].values()) == 2
    assert [each["id"] for each in walk(client, "/stories", lang="zh")] == [stories["rice"]]
    label = next(iter(story["tone"]))
    assert {each["tone"]["label"] for each in walk(client, "/items", tone=label)} == {label}


def test_feedback_and_wishes_change_recommendations_at_once(client, stories):
    assert set(recommended(client.get(f"{API}/recommendations"))) == {*stories} - {"post"}
    client.post(f"{API}/feedback", json={"action": "down", "item": "quake-es"})
    assert client.patch(f"{API}/me", json={"muted_words": ["moon"]}).status_code == 200
    assert set(recommended(client.get(f"{API}/recommendations"))) == {"rice", "cup"}
    client.post(f"{API}/feedback", json={"action": "clear", "story": stories["quake"]})
    assert "quake" in recommended(client.get(f"{API}/recommendations"))


def test_a_site_records_clicks_and_erases_a_user(client, room, stories):
    clicks = [
        {"user": 42, "item": "quake-es", "time": "2026-03-10T12:00:00"},
        {"user": "42", "item": "moon-en", "time": "2026-03-10T15:00:00+02:00"},
        {"user": "42", "item": "never sent"},
    ]
    answer = client.post(f"{API}/clicks", json={"clicks": clicks})
    assert answer.json() == {"recorded": 2, "unknown_items": ["never sent"]}
    assert set(recommended(client.get(f"{API}/users/42/recommendations"))) == {"rice", "cup"}
    assert client.delete(f"{API}/users/42").status_code == 204
    assert room.get_readers() == []
    assert len(recommended(client.get(f"{API}/users/42/recommendations"))) == 4


def test_an_anonymous_history_is_not_stored(client, room, stories):
    body = {"history": ["rice-zh", "unknown"], "lang": ["es"]}
    (only,) = client.post(f"{API}/recommendations", json=body).json()["data"]
    assert only["item"]["id"] == "quake-es"
    assert room.get_readers() == []


def test_a_withdrawn_item_is_gone_even_from_rankings_that_lag(client, stories, monkeypatch):
    monkeypatch.setattr("polywire.newsroom.latest._QUICK_SECONDS", -1)
    client.app.state.site.desk.refresh()
    assert client.delete(f"{API}/items/moon-en").status_code == 204
    assert client.get(f"{API}/items/moon-en").status_code == 404
    for path in ("/", "/for-you", "/atom/top", f"{API}/recommendations", f"{API}/search?q=probe"):
        assert "Talvera" in (text := client.get(path).text)
        assert "south pole" not in text


def test_stateless_calls_store_nothing(client, room, tiny_classifier):
    items = [ITEMS[0], ITEMS[1], {"title": ITEMS[6]["title"], "text": ITEMS[6]["text"]}]
    grouped = client.post(f"{API}/analyze/stories", json={"items": items}).json()
    assert [each["story"] for each in grouped["data"]] == [1, 1, 2]
    assert grouped["data"][1]["duplicate_of"] == "quake-en"
    assert grouped["stories"][0]["headline"] == "Earthquake strikes Talvera"
    scored = client.post(f"{API}/analyze/sentiment", json={"items": [{"text": "A fine day"}]})
    (expected,) = ToneModel(tiny_classifier).score(["A fine day"])
    assert scored.json()["data"][0]["tone"]["probabilities"] == expected.probabilities
    summary = client.post(f"{API}/analyze/summaries", json={"items": items[:1]}).json()["data"][0]
    assert summary["summary"].startswith("A strong earthquake")
    assert room.count_items() == 0


@pytest.mark.parametrize(
    ("request_line", "body", "status", "words"),
    [
        ("GET /api/v1/nothing", None, 404, "Not Found"),
        ("PUT /api/v1/items", None, 405, "Not Allowed"),
        ("GET /api/v1/stories/9", None, 404, "no story 9"),
        (f"GET /api/v1/stories/{2**70}", None, 400, "id:"),
        ("GET /api/v1/stories?limit=0", None, 400, "limit:"),
        ("GET /api/v1/stories?langs=en", None, 400, "langs:"),
        ("GET /api/v1/stories?tone=angry", None, 400, "no tone 'angry'"),
        ("GET /api/v1/items?cursor=x", None, 400, "not a cursor"),
        (f"GET /api/v1/stories?cursor={'a' * 24}-2", None, 410, "expired"),
        ("POST /api/v1/items", "{", 400, "not valid JSON"),
        ("POST /api/v1/items", "[" * 100_000, 400, "body"),
        ("POST /api/v1/items", '{"items": [{"id": "\\ud800", "title": "a"}]}', 400, "items.0.id"),
        ("POST /api/v1/items", {"items": [{"id": "a"}] * (limits.ITEMS + 1)}, 413, "1000"),
        ("POST /api/v1/feedback", {"action": "up"}, 400, "give one of"),
        ("POST /api/v1/clicks", {"clicks": [{"user": " \n", "item": "a"}]}, 400, "printable"),
        ("PATCH /api/v1/me", '{"variety": NaN}', 400, "variety"),
        ("POST /v1/embeddings", {"input": [1, 2]}, 400, "token ids"),
        ("POST /v1/embeddings", {"input": "a", "dimensions": 3}, 400, "have 64"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_every_error_has_one_shape(client, request_line, body, status, words):
    content = json.dumps(body) if isinstance(body, dict) else body
    headers = {"Content-Type": "application/json"}
    answer = client.request(*request_line.split(), content=content, headers=headers)
    assert answer.status_code == status
    assert list(answer.json()) == ["error"]
    assert list(answer.json()["error"]) == ["code", "message"]
    assert words in answer.json()["error"]["message"]


@pytest.mark.parametrize(
    "odd",
    [
        {"title": "a\0b", "source": "\0"},
        {"title": "Rice", "published": "0001-01-01T00:00:00+05:00"},
        {"title": "Rice", "published": "9999-12-31T23:59:59-05:00"},
        {"title": "Rice", "lang": '"><x', "url": "http://["},
        {"text": "x" * limits.TEXT_CHARACTERS},
    ],
    ids=["nul", "first year", "last year", "marks", "one word"],
)
def test_an_odd_item_breaks_no_page(client, room, odd):
    assert client.post(f"{API}/items", json={"items": [odd | {"id": "a"}]}).status_code == 202
    room.link_items()
    for path in ("/", "/stories/1", "/items/1", "/atom/top", "/settings", f"{API}/stories/1"):
        assert client.get(path).status_code == 200
