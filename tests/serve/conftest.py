"""A small newsroom whose stories are known: articles that share a #tag are one."""

import threading
import time
from contextlib import contextmanager

import pytest
from starlette.testclient import TestClient

from polywire import Newsroom
from polywire.newsroom.accounts import Accounts
from polywire.web.address import Address
from polywire.web.app import create_app
from polywire.web.serving import listen, server_for
from tests.newsroom.conftest import tag_linker as tag_linker
from tests.tiny_classifiers import write_classifier
from tests.web import web as web

PASSWORD = "a long password"
_QUAKE = "A strong earthquake struck the port city of Talvera before dawn on Tuesday. #quake"
_ROWS = [
    ("quake-en", "en", "wire", "Earthquake strikes Talvera", _QUAKE),
    ("quake-copy", "en", "courier", "Earthquake strikes Talvera", _QUAKE),
    ("quake-es", "es", "diario", "Un terremoto sacude Talvera", "Hay 23 muertos. #quake"),
    ("quake-ar", "ar", "sada", "BBC: زلزال قوي يضرب مدينة تالفيرا", "عشرات القتلى #quake"),
    ("rice-zh", "zh", "ribao", "萨伦达禁止大米出口", "米价上涨。 #rice"),
    ("rice-es", "es", "diario", "Sarunda prohíbe exportar arroz", "Sube el precio. #rice"),
    ("moon-en", "en", "wire", "Probe lands near the Moon's south pole", "It will drill for ice."),
    ("cup-en", "en", "post", "Azuri Rovers win Coral Cup", "The goalkeeper saved the last kick."),
]
ITEMS = [
    {"id": name, "lang": lang, "source": f"{source}.example", "title": title, "text": text}
    | {"url": f"https://{source}.example/{name}", "published": f"2026-03-10T{10 + n}:00:00Z"}
    for n, (name, lang, source, title, text) in enumerate(_ROWS)
] + [
    {"id": "post", "kind": "post", "text": "Terrifying night #quake", "lang": "en"}
    | {"published": "2026-03-10T12:30:00Z"}
]


@pytest.fixture(scope="session")
def tiny_classifier(tmp_path_factory):
    return write_classifier(tmp_path_factory.mktemp("classifier"))


@pytest.fixture
def room(tmp_path, tiny_model, tiny_classifier, tag_linker):
    with Newsroom(tmp_path / "news.db", encoder=tiny_model, classifier=tiny_classifier) as opened:
        yield opened


@pytest.fixture
def stories(room):
    """Fills the newsroom. Maps the first part of an item's id to its story."""
    room.add(ITEMS)
    return {item.article.id.partition("-")[0]: item.story for item in room.get_items()}


@pytest.fixture
def client(room):
    return connect(create_app(room, Address.of()))


@pytest.fixture
def accounts(room, monkeypatch):
    """An owner and a reader, with hashes that are cheap to make."""
    monkeypatch.setattr("polywire.newsroom.accounts._COSTS", (2, 1, 1))
    made = Accounts(room.database)
    made.add("owner", PASSWORD)
    made.add("reader", PASSWORD)
    return made


@pytest.fixture
def as_user(client, accounts):
    def with_token(name):
        return connect(client.app, Authorization=f"Bearer {accounts.add_token(name, 'api')}")

    return with_token


def connect(app, base_url="http://localhost", **headers):
    """No background work runs: a test calls `room.link_items()` when it wants some."""
    return TestClient(app, base_url, headers=headers, follow_redirects=False)


@contextmanager
def running(room):
    """A real server with its background work. Yields its address."""
    address = Address.of()
    listener = listen(address, 0)
    server = server_for(create_app(room, address), address)
    thread = threading.Thread(target=server.run, args=([listener],))
    thread.start()
    try:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
    finally:
        server.should_exit = True
        thread.join()


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
