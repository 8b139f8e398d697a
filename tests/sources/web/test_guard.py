import time
from ipaddress import ip_address

import pytest

from polywire.sources.web.fetching import Request, fetch_all
from polywire.sources.web.guard import is_public
from tests.web import PUBLIC, Page

PRIVATE = """127.0.0.1 127.8.8.8 0.0.0.0 10.1.2.3 172.16.0.9 192.168.1.1 169.254.7.7 100.64.0.1
    192.0.0.8 198.18.0.1 224.0.0.1 255.255.255.255 ::1 :: fe80::1 fc00::1 fec0::1 ff02::1
    ::ffff:10.1.2.3 ::10.1.2.3 64:ff9b::a01:203 64:ff9b:1::1 2002:a01:203::1""".split()  # noqa: SIM905


@pytest.mark.parametrize("address", [PUBLIC, "2a00::1", "::ffff:11.22.33.44", "64:ff9b::b16:212c"])
def test_public_addresses_are_public(address):
    assert is_public(ip_address(address))


@pytest.mark.parametrize("address", PRIVATE)
def test_a_name_that_resolves_privately_is_never_dialled(web, get, address):
    web.names["inside.test"] = [address]
    reply = get("http://inside.test/feed")
    assert reply.refused
    assert "--allow-private" in reply.error
    assert web.dialled == []


@pytest.mark.parametrize("host", ["127.0.0.1", "[::1]", "10.1.2.3:8080"])
def test_a_literal_private_address_is_never_dialled(web, get, host):
    assert get(f"http://{host}/feed").refused
    assert web.dialled == []


def test_the_owner_can_allow_a_feed_on_their_own_network(web, get):
    web.pages["/feed"] = "hello"
    assert get("http://192.168.1.5/feed", allow_private=True).body == b"hello"


def test_a_redirect_to_a_private_address_is_refused(web, get):
    web.pages["/feed"] = Page(status=302, headers={"Location": "http://10.1.2.3/admin"})
    assert get("http://news.test/feed").refused
    assert web.dialled == [PUBLIC]
    assert web.paths == ["/feed"]


def test_a_name_cannot_change_between_the_check_and_the_connection(web, get):
    answers = iter([[PUBLIC], ["127.0.0.1"]])
    web.names["flip.test"] = lambda: next(answers)
    web.pages["/"] = "hello"
    assert get("http://flip.test/").body == b"hello"
    assert get("http://flip.test/").refused
    assert web.dialled == [PUBLIC]


def test_only_the_public_addresses_of_a_name_are_tried_in_turn(web, get):
    web.names["mixed.test"] = ["10.1.2.3", "2a00::1", PUBLIC]
    web.pages["/"] = "hello"
    assert get("http://mixed.test/").body == b"hello"
    assert "10.1.2.3" not in web.dialled


def test_one_feeds_permission_does_not_lend_its_connection_to_another(web):
    web.pages["/"] = "hello"
    requests = [Request("http://10.1.2.3/", allow_private=n < 10) for n in range(20)]
    replies = dict(fetch_all(requests, time.monotonic() + 20))
    assert [replies[n].refused for n in range(20)] == [False] * 10 + [True] * 10


def test_a_proxy_in_the_environment_is_not_used(web, get, monkeypatch):
    for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, "http://11.22.33.55:3128")
    web.pages["/"] = "hello"
    assert get("http://10.1.2.3/").refused
    assert get("http://news.test/").body == b"hello"
    assert web.dialled == [PUBLIC]


@pytest.mark.parametrize("address", ["file:///feed.xml", "ftp://news.test/feed", "ws://news.test/"])
def test_only_http_and_https_are_fetched_even_after_a_redirect(web, get, address):
    assert "only http and https" in get(address).error
    assert web.dialled == []
    web.pages["/"] = Page(status=302, headers={"Location": address})
    assert "only http and https" in get("http://news.test/").error
    assert web.paths == ["/"]
