"""A reader's wishes as people write them, checked before they are stored."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import TypedDict

from polywire.errors import InputError
from polywire.newsroom.filtering import read_filters
from polywire.store.readers import Reader

DEFAULT_READER = "me"
_LONGEST_NAME = 200
_THUMBS = {"up": 1, "down": -1, None: 0}
_MOST_MUTED = 500
_UNPRINTABLE = re.compile("[\x00-\x1f\ud800-\udfff]")


class Wishes(TypedDict, total=False):
    """Each one that is given replaces what the reader had."""

    languages: str | Iterable[str]
    muted_words: str | Iterable[str]
    muted_sources: str | Iterable[str]
    variety: float


def reader_name(name: str) -> str:
    if not name.strip() or len(name) > _LONGEST_NAME or _UNPRINTABLE.search(name):
        raise InputError(f"a reader's name has 1 to {_LONGEST_NAME} printable characters")
    return name


def thumb_value(thumb: str | None) -> int:
    if thumb not in _THUMBS:
        raise InputError(f"a thumb is 'up', 'down' or None, not {thumb!r}")
    return _THUMBS[thumb]


def with_wishes(reader: Reader, wishes: Wishes) -> Reader:
    from polywire.text.terms import words

    if unknown := wishes.keys() - Wishes.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    languages = read_filters({"lang": wishes.get("languages", reader.languages)}).languages
    muted_words = _distinct(wishes.get("muted_words", reader.muted_words))
    for phrase in muted_words:
        if not words(phrase):
            raise InputError(f"{phrase!r} has no letter or digit, so it cannot be muted")
    variety = wishes.get("variety", reader.variety)
    if not 0 <= variety <= 1:
        raise InputError(f"variety must lie between 0 and 1, not {variety}")
    return replace(
        reader,
        languages=_distinct(languages),
        muted_words=muted_words,
        muted_sources=_distinct(wishes.get("muted_sources", reader.muted_sources)),
        variety=float(variety),
    )


def _distinct(given: str | Iterable[str]) -> tuple[str, ...]:
    names = (name.strip() for name in ([given] if isinstance(given, str) else given))
    distinct = {name.casefold(): name for name in names if name}
    if len(distinct) > _MOST_MUTED or any(len(name) > _LONGEST_NAME for name in distinct):
        raise InputError(f"a list may have {_MOST_MUTED} entries of {_LONGEST_NAME} characters")
    return tuple(distinct.values())
