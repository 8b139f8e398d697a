"""A saved feed as a table, with a row for each entry."""

from collections.abc import Iterator
from dataclasses import asdict, fields
from pathlib import Path

from polywire.errors import InputError
from polywire.progress import log
from polywire.records import Article
from polywire.sources.chunks import Chunk, Record, chunk_records
from polywire.sources.feeds import MAX_FEED_BYTES, parse_feed
from polywire.sources.opening import read_bytes


def read_feed(path: Path) -> Iterator[Chunk]:
    return feed_chunks(str(path), read_bytes(path, MAX_FEED_BYTES, "a feed"))


def feed_chunks(name: str, content: bytes) -> Iterator[Chunk]:
    try:
        feed = parse_feed(content)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    if feed.damage:
        log.warning(
            "%s: the XML is damaged or cut off (%s); read as far as it goes", name, feed.damage
        )
    records = (Record(place, asdict(e.article)) for place, e in enumerate(feed.entries, 1))
    return chunk_records(name, "entry", records, [field.name for field in fields(Article)])
