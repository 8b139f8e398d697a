import csv
import json
from collections import Counter
from datetime import UTC, datetime
from xml.sax.saxutils import escape

import pytest
from hypothesis import example, given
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
OPML = """<opml version="2.0"><body><outline text="News">
<outline text="Der Bote" xmlUrl="https://bote.example/?a=1&amp;b=2"/></outline></body></opml>"""
JSON_FIELDS = [
    "id",
    "url",
    "external_url",
    "title",
    "content_html",
    "content_text",
    "summary",
    "date_published",
    "date_modified",
    "image",
    "home_page_url",
    "language",
]
XML_TAGS = [
    "title",
    "link",
    "guid",
    "description",
    "pubDate",
    "updated",
    "enclosure",
    "source",
    "author",
    "category",
    "image",
    "content:encoded",
    "media:content",
    "media:thumbnail",
    "dc:date",
    "language",
    "itunes:image",
    "georss:point",
    "summary",
    "content",
    "entry",
    "item",
    "channel",
    "width",
]
XML_ATTRIBUTES = [
    "url",
    "href",
    "type",
    "rel",
    "medium",
    "isPermaLink",
    "mode",
    "xml:base",
    "xml:lang",
    "src",
]
ODDITIES = [
    *("", "text", "html", "xhtml", "base64", "alternate", "image/png", "&#xD800;", "&#0;", "<b>"),
    *("http://[", "//:x", "https://a.example:x/", "javascript:1", "/path", "a@b.example (A)"),
    *("0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-14:00", "Tue, 31 Feb 2024 25:61 +9999"),
]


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


CAPTION = '<media:description type="plain">The old town, seen from above</media:description>'


@pytest.mark.parametrize(
    ("item", "text"),
    [
        (f"<description>Shaking</description><media:content>{CAPTION}</media:content>", "Shaking"),
        (f"{CAPTION}<description>Shaking</description>", "Shaking"),
        (f"<media:group>{CAPTION}</media:group>", "The old town, seen from above"),
    ],
    ids=["in a picture", "in the item", "of a video"],
)
def test_a_caption_is_the_text_only_where_there_is_no_other(item, text):
    content = rss(item).replace(b"<rss", b'<rss xmlns:media="http://search.yahoo.com/mrss/"')
    assert parse_feed(content).entries[0].article.text == text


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


def test_an_article_may_quote_an_entity():
    item = '<title>A</title><description><![CDATA[<!ENTITY a "aaa">]]></description>'
    assert len(parse_feed(rss(item, prolog='<?xml version="1.0"?>\n')).entries) == 1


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
    assert_storable(feed)


WORDING = st.text(st.characters(categories=["L", "N", "P"], include_characters="<> ")).map(
    lambda text: " ".join(text.replace("&", "& ").replace("<", "< ").split())
)
JSON_VALUES = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(st.characters()) | st.sampled_from(ODDITIES),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=2,
)


def assert_storable(feed):
    """SQLite takes no lone surrogate, and a time must have its zone."""
    assert (feed.title + feed.site).encode().decode() == feed.title + feed.site
    for entry in feed.entries:
        article = entry.article
        texts = article.id, article.content, article.source, article.url, entry.image
        assert "".join(texts).encode()
        assert article.url == "" or article.url.lower().startswith(("http://", "https://"))
        assert article.published is None or article.published.astimezone(UTC)


@given(st.lists(st.tuples(WORDING, WORDING), max_size=4), st.sampled_from(["utf-8", "utf-16"]))
def test_rss_and_json_feed_give_back_what_was_written(written, encoding):
    xml = rss(
        *(f"<title>{escape(a)}</title><description>{escape(b)}</description>" for a, b in written)
    )
    items = [{"title": title, "content_text": text} for title, text in written]
    for document in (xml.decode(), json.dumps({"items": items}, ensure_ascii=False)):
        entries = parse_feed(document.encode(encoding)).entries
        assert [(at.article.title, at.article.text) for at in entries] == written


@given(st.dictionaries(st.sampled_from(JSON_FIELDS), JSON_VALUES))
def test_a_json_feed_may_hold_anything_in_any_field(fields):
    assert_storable(parse_feed(json.dumps(fields | {"items": [fields, 7]}).encode()))


@given(st.lists(st.tuples(*map(st.sampled_from, (XML_TAGS, XML_ATTRIBUTES, ODDITIES, ODDITIES)))))
@example([("feedburner:origLink", "type", "text", "")])
@example([("guid", "type", "text", "1<email>a</email>"), ("width", "url", "", "<b>")])
@example([("guid", "type", "text", "1<content>a</content>")])
def test_an_xml_feed_may_hold_anything_in_any_element(elements):
    inner = "".join(
        f'<{tag} {name}="{value}">{text}</{tag}>' for tag, name, value, text in elements
    )
    try:
        feed = parse_feed(rss(inner).replace(b"<item>", inner.encode() + b"<item>"))
    except InputError:
        return
    assert_storable(feed)


@given(
    st.lists(st.builds(Subscription, WORDING.filter(bool), WORDING.filter(bool), WORDING, WORDING))
)
def test_opml_gives_back_every_feed_in_its_folder(feeds):
    assert Counter(parse_opml(render_opml(feeds))) == Counter(feeds)


@given(st.integers(0, len(OPML)), st.integers(0, 20), st.text('<>&#;![]x9/\0"', max_size=6))
def test_any_damage_to_opml_is_survived_or_refused(start, length, junk):
    try:
        feeds = parse_opml((OPML[:start] + junk + OPML[start + length :]).encode())
    except InputError:
        return
    assert all(feed.url for feed in feeds)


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


def test_a_json_item_has_its_own_language_and_no_say_in_the_encoding():
    html = "<meta charset=iso-8859-1><p>Zażółć</p>"
    items = [{"id": 1, "title": "2024", "language": "pl"}, {"id": 2, "content_html": html}]
    document = json.dumps({"language": "en", "items": items}, ensure_ascii=False)
    first, second = (entry.article for entry in parse_feed(document.encode()).entries)
    assert (first.lang, second.text) == ("pl", "Zażółć")
