import asyncio
import gzip
import threading
import time
import tracemalloc
from collections import Counter

import pytest

from polywire.sources.web import fetching
from polywire.sources.web.fetching import Request, fetch_all
from tests.web import Page


def redirect(address, status=302):
    return Page(status=status, headers={"Location": address})


def test_validators_go_back_byte_for_byte(web, get):
    web.pages["/"] = Page("hello", headers={"ETag": 'W/"caf\xe9"'})
    etag = get("http://news.test/").headers["etag"]
    reply = get("http://news.test/", etag=etag, last_modified="Tue, 10 Mar 2026 05:00:00 GMT")
    assert (reply.status, reply.error) == (304, "")
    assert web.requests[1][1]["If-Modified-Since"] == "Tue, 10 Mar 2026 05:00:00 GMT"


def test_a_compressed_body_is_cut_off_at_its_decompressed_size(web, get, monkeypatch):
    monkeypatch.setattr(fetching, "MAX_BYTES", 2**20)
    web.pages["/"] = Page(gzip.compress(bytes(64 * 2**20), 1), headers={"Content-Encoding": "gzip"})
    web.pages["/small"] = Page(gzip.compress(b"hello"), headers={"Content-Encoding": "gzip"})
    assert get("http://news.test/small").body == b"hello"
    tracemalloc.start()
    reply = get("http://news.test/")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert reply.error == "larger than 1 MB"
    assert peak < 16 * 2**20


def test_a_server_that_drips_is_cut_off(web, get, monkeypatch):
    def drip(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
        while not web.closing.wait(0.02):
            handler.wfile.write(b"x")

    monkeypatch.setattr(fetching, "REQUEST_SECONDS", 0.2)
    web.pages["/"] = drip
    assert get("http://news.test/").error == "timed out"


def test_the_deadline_fails_open_requests_and_leaves_the_rest_unasked(web):
    web.pages["/"] = lambda _: web.closing.wait() and None
    replies = dict(fetch_all([Request("http://news.test/")] * 20, time.monotonic() + 1))
    assert [reply.error for reply in replies.values()] == ["timed out"] * fetching.AT_ONCE_A_HOST


def test_hosts_are_asked_side_by_side_but_each_only_a_few_times_at_once(web):
    open_now, most, lock = Counter(), Counter(), threading.Lock()
    all_busy = threading.Barrier(2 * fetching.AT_ONCE_A_HOST, timeout=20)

    def slow(handler):
        host = handler.headers["Host"]
        with lock:
            open_now[host] += 1
            most[host] = max(most[host], open_now[host])
        all_busy.wait()
        time.sleep(0.02)
        with lock:
            open_now[host] -= 1
        return "hello"

    web.pages["/"] = slow
    requests = [Request("http://a.test/")] * 12 + [Request("http://b.test/")] * 12
    assert {reply.body for _, reply in fetch_all(requests, time.monotonic() + 30)} == {b"hello"}
    assert most == {"a.test": fetching.AT_ONCE_A_HOST, "b.test": fetching.AT_ONCE_A_HOST}


def test_a_password_follows_a_redirect_within_its_origin_only(web, get):
    web.pages |= {"/a": redirect("/b"), "/b": redirect("http://other.test/c"), "/c": "hello"}
    reply = get("http://ann:s%40cret@news.test/a")
    sent = [headers["Authorization"] for _, headers in web.requests]
    assert sent == ["Basic YW5uOnNAY3JldA==", "Basic YW5uOnNAY3JldA==", None]
    assert reply.address == "http://other.test/c"
    assert "cret" not in str(web.requests[2][1])


def test_only_a_chain_of_permanent_redirects_is_a_move(web, get):
    web.pages |= {"/a": redirect("/b", 302), "/b": redirect("/c", 301), "/c": "hello"}
    assert [get(f"http://news.test/{path}").moved for path in "abc"] == [False, True, False]
    assert get("http://ann:pw@news.test/b").address == "http://ann:pw@news.test/c"


@pytest.mark.parametrize(
    ("page", "error"),
    [
        (redirect("/"), "too many redirects"),
        (redirect("http://news.test:port/"), "HTTP 302 Found"),
        (Page(status=500), "HTTP 500 Internal Server Error"),
        (Page("plain", headers={"Content-Encoding": "gzip"}), "cannot be decompressed"),
        (lambda handler: handler.wfile.write(b"nonsense\r\n\r\n") and None, "is not HTTP"),
        (lambda _: None, "broke off"),
    ],
)
def test_a_bad_answer_is_an_error_in_the_reply(web, get, page, error):
    web.pages["/"] = page
    assert error in get("http://news.test/").error


@pytest.mark.parametrize(
    "address",
    ["http://nowhere.invalid/", "https://ann:secret@news.test/", "http://ann:secret/x@news.test/",
     "http://", "http://a..b.invalid/", "http://news.test/\x00secret", "http://xn--a.invalid/"],
)  # fmt: skip
def test_a_bad_address_is_an_error_that_keeps_its_secret(get, address):
    error = get(address, seconds=1).error
    assert error
    assert "secret" not in error


def test_it_works_inside_a_running_event_loop(web, get):
    async def in_a_notebook():
        return get("http://news.test/")

    web.pages["/"] = "hello"
    assert asyncio.run(in_a_notebook()).body == b"hello"


def test_a_caller_may_stop_early(web):
    web.pages |= {"/": "hello", "/hang": lambda _: web.closing.wait() and None}
    requests = [Request("http://news.test/"), Request("http://news.test/hang")]
    replies = fetch_all(requests, time.monotonic() + 600)
    assert next(replies)[1].body == b"hello"
    replies.close()
    assert not [thread for thread in threading.enumerate() if "run_forever" in thread.name]
