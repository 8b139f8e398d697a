"""Whether an entry is a new article or another version of a stored one.

No single clue settles it: feeds change, repeat and omit GUIDs, link every entry to one page and
restamp dates, and two files both number their rows from 1. In doubt the entry is new, because
linking folds a repeat as a copy, while an overwritten article is gone.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, TypeAlias

from polywire.records import Article
from polywire.store.entries import Candidate, Entry
from polywire.text.terms import words

Ids: TypeAlias = Literal["guids", "given", "none"]
"""A feed's GUIDs are a hint. A table's own ids are binding: two of them are two items."""

# Shares of words in common (Dice). Two reports of one event rarely reach the lower one.
_REWORKED = 0.6
_RETOUCHED = 0.85
# A daily column keeps its title, and often its address.
_NEXT_EDITION = timedelta(hours=12)


@dataclass(frozen=True, slots=True)
class Clues:
    """What an entry's id and link are worth. One that its document repeats proves nothing."""

    ids: Ids
    id_is_unique: bool
    link_is_unique: bool


def is_version_of(entry: Entry, stored: Candidate, clues: Clues) -> bool:
    new, old = entry.article, stored.article
    ids_equal = new.id in (old.id, stored.listed_as)
    if new.kind != old.kind or (clues.ids == "given" and not ids_equal):
        return False

    same_origin = stored.listed_as is not None
    same_id = ids_equal and clues.ids != "none" and clues.id_is_unique
    both_linked = entry.link_hash is not None and stored.link_hash is not None
    same_link = both_linked and entry.link_hash == stored.link_hash and clues.link_is_unique
    other_link = both_linked and entry.link_hash != stored.link_hash
    gap = abs(new.published - old.published) if new.published and old.published else timedelta(0)
    same_moment = clues.ids == "guids" and _same_moment(new.published, old.published)

    identical = (new.title, new.text) == (old.title, old.text)
    shared = 1.0 if identical else _shared_words(new, old)
    same_title = bool(new.title) and new.title == old.title
    same_text = bool(new.text) and new.text == old.text
    reworked = same_title or same_text or shared >= _REWORKED
    retouched = same_text or shared >= _RETOUCHED or (same_title and gap < _NEXT_EDITION)

    if same_id and same_link:
        return same_origin or reworked
    if same_link:
        return reworked if gap < _NEXT_EDITION else retouched
    if same_id and same_origin:
        return retouched if other_link else reworked or same_moment
    if gap or new.source != old.source:
        return False
    if other_link:
        return identical and same_origin and clues.ids == "guids" and (same_text or same_moment)
    return identical or (same_origin and same_title and (same_moment or shared >= _REWORKED))


def may_edit(entry: Entry, stored: Candidate, ids: Ids) -> bool:
    """Whether this version replaces the stored one. A teaser in a second feed must not."""
    if entry.origin == stored.origin:
        return True
    new, old = entry.article, stored.article
    return new.id == old.id and (ids == "given" or len(new.text) > len(old.text))


def _same_moment(one: datetime | None, other: datetime | None) -> bool:
    """Midnight is a date without a time, which a whole day's articles share."""
    return one is not None and one == other and any((one.hour, one.minute, one.second))


def _shared_words(one: Article, other: Article) -> float:
    first, second = set(words(one.content)), set(words(other.content))
    return 2 * len(first & second) / max(1, len(first) + len(second))
