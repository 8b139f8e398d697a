import re

import pytest

from polywire.errors import InputError
from polywire.web import limits, throttle
from polywire.web.address import Address
from polywire.web.app import create_app
from polywire.web.pages import ROUTERS
from tests.serve.conftest import ITEMS, PASSWORD, connect
from tests.web import rss

PUBLIC = {"/login", "/healthz", "/docs", "/robots.txt", "/static/1"}
FOR_OWNERS = re.compile(
    r"\w+ (/api/v1)?/(feeds|uploads|users|clicks).*|(POST|DELETE) /api/v1/(items|recommendations).*"
)


def every_request(app):
    paths = app.openapi()["paths"]
    found = [(method.upper(), path) for path, methods in paths.items() for method in methods]
    found += [(*route.methods, route.path) for router in ROUTERS for route in router.routes]
    return [(method, re.sub("{.*?}", "1", path)) for method, path in found]


def log_in(client, name="reader", password=PASSWORD, **more):
    return client.post("/login", data={"name": name, "password": password} | more)


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:8000", 200), ("127.0.0.1", 200), ("[::1]:80", 200)]
    + [(name, 421) for name in ("other.test", "localhost.other.test", "a@localhost", "")],
)
def test_only_its_own_names_are_answered(client, host, status):
    assert client.get("/", headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://other.test"}, 403),
        ({"Origin": "http://localhost:9000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "http://localhost"}, 303),
        ({"Sec-Fetch-Site": "same-origin"}, 303),
    ],
)
def test_another_site_cannot_write(client, room, headers, status):
    assert (
        client.post("/settings", data={"muted_words": "x"}, headers=headers).status_code == status
    )
    assert bool(room.get_reader().muted_words) == (status == 303)


@pytest.mark.parametrize(
    "address", [Address.of("0.0.0.0"), Address.of(public_url="https://n.test")]
)
def test_it_is_never_exposed_without_an_account(room, accounts, address):
    client = connect(create_app(room, address))
    accounts.remove("reader")
    accounts.remove("owner")
    assert client.get("/api/v1/items").status_code == 401
    with pytest.raises(InputError, match="polywire users add"):
        create_app(room, address)


def test_a_proxy_in_front_of_an_open_server_is_refused(client):
    assert client.get("/", headers={"X-Forwarded-For": "192.0.2.1"}).status_code == 403


def test_with_accounts_every_route_with_data_is_closed(client, accounts):
    closed = [(method, path) for method, path in every_request(client.app) if path not in PUBLIC]
    assert len(closed) > 45
    for method, path in closed:
        answer = client.request(method, path, headers={"Authorization": "Bearer polywire_wrong"})
        assert answer.status_code == 401 or answer.headers["location"].startswith("/login"), path
    assert client.get("/healthz").json() == {"status": "ok"}


def test_only_an_owner_manages_feeds_items_and_a_sites_users(client, as_user):
    reader = as_user("reader")
    for method, path in every_request(client.app):
        is_refused = reader.request(method, path).status_code == 403
        assert is_refused == bool(FOR_OWNERS.fullmatch(f"{method} {path}")), path


def test_readers_do_not_see_one_anothers_history(stories, as_user):
    reader, owner = as_user("reader"), as_user("owner")
    reader.get(f"/stories/{stories['moon']}")
    assert "south pole" in reader.get("/history").text
    assert "south pole" not in owner.get("/history").text
    assert "south pole" in owner.get("/api/v1/users/reader/recommendations").text
    owner.delete("/api/v1/users/reader")
    assert "south pole" in reader.get("/history").text


def test_logging_in_and_out(client, accounts):
    assert client.get("/search?q=a").headers["location"] == "/login?next=%2Fsearch%3Fq%3Da"
    assert log_in(client, password="not the password").status_code == 401
    answer = log_in(client, wanted="/search?q=a")
    assert answer.headers["location"] == "/search?q=a"
    assert re.search("HttpOnly.*SameSite=lax", answer.headers["set-cookie"])
    kept = dict(client.cookies)
    assert client.get("/settings").status_code == 200
    client.post("/logout")
    client.cookies.update(kept)
    assert client.get("/settings").status_code == 303


@pytest.mark.parametrize("wanted", ["https://other.test", "//other.test", "/\\other.test", "/\t/a"])
def test_a_login_leads_nowhere_else(client, accounts, wanted):
    assert log_in(client, wanted=wanted).headers["location"] == "/"


def test_a_new_password_ends_other_logins(client, accounts):
    other = connect(client.app)
    log_in(client)
    log_in(other)
    assert client.post("/password", data={"old": "wrong", "new": "b" * 12}).status_code == 400
    client.post("/password", data={"old": PASSWORD, "new": "b" * 12})
    assert (client.get("/").status_code, other.get("/").status_code) == (200, 303)


def test_guessing_is_slowed_down(client, accounts):
    for _ in range(throttle.TRIES_AN_ADDRESS):
        assert log_in(client, password="wrong").status_code == 401
    answer = log_in(client)
    assert answer.status_code == 429
    assert 0 < int(answer.headers["retry-after"]) <= throttle.WINDOW_SECONDS


def test_secrets_are_stored_hashed(room, accounts, tmp_path):
    token = accounts.add_token("owner", "api", "a label")
    room.backup(tmp_path / "copy.db")
    stored = (tmp_path / "copy.db").read_bytes()
    assert b"a label" in stored
    assert token[-20:].encode() not in stored
    assert PASSWORD.encode() not in stored


def test_an_atom_link_opens_only_feeds_until_it_is_revoked(client, accounts, as_user):
    reader = as_user("reader")
    link = re.search(
        "<code>(http.*)</code>", reader.post("/subscriptions", data={"name": "top"}).text
    )[1]
    token = link.rpartition("=")[2]
    assert client.get(link).status_code == 200
    assert client.get(f"/api/v1/me?token={token}").status_code == 401
    assert client.get("/api/v1/me", headers={"Authorization": f"Bearer {token}"}).status_code == 401
    number = accounts.get_tokens("reader")[-1].id
    assert as_user("owner").post(f"/tokens/{number}/removal").status_code == 404
    reader.post(f"/tokens/{number}/removal")
    assert client.get(link).status_code == 401


@pytest.mark.parametrize("kept", ["/news", ""], ids=["prefix kept", "prefix stripped"])
def test_behind_a_proxy(room, stories, accounts, kept):
    app = create_app(room, Address.of(public_url="https://n.test/news/"))
    proxy = connect(app, "https://n.test", Origin="https://n.test")
    answer = proxy.post(f"{kept}/login", data={"name": "owner", "password": PASSWORD})
    assert answer.headers["location"] == "/news/"
    assert re.search("Path=/news;.*Secure", answer.headers["set-cookie"])
    cookie = {"Cookie": answer.headers["set-cookie"].partition(";")[0]}
    for path in ("/", f"/stories/{stories['quake']}", "/feeds", "/settings", "/search?q=rice"):
        links = re.findall(
            '(?:href|src|action)="(/[^"]*)', proxy.get(kept + path, headers=cookie).text
        )
        assert len(links) > 10
        assert all(link.startswith("/news/") for link in links)
    assert "https://n.test/news/stories/" in proxy.get(f"{kept}/atom/top", headers=cookie).text


def test_nothing_sent_names_a_file_or_a_model(client, room, web, tmp_path, tiny_model):
    secret = tmp_path / "private.csv"
    secret.write_text("title\nA private line\n")
    for url in (str(secret), secret.as_uri()):
        assert client.post("/api/v1/feeds", json={"url": url}).status_code == 400
    sent = client.post("/api/v1/analyze/summaries", json={"items": [{"text": str(secret)}]})
    assert sent.json()["data"][0]["summary"] == str(secret)
    client.post("/api/v1/uploads", files={"file": (str(secret), "title\nAn uploaded line\n")})
    assert [item.article.title for item in room.get_items()] == ["An uploaded line"]
    assert secret.read_text() == "title\nA private line\n"
    embedded = client.post("/v1/embeddings", json={"input": "a", "model": str(tmp_path)})
    assert embedded.json()["model"] == tiny_model.name


def test_a_feed_on_a_private_address_needs_the_owners_option(client, room, web):
    web.pages["/"], web.names["home.test"] = rss({"title": "Rice banned"}), ["192.168.1.2"]
    feed = {"url": "http://home.test/"}
    assert client.post("/api/v1/feeds", json=feed).status_code == 400
    assert web.dialled == []
    allowing = connect(create_app(room, Address.of(), allow_private=True))
    assert allowing.post("/api/v1/feeds", json=feed).json()["added"] == 1


def test_a_large_body_is_refused_with_or_without_its_length(client, monkeypatch):
    monkeypatch.setattr(limits, "BODY_BYTES", 1024)
    for content in (b" " * 1025, iter([b" " * 1000] * 2)):
        answer = client.post("/api/v1/items", content=content)
        assert (answer.status_code, answer.json()["error"]["code"]) == (413, "too_large")


def test_a_stranger_may_send_little(client, accounts):
    assert log_in(client, password="x" * limits.STRANGER_BYTES).status_code == 413


def test_full_queues_are_refused(client, monkeypatch):
    monkeypatch.setattr(limits, "WAITING_ITEMS", 2)
    monkeypatch.setattr(limits, "WAITING_EMBEDDINGS", 1)
    assert client.post("/api/v1/items", json={"items": ITEMS}).status_code == 202
    for path, body in (
        ("/api/v1/items", {"items": ITEMS}),
        ("/v1/embeddings", {"input": ["a"] * 2}),
    ):
        answer = client.post(path, json=body)
        assert (answer.status_code, answer.json()["error"]["code"]) == (429, "too_many_requests")
        assert int(answer.headers["retry-after"]) > 0
