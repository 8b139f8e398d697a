"""HTML to plain text, and a link to the name of its site."""

import html
import re
from functools import lru_cache
from urllib.parse import urlsplit

_BLOCKS = """address article aside blockquote br dd div dl dt figcaption figure footer h1 h2 h3 h4
    h5 h6 header hr li ol p pre section table tr ul"""
_BREAKS = dict.fromkeys(_BLOCKS.split(), "\n") | {"td": " ", "th": " "}
_UNSEEN = {"script", "style", "head", "template", "iframe", "svg", "noscript"}
# Chromium's limit. Deeper than this, tags are only cut out, as parsing would take quadratic time.
_MAX_DEPTH = 512
# Tags and entities that prose never holds by chance, unlike "a < b", "<name>" or "AT&T".
_TAGS = r"</(?:p|a|b|i|u|em|strong|div|span|li|h[1-6]|td|font|sup|sub)>|<(?:p|br ?/?)>|<img\s"
_ENTITIES = r"&(?:[a-zA-Z]{2,8}|#[0-9]{1,7}|#x[0-9a-fA-F]{1,6});"
MARKUP = f"(?i:{_TAGS})|{_ENTITIES}"
_has_tags = re.compile(_TAGS, re.IGNORECASE).search
_entities = re.compile(_ENTITIES)


class _TextCollector:
    """A parser target, so that no tree is built."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._unseen = self._depth = 0

    def start(self, tag: str, _attributes: object) -> None:
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise RecursionError
        self._unseen += tag in _UNSEEN
        self._pieces.append(_BREAKS.get(tag, ""))

    def end(self, tag: str) -> None:
        self._depth -= 1
        self._unseen -= tag in _UNSEEN
        self._pieces.append(_BREAKS.get(tag, ""))

    def data(self, text: str) -> None:
        if not self._unseen:
            self._pieces.append(text.replace("\n", " "))

    def close(self) -> str:
        lines = (" ".join(line.split()) for line in "".join(self._pieces).split("\n"))
        return "\n".join(filter(None, lines))


def html_to_text(markup: str) -> str:
    """What a browser would show, with each paragraph on a line."""
    if "<" not in markup:
        lines = (" ".join(line.split()) for line in _unescape(markup).splitlines())
        return "\n".join(filter(None, lines))
    from lxml import etree

    parser = etree.HTMLParser(target=_TextCollector(), encoding="utf-8", huge_tree=True)
    try:
        parser.feed(b"<body>" + markup.encode(errors="replace"))
        return str(parser.close())
    except RecursionError:
        return " ".join(_unescape(re.sub("<[^<>]*>", " ", markup)).split())


def plain_text(text: str) -> str:
    """A text that may or may not be HTML, without its tags and entities."""
    return html_to_text(text) if _has_tags(text) else _unescape(text)


def _unescape(text: str) -> str:
    # Only whole entities: html.unescape alone would turn a link's "&copy=1" into "©=1".
    return _entities.sub(lambda entity: html.unescape(entity[0]), text)


def site_name(url: str) -> str:
    """A link's host without "www.", or "" if it has none."""
    return _site_name("/".join(url.split("/", 3)[:3]))


@lru_cache(maxsize=2**16)
def _site_name(url: str) -> str:
    try:
        host = urlsplit(url if "//" in url else f"//{url}").hostname or ""
    except ValueError:
        return ""
    return host.removeprefix("www.") if "." in host and " " not in host else ""
