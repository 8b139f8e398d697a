"""RSS, Atom and JSON Feed documents, from their bytes to articles."""

import hashlib
import io
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from urllib.parse import urljoin

from w3lib.encoding import html_to_unicode

from polywire.errors import InputError
from polywire.records import Article
from polywire.sources.dates import DateReader, order_evidence
from polywire.sources.markup import html_to_text, plain_text, site_name
from polywire.sources.opening import MEGABYTE
from polywire.text.language import detect_language, normalize_language

# Podcast archives, the largest real feeds, reach about 20 MB.
MAX_FEED_BYTES = 64 * MEGABYTE
# An entity that stands for more than one character can be made to fill any memory.
_EXPANDING_ENTITY = re.compile(r"""<!ENTITY\s+(?!%)\S+\s+(["'])(?!(?:&#\w{1,8};|[^&])?\1)""")
# Without a DOCTYPE before the root, "<!ENTITY" is only something that an article says.
_NO_DOCTYPE = re.compile(r"(?:<\?[^<>]*>\s*)*<\w")
# feedparser takes a picture's caption for the entry's own text, but keeps an unknown element apart.
_CAPTION_TAG = re.compile(r"<(/?)media:description\b[^<>]*?(/?)>")


@dataclass(frozen=True, slots=True)
class Entry:
    article: Article
    """Its id is the GUID, or else the link, or else a hash of its content."""
    guid: str
    """As the publisher wrote it: it may be empty, repeat, or change between fetches."""
    updated: datetime | None
    image: str = ""
    """The address of its picture."""


@dataclass(frozen=True, slots=True)
class Feed:
    title: str
    site: str
    """The address of the publisher's home page."""
    entries: tuple[Entry, ...]
    damage: str = ""
    """What is wrong with a document that could be read only by guessing, such as a cut-off one."""


@dataclass(frozen=True, slots=True)
class _Item:
    """An entry in the terms that the formats share."""

    guid: str
    link: str
    title: str
    text: str
    published: str
    updated: str
    image: str
    origin: str = ""
    """The publisher's site, where an aggregator such as Google News names it."""
    language: str = ""


def parse_feed(content: bytes, *, url: str = "", content_type: str | None = None) -> Feed:
    """Read a feed. `url` is where it came from, and `content_type` the HTTP header, if any."""
    if len(content) > MAX_FEED_BYTES:
        raise InputError(f"the feed is over {MAX_FEED_BYTES // MEGABYTE} MB, the limit for a feed")
    if content.lstrip().startswith(b"{") and "charset" not in (content_type or "").lower():
        content_type = "application/json; charset=utf-8"  # Whatever an item's <meta> may say.
    text = html_to_unicode(content_type, content)[1].lstrip()
    return _parse_json(text, url) if text.startswith("{") else _parse_xml(text, url)


def refuse_expanding_entities(xml: str) -> None:
    if not _NO_DOCTYPE.match(xml) and _EXPANDING_ENTITY.search(xml):
        raise InputError("the document defines XML entities that expand, which are not read")


def _parse_xml(text: str, url: str) -> Feed:
    import feedparser

    refuse_expanding_entities(text)
    try:
        # A stream, since feedparser opens a string as a path or URL. With no base address, which
        # it would join to GUIDs too. Its sanitiser is slow, and no markup survives here anyway.
        parsed = feedparser.parse(
            io.BytesIO(_CAPTION_TAG.sub(r"<\1media:caption\2>", text).encode()),
            response_headers={"content-type": "application/xml; charset=utf-8"},
            resolve_relative_uris=False,
            sanitize_html=False,
        )
    except Exception as error:  # Odd nesting makes it raise nearly any kind.
        raise InputError(f"the feed's XML is too damaged to read: {error}") from error
    if not parsed.get("version") and not parsed.entries:
        raise InputError("not an RSS, Atom or JSON feed")
    head = parsed.feed
    items = [
        _Item(
            guid=_field(entry, "id"),
            link=_xml_link(entry),
            title=_xml_text(entry.get("title_detail")),
            text=max(
                map(_xml_text, [*entry.get("content", []), entry.get("summary_detail")]), key=len
            )
            or plain_text(_field(entry, "media_caption")),
            published=_field(entry, "published") or _field(entry, "created"),
            # Asked for a missing "updated", feedparser's own look-up answers with "published".
            updated=dict.get(entry, "updated") or "",
            image=_xml_image(entry),
            origin=_field(entry.get("source") or {}, "href"),
        )
        for entry in parsed.entries
    ]
    title, site = _xml_text(head.get("title_detail")), _absolute(url, _field(head, "link"))
    entries = _entries(items, url or site, site, _field(head, "language"))
    return Feed(
        title, site, entries, str(parsed.get("bozo_exception", "")).removeprefix("<unknown>:")
    )


def _xml_text(detail: Mapping[str, str] | None) -> str:
    if not detail:
        return ""
    value = detail.get("value", "")
    return html_to_text(value) if "html" in detail.get("type", "") else plain_text(value).strip()


def _xml_link(entry: Any) -> str:
    link = _field(entry, "feedburner_origlink") or _field(entry, "link")
    # RSS takes a GUID for the link by default, but many are mere numbers.
    return "" if link == entry.get("id") and "://" not in link else link


def _xml_image(entry: Any) -> str:
    """From Media RSS or an enclosure. A picture inside the text is often a tracker or an icon."""
    attached = [*entry.get("media_content", []), *entry.get("enclosures", [])]
    pictures = [at for at in attached if at.get("medium", at.get("type", "image"))[:5] == "image"]
    first: Any = next(iter([*pictures, *entry.get("media_thumbnail", [])]), {})
    return str(first.get("url") or first.get("href", ""))


def _parse_json(text: str, url: str) -> Feed:
    try:
        document = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        raise InputError(f"the feed is not valid JSON: {error}") from error
    if not isinstance(document.get("items"), list):
        raise InputError("not an RSS, Atom or JSON feed")
    items = [
        _Item(
            guid=_field(item, "id"),
            link=_field(item, "url") or _field(item, "external_url"),
            title=plain_text(_field(item, "title")),
            text=html_to_text(_field(item, "content_html"))
            or _field(item, "content_text")
            or _field(item, "summary"),
            published=_field(item, "date_published"),
            updated=_field(item, "date_modified"),
            image=_field(item, "image") or _field(item, "banner_image"),
            language=_field(item, "language"),
        )
        for item in document["items"]
        if isinstance(item, dict)
    ]
    site = _absolute(url, _field(document, "home_page_url"))
    entries = _entries(items, url or site, site, _field(document, "language"))
    return Feed(_field(document, "title"), site, entries)


def _field(item: Mapping[str, Any], key: str) -> str:
    """JSON may hold anything here, and feedparser gives None or a dict for an odd element."""
    value = item.get(key)
    if not isinstance(value, str | int | float):
        return ""
    return str(value).encode(errors="replace").decode().strip()


def _entries(items: list[_Item], base: str, site: str, language: str) -> tuple[Entry, ...]:
    orders, _ = order_evidence(item.published or item.updated for item in items)
    dates = DateReader(orders.pop() if len(orders) == 1 else None)
    entries = []
    for item in items:
        updated = dates.read(item.updated)
        link, title = _absolute(base, item.link), " ".join(item.title.split())
        content = f"{title}\n{item.text}"
        # Mastodon, Bluesky and other microblogs publish entries that have no title.
        author = "" if title else _account(link)
        article = Article(
            id=item.guid or link or hashlib.sha256(content.encode()).hexdigest()[:16],
            title=title,
            text=item.text,
            # Many feeds state their software's default language, so it only settles doubt.
            lang=detect_language(content, normalize_language(item.language or language)),
            published=dates.read(item.published) or updated,
            source=author or _publisher(item.origin, link, site, base),
            url=link,
            kind="article" if title else "post",
        )
        entries.append(Entry(article, item.guid, updated, _absolute(base, item.image)))
    return tuple(entries)


def _publisher(*addresses: str) -> str:
    """The first site named that is more than a host for feeds and their redirects."""
    names = [name for name in map(site_name, addresses) if name]
    return min(names, key=lambda name: name.startswith(("feeds.", "feedproxy.")), default="")


def _account(link: str) -> str:
    if match := re.match(r"https://bsky\.app/profile/([^/]+)/post/", link):
        return f"@{match[1]}"
    if match := re.match(r"https?://([^/]+)/(@[^/]+)/\d+$", link):
        return f"{match[2]}@{match[1]}"
    return ""


def _absolute(base: str, link: str) -> str:
    """The link as a full web address, or "" for any other kind, such as javascript:."""
    try:
        address = urljoin(base, link.strip()) if link.strip() else ""
    except ValueError:
        return ""
    return address if address.lower().startswith(("http://", "https://")) else ""
