"""What is wanted from a web page: the feeds that it advertises, or its article."""

from urllib.parse import urljoin

import lxml.etree
import lxml.html
from w3lib.encoding import html_to_unicode

from polywire.sources.web.addresses import why_unusable
from polywire.sources.web.fetching import Reply

_FEED_TYPES = ("application/atom+xml", "application/rss+xml", "application/feed+json")
# Where WordPress, Ghost, Hugo, Jekyll and Eleventy put a feed.
_USUAL_PLACES = ("/feed", "/rss", "/index.xml", "/feed.xml", "/rss.xml", "/atom.xml", "/feed.json")
_MOST_ADVERTISED = 3


def feed_addresses(page: Reply) -> list[str]:
    """Where a page's feed may be, likeliest first: its own links, or else the usual places."""
    advertised = _advertised(page)[:_MOST_ADVERTISED]
    return advertised or [urljoin(page.address, place) for place in _USUAL_PLACES]


def article_text(page: Reply) -> str:
    """The page's article without menus, comments and adverts. Empty if it has none."""
    import trafilatura  # Takes half a second to import, and discovery does not need it.

    if "html" not in page.headers.get("content-type", "html").lower():
        return ""
    return trafilatura.extract(_decoded(page), include_comments=False, include_tables=False) or ""


def _advertised(page: Reply) -> list[str]:
    try:
        document = lxml.html.document_fromstring(
            _decoded(page).encode(), lxml.html.HTMLParser(encoding="utf-8")
        )
    except lxml.etree.ParserError:
        return []
    links = [
        link
        for link in document.iterfind(".//link[@href]")
        if "alternate" in link.get("rel", "").lower().split()
        and link.get("type", "").lower().strip().startswith(_FEED_TYPES)
    ]
    links.sort(key=lambda link: "comment" in (link.get("title", "") + link.get("href")).lower())
    base = next((tag.get("href") for tag in document.iterfind(".//base[@href]")), "")
    addresses = (_joined(page.address, base, link.get("href")) for link in links)
    return [address for address in addresses if not why_unusable(address)]


def _joined(page_address: str, base: str, href: str) -> str:
    try:
        return urljoin(urljoin(page_address, base), href.strip())
    except ValueError:
        return ""


def _decoded(page: Reply) -> str:
    return html_to_unicode(page.headers.get("content-type"), page.body)[1]
