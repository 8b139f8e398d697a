import csv
import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polywire import Article
from polywire.errors import InputError
from polywire.sources.dates import parse_date
from polywire.sources.feeds import parse_feed
from polywire.sources.markup import html_to_text
from polywire.sources.opml import Subscription, parse_opml, render_opml
from polywire.sources.table import read_table

WHEN = datetime(2024, 3, 15, 14, 30, tzinfo=UTC)
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="en"><title>Der Bote</title>
<link href="/"/><entry><id>tag:1</id><title type="html">Salz &amp;amp; Licht</title>
<link href="/salz"/>
<published>2024-03-15T14:30:00Z</published><updated>2024-03-16T14:30:00Z</updated>
<summary>Kurz</summary><content type="html">&lt;p>Die Regierung hat einen neuen Haushalt
beschlossen.&lt;/p>&lt;script>x()&lt;/script>&lt;p>Mehr folgt.&lt;/p></content></entry></feed>"""


def rss(*items, prolog=""):
    entries = "".join(f"<item>{item}</item>" for item in items)
    channel = f"<title>Herald</title><link>https://herald.example/</link>{entries}"
    return f'{prolog}<rss version="2.0"><channel>{channel}</channel></rss>'.encode()


def only_article(item):
    (entry,) = parse_feed(rss(item)).entries
    return entry.article


def test_atom_gives_what_a_poller_needs():
    feed = parse_feed(ATOM.encode(), url="https://www.bote.example/feed")
    (entry,) = feed.entries
    text = "Die Regierung hat einen neuen Haushalt beschlossen.\nMehr folgt."
    link = "https://www.bote.example/salz"
    assert (feed.title, feed.site, feed.damage) == ("Der Bote", "https://www.bote.example/", "")
    assert entry.article == Article("tag:1", "Salz & Licht", text, "de", WHEN, "bote.example", link)
    assert (entry.guid, entry.updated.day) == ("tag:1", 16)


def test_json_feed(save):
    item = {"id": 7, "title": "A", "content_html": "<b>b</b>", "date_modified": WHEN.isoformat()}
    document = {"version": "https://jsonfeed.org/version/1.1", "items": [item]}
    (article,) = read_table(save("feed.json", json.dumps(document))).articles
    assert (article.id, article.title, article.text, article.published) == ("7", "A", "b", WHEN)


def test_a_guid_is_kept_as_written_and_is_no_link():
    (entry,) = parse_feed(rss("<title>A</title><guid>007</guid>"), url="https://a.example/").entries
    assert (entry.guid, entry.article.url, entry.updated) == ("007", "", None)


def test_entries_with_no_guid_still_have_distinct_ids():
    feed = parse_feed(rss("<title>A</title>", "<title>B</title>", "<link>/c</link>"))
    assert len({entry.article.id for entry in feed.entries}) == 3


@pytest.mark.parametrize(
    ("link", "source"),
    [
        ("https://social.example/@ana/1120", "@ana@social.example"),
        ("https://bsky.app/profile/ana.example/post/3k", "@ana.example"),
    ],
)
def test_microblog_entries_are_posts(link, source):
    article = only_article(f"<link>{link}</link><description>&lt;p>Hi&lt;/p></description>")
    assert (article.kind, article.source, article.text) == ("post", source, "Hi")


@pytest.mark.parametrize(
    ("item", "source"),
    [
        (
            '<link>https://hub.example/1</link><source url="https://a.example">A</source>',
            "a.example",
        ),
        ("<link>https://feeds.proxy.example/1</link>", "herald.example"),
    ],
)
def test_the_source_is_the_publisher_and_not_a_go_between(item, source):
    assert only_article(f"<title>A</title>{item}").source == source


def test_only_web_links_are_kept():
    assert only_article("<title>A</title><link>javascript:alert(1)</link>").url == ""


def test_the_http_header_gives_the_encoding():
    content = rss("<title>Мир</title>").decode().encode("koi8-r")
    feed = parse_feed(content, content_type="text/xml; charset=koi8-r")
    assert feed.entries[0].article.title == "Мир"


def test_a_cut_off_feed_is_read_as_far_as_it_goes_and_says_so(save, caplog):
    table = read_table(save("a.rss", rss("<title>A</title>", "<title>B</title>")[:-30]))
    assert table.articles[0].title == "A"
    assert "damaged or cut off" in caplog.text


@pytest.mark.parametrize("content", [b"", b"<html><body>Hello</body></html>", b'{"a": 1}', b"{"])
def test_other_documents_are_refused(content):
    with pytest.raises(InputError):
        parse_feed(content)


def test_content_that_names_a_file_does_not_open_it(save):
    with pytest.raises(InputError, match="not an RSS"):
        parse_feed(bytes(save("a.rss", rss("<title>A</title>"))))


@pytest.mark.parametrize("parse", [parse_feed, parse_opml])
@pytest.mark.parametrize("value", ["&b;&b;", "a" * 1000], ids=len)
def test_expanding_entities_are_refused(parse, value):
    with pytest.raises(InputError, match="entities that expand"):
        parse(rss("<title>&a;</title>", prolog=f'<!DOCTYPE rss [<!ENTITY a "{value}">]>'))


def test_an_external_entity_is_not_read(save):
    prolog = f'<!DOCTYPE rss [<!ENTITY a SYSTEM "{save("s.txt", "secret").as_uri()}">]>'
    assert "secret" not in repr(parse_feed(rss("<title>A &a;</title>", prolog=prolog)))


def test_deep_nesting_loses_no_text():
    nested = "<div>" * 5000 + "deep" + "</div>" * 5000
    assert html_to_text(nested + "</b>" * 5000 + "after") == "deep after"
    assert only_article(f"<description>{nested}</description>").text == "deep"


@given(st.integers(0, len(ATOM)), st.integers(0, 20), st.text('<>&#;![]x9/\0"', max_size=6))
def test_any_damage_is_survived_or_refused(start, length, junk):
    try:
        feed = parse_feed((ATOM[:start] + junk + ATOM[start + length :]).encode())
    except InputError:
        return
    assert all(entry.article.id for entry in feed.entries)


def test_opml_round_trip_and_bare_ampersands():
    feeds = [Subscription("https://a.example/?a=1&b=2", 'A "<b>"', "https://a.example", "News")]
    assert parse_opml(render_opml(feeds)) == feeds
    assert parse_opml(render_opml(feeds).replace(b"&amp;", b"&")) == feeds


def test_real_feeds_match_their_listing(data):
    with (data / "feeds" / "expected.tsv").open(encoding="utf-8") as file:
        listing = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    assert len(listing) == 50
    for row in listing:
        path = data / "feeds" / row["file"]
        if row["format"] == "opml":
            titles = [feed.title for feed in parse_opml(path.read_bytes())]
        else:
            table = read_table(path)
            titles = table.frame["title"].to_list()
            # The listing gives this feed's time of update, where polywire gives publication.
            if row["first_date"] and path.name != "rssparser_heise.atom":
                assert table.articles[0].published == parse_date(row["first_date"]) is not None
        cut_off = path.name == "fastfp_osm-pl.xml"
        assert (len(titles) - cut_off, titles[0]) == (int(row["entries"]), row["first_title"])
