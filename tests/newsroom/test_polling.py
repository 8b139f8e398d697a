import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from polywire import Newsroom
from polywire.errors import InputError
from tests.web import Page, rss

pytestmark = pytest.mark.usefixtures("tag_linker")

URL = "http://courier.test/feed"
QUAKE = {"link": "http://courier.test/quake", "title": "Earthquake #quake", "description": "Soon"}
STRIKE = {"link": "http://courier.test/strike", "title": "Dockers walk out"}
ARTICLE = (
    "<html><body><nav>Menu</nav><article><h1>Earthquake</h1>{}</article></body></html>".format(
        "".join(
            f"<p>Rescuers searched block {n} of the old town all through the night.</p>"
            for n in range(9)
        )
    )
)


def test_validators_are_sent_and_kept_fresh(room, web):
    web.pages["/feed"] = Page(rss(QUAKE), headers={"ETag": '"1"', "Last-Modified": "Monday"})
    room.add(URL)
    web.pages["/feed"] = Page(status=304, headers={"Last-Modified": "Tuesday"})
    room.update()
    room.update()
    sent = [(at["If-None-Match"], at["If-Modified-Since"]) for _, at in web.requests]
    assert sent == [(None, None), ('"1"', "Monday"), ('"1"', "Tuesday")]
    assert room.get_feeds()[0].health == "ok"


def test_max_age_is_honoured_unless_forced(room, web):
    web.pages["/feed"] = Page(rss(QUAKE), headers={"Cache-Control": "max-age=600"})
    room.add(URL)
    assert room.update().feeds_resting == 1
    assert room.update(force=True).feeds_checked == 1
    assert len(web.requests) == 2


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_is_honoured_even_when_forced(room, web, status):
    web.pages["/feed"] = Page(status=status, headers={"Retry-After": "7200"})
    room.add(URL)
    room.update(force=True)
    assert len(web.requests) == 1
    assert room.get_feeds()[0].resting_until > datetime.now(UTC) + timedelta(minutes=110)


@pytest.mark.parametrize("trouble", [Page(status=500), "<html>Down</html>", "", lambda _: None])
def test_a_failing_feed_stops_no_other_backs_off_and_recovers(room, web, trouble):
    web.pages |= {"/feed": rss(QUAKE), "/other": rss()}
    room.add(URL, "http://courier.test/other")
    web.pages |= {"/feed": trouble, "/other": rss(STRIKE)}
    changes = room.update()
    assert (changes.added, [failure.url for failure in changes.failures]) == (1, [URL])
    assert [feed.health for feed in room.get_feeds()] == ["failing", "ok"]
    assert room.update().feeds_resting == 1
    web.pages["/feed"] = rss(QUAKE)
    room.update(force=True)
    assert [(feed.health, feed.error) for feed in room.get_feeds()] == [("ok", "")] * 2
    assert room.count_items() == 2


def test_a_feed_that_is_gone_is_left_alone_and_keeps_its_items(room, web):
    web.pages["/feed"] = rss(QUAKE)
    room.add(URL)
    web.pages["/feed"] = Page(status=410)
    room.update()
    assert [(feed.health, feed.items) for feed in room.get_feeds()] == [("gone", 1)]


def test_feeds_that_a_deadline_cut_off_are_not_blamed(room, web):
    web.pages["/feed"] = rss(QUAKE)
    assert room.add(URL, deadline=0).feeds_unreached == 1
    assert room.get_feeds()[0].health == "new"
    assert room.update().added == 1


def test_a_permanent_move_is_remembered_and_is_the_same_feed(room, web):
    web.pages |= {"/feed": Page(status=301, headers={"Location": "/new"}), "/new": rss(QUAKE)}
    room.add(URL)
    room.add("http://courier.test/new")
    assert web.paths == ["/feed", "/new", "/new"]
    assert len(room.get_feeds()) == 1


@pytest.mark.parametrize(
    ("page", "found"),
    [
        (
            '<link rel="alternate" type="application/rss+xml" href="/comments/feed">'
            '<link rel="Alternate" type="application/rss+xml" href="news.xml">',
            "/news.xml",
        ),
        ("<html><body>No links here</body></html>", "/index.xml"),
    ],
)
def test_a_sites_address_leads_to_its_feed_once(room, web, page, found):
    web.pages |= {"/": page, found: rss(QUAKE), "/comments/feed": rss(STRIKE)}
    assert room.add("http://courier.test/").added == 1
    assert room.add("http://courier.test/", full_text=True).added == 0
    [feed] = room.get_feeds()
    assert (feed.url, feed.full_text) == (f"http://courier.test{found}", True)


@pytest.mark.parametrize(
    ("bad", "error"),
    [
        ("http://courier.test/", "no feed was found"),
        ("http://10.1.2.3/feed", "--allow-private"),
        ("file:///feed.xml", "only http and https"),
        ("courier.test", "starts with https://"),
    ],
)
def test_a_source_that_cannot_work_is_an_error_after_the_others_are_in(room, web, bad, error):
    web.pages |= {"/": "<html>Home</html>", "/good": rss(QUAKE)}
    with pytest.raises(InputError, match=error):
        room.add(bad, "http://courier.test/good")
    assert [feed.url for feed in room.get_feeds()] == ["http://courier.test/good"]
    assert len(room.get_top_stories()) == 1


def test_a_feed_on_the_owners_network_works_by_an_opt_in_for_that_feed_alone(room, web):
    web.pages["/feed"] = rss(QUAKE)
    room.add("http://192.168.1.5/feed", allow_private=True)
    room.add(URL)
    web.names["courier.test"] = ["192.168.1.5"]
    assert [failure.url for failure in room.update().failures] == [URL]
    assert not room.update(allow_private=True).failures
    room.set_feed("http://192.168.1.5/feed", allow_private=False)
    assert len(room.update().failures) == 2


def test_opml_goes_in_and_out_and_keeps_its_dead_feeds(room, web, tmp_path, tiny_model):
    web.pages["/feed"] = rss(QUAKE)
    (tmp_path / "in.xml").write_text(
        f'<opml><body><outline text="World"><outline text="Mine" xmlUrl="{URL}"/></outline>'
        '<outline xmlUrl="http://10.1.2.3/feed"/></body></opml>'
    )
    assert len(room.add(tmp_path / "in.xml").failures) == 1
    room.export(tmp_path / "out.opml")
    with Newsroom(tmp_path / "other.db", encoder=tiny_model) as other:
        other.add(tmp_path / "out.opml")
        assert [(feed.url, feed.folder, feed.health) for feed in other.get_feeds()] == [
            (URL, "World", "ok"),
            ("http://10.1.2.3/feed", "", "failing"),
        ]
        assert other.get_feeds()[0].title == "Mine"


def test_full_text_replaces_a_teaser_only_when_asked_and_outlives_an_edit(room, web):
    web.pages |= {
        "/feed": rss(QUAKE, STRIKE),
        "/quake": ARTICLE,
        "/plain": rss(STRIKE | {"link": "/s"}),
    }
    room.add("http://courier.test/plain")
    assert web.paths == ["/plain"]
    room.add(URL, full_text=True)
    web.pages |= {"/feed": rss(QUAKE | {"title": "Quake"}), "/quake": Page(status=500)}
    room.update()
    [hit] = room.search("rescuers", meaning=False)
    assert hit.item.article.title == "Quake"
    assert "Menu" not in hit.item.article.text
    assert room.count_waiting() == 0


def test_a_page_that_the_deadline_cuts_off_is_fetched_by_the_next_update(room, web):
    web.pages |= {"/feed": rss(), "/quake": lambda _: web.closing.wait() and None}
    room.add(URL, full_text=True)
    web.pages["/feed"] = rss(QUAKE)
    room.update(deadline=1)
    web.pages["/quake"] = ARTICLE
    room.update()
    assert len(room.search("rescuers", meaning=False)) == 1


def test_full_text_follows_no_link_into_a_private_network(room, web):
    web.pages |= {"/feed": rss(QUAKE | {"link": "http://10.1.2.3/quake"}), "/quake": ARTICLE}
    room.add(URL, full_text=True)
    assert web.paths == ["/feed"]
    assert [item.article.text for item in room.get_items()] == ["Soon"]


def test_an_update_with_nothing_new_loads_no_model_and_no_parser(room, tmp_path):
    room.add([{"title": "Quake"}])
    script = (
        f"import sys, polywire; polywire.Newsroom({str(room.database.path)!r}).update();"
        "print(sys.modules.keys() & {'onnxruntime', 'tokenizers', 'polars', 'feedparser', 'scipy'})"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert run.stdout == "set()\n"


def test_unchanged_feeds_do_not_wake_the_encoder(room, web, monkeypatch):
    web.pages |= {"/feed": rss(QUAKE), "/tagged": Page(rss(STRIKE), headers={"ETag": '"1"'})}
    room.add(URL, "http://courier.test/tagged")
    monkeypatch.delattr("polywire.stories.encoding.story_encoder")
    monkeypatch.delattr("polywire.sources.feeds.parse_feed")
    assert room.update().feeds_checked == 2
