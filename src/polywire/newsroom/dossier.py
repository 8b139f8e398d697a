"""A story in full: its coverage by language, its articles with their copies, and reactions."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from polywire.newsroom.digests import Digest, Spread
from polywire.newsroom.generating import GeneratedBrief, read_briefs
from polywire.newsroom.reading import load_story
from polywire.records import UNKNOWN_LANGUAGE
from polywire.store import generated, items
from polywire.store.database import Transaction
from polywire.store.items import Item
from polywire.store.members import Member

_COPIES_LISTED = 50


@dataclass(frozen=True, slots=True)
class Angle:
    """One language's coverage, and the article that stands for it."""

    lead: Item
    spread: Spread


@dataclass(frozen=True, slots=True)
class Report:
    """An original article or a post."""

    item: Item
    tone: str | None
    copies: list[Item]
    """The first of `copy_count`."""
    copy_count: int


def angles(db: Transaction, digest: Digest) -> list[Angle]:
    """Largest first."""
    groups = defaultdict(list)
    for member in digest.articles:
        if member.lang != UNKNOWN_LANGUAGE:
            groups[member.lang].append(member)
    ordered = sorted(groups.values(), key=len, reverse=True)
    leads = (min(group, key=lambda at: at.duplicate_of is not None).key for group in ordered)
    pairs = zip(items.get(db, leads), ordered, strict=True)
    return [Angle(lead, Spread.of(group)) for lead, group in pairs]


def generated_brief(db: Transaction, digest: Digest) -> GeneratedBrief | None:
    """Checking that it still holds reads the whole story, so first see whether there is one."""
    if not generated.get(db, [digest.story]):
        return None
    return read_briefs(db, [load_story(db, digest.story)]).get(digest.story)


def fold_copies(group: Sequence[Member]) -> list[list[Member]]:
    """Each original, followed by its copies. A copy of something else stands on its own."""
    folded = {at.key: [at] for at in group if at.duplicate_of is None}
    for member in group:
        if member.duplicate_of is not None:
            folded.setdefault(member.duplicate_of, []).append(member)
    return list(folded.values())


def load_reports(db: Transaction, folded: Sequence[list[Member]]) -> list[Report]:
    listed = [[at.key for at in group[: 1 + _COPIES_LISTED]] for group in folded]
    loaded = {item.key: item for item in items.get(db, (key for keys in listed for key in keys))}
    return [
        Report(loaded[keys[0]], group[0].tone, [loaded[key] for key in keys[1:]], len(group) - 1)
        for keys, group in zip(listed, folded, strict=True)
    ]
