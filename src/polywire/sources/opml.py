"""OPML, the format in which feed readers exchange their subscriptions."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from lxml import etree
from w3lib.encoding import html_to_unicode

from polywire.errors import InputError
from polywire.sources.feeds import refuse_expanding_entities

_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)")
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class Subscription:
    url: str
    title: str = ""
    site: str = ""
    folder: str = ""


def parse_opml(content: bytes) -> list[Subscription]:
    """Every feed in the document, in order, with the name of the folder that holds it."""
    text = html_to_unicode(None, content)[1].lstrip()
    refuse_expanding_entities(text)
    # Exporters often leave the & in a feed's address unescaped.
    repaired = NOT_XML.sub("", _BARE_AMPERSAND.sub("&amp;", text))
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False)
    try:
        root = etree.fromstring(repaired.encode(), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"not valid OPML: {error.msg}") from error
    if root.tag != "opml":
        raise InputError("not an OPML file")
    subscriptions = []
    for outline in root.iter("outline"):
        named = {name.lower(): value.strip() for name, value in outline.items()}
        if url := named.get("xmlurl"):
            parent = outline.getparent()
            title = named.get("title") or named.get("text", "")
            folder = parent.get("title") or parent.get("text", "")
            subscriptions.append(Subscription(url, title, named.get("htmlurl", ""), folder))
    return subscriptions


def render_opml(subscriptions: Iterable[Subscription]) -> bytes:
    root = etree.Element("opml", version="2.0")
    etree.SubElement(etree.SubElement(root, "head"), "title").text = "polywire feeds"
    folders = {"": etree.SubElement(root, "body")}
    for feed in subscriptions:
        folder = NOT_XML.sub("", feed.folder)
        if folder not in folders:
            folders[folder] = etree.SubElement(folders[""], "outline", text=folder)
        named = {"text": feed.title or feed.url, "xmlUrl": feed.url, "htmlUrl": feed.site}
        attributes = {name: NOT_XML.sub("", value) for name, value in named.items() if value}
        etree.SubElement(folders[folder], "outline", attributes, type="rss")
    return bytes(etree.tostring(root, encoding="utf-8", xml_declaration=True, pretty_print=True))
