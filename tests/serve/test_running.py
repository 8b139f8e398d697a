"""A real server on a loopback port."""

import asyncio
import io
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import httpx2
import numpy as np
import openai
import pytest
from starlette.exceptions import HTTPException

from polywire import Encoder, Newsroom
from polywire.errors import ModelError
from polywire.newsroom.accounts import Accounts
from polywire.web.address import Address
from polywire.web.lanes import Lane
from polywire.web.serving import listen
from tests.serve.conftest import ITEMS, PASSWORD, running, wait_until


@pytest.fixture
def live(room):
    with running(room) as url, httpx2.Client(base_url=url, trust_env=False, timeout=60) as client:
        yield client


def test_the_official_client_gets_the_encoders_vectors(live, accounts, tiny_model):
    def connect(key):
        plain = openai.DefaultHttpxClient(trust_env=False)
        return openai.OpenAI(base_url=f"{live.base_url}/v1", api_key=key, http_client=plain)

    texts = [item["text"] for item in ITEMS] + ["earthquake " * 120 + "rice"]
    expected = Encoder(tiny_model).encode(texts)
    create = connect(accounts.add_token("reader", "api")).embeddings.create
    for options in ({}, {"encoding_format": "float"}):
        answer = create(model="any", input=texts, **options)
        assert np.allclose([row.embedding for row in answer.data], expected, atol=1e-6)
    with ThreadPoolExecutor(len(texts)) as callers:
        answers = list(callers.map(lambda text: create(model="any", input=text), texts))
    assert np.allclose([each.data[0].embedding for each in answers], expected, atol=1e-6)
    assert sum(each.usage.total_tokens for each in answers) == answer.usage.total_tokens > 120
    with pytest.raises(openai.AuthenticationError) as refusal:
        connect("wrong").embeddings.create(model="any", input="a")
    assert refusal.value.code == "unauthorized"


def test_pages_are_served_while_the_encoder_is_busy(stories, live, room, monkeypatch):
    began, may_finish = threading.Event(), threading.Event()
    encode = room.encoding.encoder().encode

    def slow(texts):
        began.set()
        may_finish.wait(60)
        return encode(texts)

    wait_until(lambda: live.get("/api/v1/status").json()["is_current"])
    monkeypatch.setattr(room.encoding.encoder(), "encode", slow)
    new = {"id": "new", "title": "Aftershock #quake", "published": "2026-03-10T20:00:00Z"}
    live.post("/api/v1/items", json={"items": [new]})
    assert began.wait(60)
    assert "Sorting new items" in live.get("/").text
    assert live.post(f"/stories/{stories['moon']}/marks", data={"mark": "up"}).status_code == 303
    may_finish.set()
    wait_until(lambda: live.get("/api/v1/items/new").json()["tone"])
    assert live.get("/api/v1/items/new").json()["story"] == stories["quake"]


def test_failed_background_work_is_shown_and_taken_up_again(live, room, monkeypatch):
    def fail():
        raise ModelError("cannot load /models/private")

    with monkeypatch.context() as patch:
        patch.setattr(room, "link_items", fail)
        live.post("/api/v1/items", json={"items": ITEMS[:1]})
        wait_until(lambda: live.get("/api/v1/status").json()["is_failing"])
        assert "Background work has failed" in (page := live.get("/").text)
        assert "/models/private" not in page
    live.post("/api/v1/items", json={"items": ITEMS[1:2]})
    wait_until(lambda: live.get("/api/v1/items/quake-en").json()["story"])
    assert (live.head("/healthz").status_code, live.head("/healthz").content) == (200, b"")


def test_the_news_can_be_read_while_the_model_cannot_load(stories, room, monkeypatch):
    def fail():
        raise ModelError("cannot load /models/private")

    monkeypatch.setattr(room.encoding, "encoder", fail)
    with running(room) as url, httpx2.Client(base_url=url, trust_env=False, timeout=60) as live:
        for path in ("/", f"/stories/{stories['quake']}"):
            assert "Earthquake strikes Talvera" in live.get(path).text
        refused = live.get("/api/v1/recommendations")
    assert refused.status_code == 503
    assert "/models/private" not in refused.text


def test_vectors_from_before_an_upgrade_are_made_again(stories, room):
    with room.database.writing() as db:
        db.execute("UPDATE models SET fingerprint = 'old'")
        db.execute("UPDATE settings SET value = 'old' WHERE name = 'encoder_fingerprint'")
    with running(room) as url:
        ask = partial(httpx2.get, f"{url}/api/v1/recommendations", trust_env=False, timeout=60)
        wait_until(lambda: len(ask().json().get("data", ())) == 4)


def test_a_full_lane_refuses_at_once_and_recovers():
    async def scenario():
        lane, may_finish = Lane(threads=1, most=1), threading.Event()
        first = asyncio.create_task(lane.run(may_finish.wait))
        await asyncio.sleep(0)
        with pytest.raises(HTTPException, match="429"):
            await lane.run(int)
        may_finish.set()
        await first
        return await lane.run(lambda: "served")

    with ThreadPoolExecutor(1) as thread:  # A browser test may hold this thread's event loop.
        assert thread.submit(asyncio.run, scenario()).result() == "served"


def test_serve_starts_and_stops_on_a_signal(tmp_path):
    command = [sys.executable, "-m", "polywire", "serve", "--db", tmp_path / "n.db", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            assert "Follow a feed" in httpx2.get(url, trust_env=False, timeout=60).text
        finally:
            server.send_signal(signal.SIGINT)
        assert "Traceback" not in server.communicate(timeout=60)[1]
    assert server.returncode == -signal.SIGINT


def test_serve_says_why_it_cannot_start(cli, tmp_path):
    serve = "serve", "--db", tmp_path / "n.db"
    assert "polywire users add" in cli(*serve, "--public-url", "https://n.test").err
    assert "must look like" in cli(*serve, "--public-url", "n.test").err
    with listen(Address.of(), 0) as taken:
        assert "cannot listen" in cli(*serve, "--port", taken.getsockname()[1]).err


def test_users_are_managed_from_the_command_line(cli, tmp_path, monkeypatch):
    def users(*words, typed=PASSWORD):
        monkeypatch.setattr(sys, "stdin", io.StringIO(f"{typed}\r\n"))
        return cli("users", *words, "--db", tmp_path / "n.db")

    assert "10 to 200 characters" in users("add", "first", typed="short").err
    assert users("add", "first").out == "added the owner first\n"
    assert users("add", "second").out == "added the reader second\n"
    assert "only owner" in users("remove", "first").err
    token = users("token", "second", "--label", "site").out.strip()
    assert re.search(r"second reader\n  token 1: api, .* site", users().out)
    with Newsroom(tmp_path / "n.db") as room:
        accounts = Accounts(room.database)
        assert accounts.check_password("First", PASSWORD).is_owner
        assert accounts.check_token(token, "api").name == "second"
        users("revoke", "second", 1)
        assert accounts.check_token(token, "api") is None


@pytest.mark.real_model
def test_the_demo_runs_the_whole_product_apart_from_the_users_newsroom(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("POLYWIRE_DB", "mine.db")
    done = cli("demo")
    assert done.status == 0
    assert "Veldoria" in done.out
    assert "polywire demo --serve" in done.out
    assert [path.name for path in tmp_path.iterdir()] == ["polywire-demo.html"]
    assert "Talvera" in (tmp_path / "polywire-demo.html").read_text(encoding="utf-8")
