"""JSON Lines, and JSON documents that hold a list of records."""

import io
import json
from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from w3lib.encoding import html_to_unicode

from polywire.errors import InputError
from polywire.sources.chunks import Chunk, Record, chunk_records, malformed
from polywire.sources.columns import name_key
from polywire.sources.opening import (
    MAX_RECORD_CHARACTERS,
    MEGABYTE,
    NoArticlesError,
    check_size,
    display_name,
    read_bytes,
    read_lines,
)

# A quoted retweet, the deepest real record, has about 10 levels.
MAX_NESTING = 64
MAX_DOCUMENT_BYTES = 256 * MEGABYTE
_TOO_DEEP = f"nested over {MAX_NESTING} levels deep"
_DOCUMENT = "a JSON document; one record a line (JSON Lines) has none"
_CONTAINERS = {dict, list}
_CONTENT_TYPE = "application/json; charset=utf-8"
# Not strict: scrapers leave raw tabs and other control characters in strings.
_decode = json.JSONDecoder(strict=False).decode


def read_json_lines(path: Path, expected: Collection[str]) -> Iterator[Chunk]:
    name, lines = display_name(path), read_lines(path, _CONTENT_TYPE)
    head = []
    for line in lines:
        head.append(line)
        if line.strip():
            break
    else:
        raise NoArticlesError(f"{name} is empty")
    if head[-1].strip() in ("[", "{") or head[-1].lstrip().startswith("[{"):
        return _read_document(name, _joined(name, chain(head, lines)), expected)
    return chunk_records(name, "line", _line_records(chain(head, lines)))


def read_json(path: Path, expected: Collection[str]) -> Iterator[Chunk]:
    content = read_bytes(path, MAX_DOCUMENT_BYTES, _DOCUMENT)
    return _read_document(str(path), html_to_unicode(_CONTENT_TYPE, content)[1], expected)


def _joined(name: str, lines: Iterable[str]) -> str:
    text = io.StringIO()
    for line in lines:
        text.write(line)
        check_size(name, text.tell(), MAX_DOCUMENT_BYTES, _DOCUMENT)
    return text.getvalue()


def _read_document(name: str, text: str, expected: Collection[str]) -> Iterator[Chunk]:
    if not text or text.isspace():
        raise NoArticlesError(f"{name} is empty")
    try:
        document = _decode(text)
    except RecursionError:
        raise InputError(f"{name} is {_TOO_DEEP}") from None
    except ValueError as error:
        if isinstance(error, json.JSONDecodeError) and _is_json_lines(text, error):
            return chunk_records(name, "line", _line_records(io.StringIO(text)))
        raise InputError(f"{name} is not valid JSON: {error}") from error
    if isinstance(document, dict) and "jsonfeed.org" in str(document.get("version"))[:100]:
        from polywire.sources.feed_tables import feed_chunks

        return feed_chunks(name, text.encode(errors="replace"))
    items = _items(document, expected)
    for place, item in enumerate(items, 1):
        values = item.values() if isinstance(item, dict) else [item]
        if any(isinstance(value, str) and len(value) > MAX_RECORD_CHARACTERS for value in values):
            raise InputError(
                f"{name}, item {place}: over {MAX_RECORD_CHARACTERS:,} characters, "
                "the limit for a text"
            )
    return chunk_records(name, "item", (to_record(*item) for item in enumerate(items, 1)))


def _is_json_lines(text: str, error: json.JSONDecodeError) -> bool:
    return error.msg == "Extra data" and "\n" not in text[: error.pos].strip()


def _items(document: Any, expected: Collection[str]) -> list[Any]:
    """The records of a list, of an API's reply that wraps one, or of a table saved by pandas."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    values = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        names = list(map(str, document["columns"]))
        rows = document["data"]
        return [dict(zip(names, r, strict=False)) if isinstance(r, list) else r for r in rows]
    lists = {key: value for key, value in _lists(document) if isinstance(value[0], dict)}
    if _names_in(document, expected) and not lists:
        if all(isinstance(value, dict) for value in values):
            index = dict.fromkeys(key for column in values for key in column)
            return [{key: column.get(row) for key, column in document.items()} for row in index]
        if all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
            return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    own = _names_in({k: v for k, v in document.items() if isinstance(v, str)}, expected)
    best = max(lists.values(), key=lambda v: (_names_in(v[0], expected), len(v)), default=None)
    if best is not None and _names_in(best[0], expected) >= own:
        return best
    if values and all(isinstance(value, dict) for value in values):
        return [{"id": key} | value for key, value in document.items()]
    return [] if [] in values and not own else [document]


def _lists(document: dict[str, Any]) -> Iterator[tuple[str, list[Any]]]:
    """The lists in an object or one level further in, as in {"response": {"docs": […]}}."""
    for key, value in document.items():
        inner = value.items() if isinstance(value, dict) else [("", value)]
        yield from ((f"{key}.{k}", v) for k, v in inner if isinstance(v, list) and v)


def _names_in(record: dict[str, Any], expected: Collection[str]) -> int:
    return sum(name_key(key) in expected for key in record)


def _line_records(lines: Iterable[str]) -> Iterator[Record]:
    for place, line in enumerate(lines, 1):
        if not line or line.isspace():
            continue
        try:
            yield to_record(place, _decode(line), line)
        except RecursionError:
            yield malformed(place, line, _TOO_DEEP)
        except json.JSONDecodeError as error:
            cause = error.msg.removesuffix(" at")
            yield malformed(place, line, f"not valid JSON ({cause} at character {error.pos + 1})")
        except ValueError:
            yield malformed(place, line, "holds a number too long to read")


def to_record(place: int, value: Any, raw: str = "") -> Record:
    """The row for one decoded value: an object's fields, or a bare text."""
    if isinstance(value, str):
        return Record(place, {"text": value})
    if _too_deep(value):
        return malformed(place, raw, _TOO_DEEP)
    if isinstance(value, dict):
        return Record(place, value)
    return malformed(place, raw or repr(value), "not a text or a record with named fields")


def _too_deep(value: Any) -> bool:
    if type(value) is dict and _CONTAINERS.isdisjoint(map(type, value.values())):
        return False
    level = [value] if type(value) in _CONTAINERS else []
    for _ in range(MAX_NESTING):
        level = [
            inner
            for outer in level
            for inner in (outer.values() if isinstance(outer, dict) else outer)
            if type(inner) in _CONTAINERS
        ]
        if not level:
            return False
    return True
