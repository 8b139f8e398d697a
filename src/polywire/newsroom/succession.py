"""Which id each story has after linking, so that every id ever given out leads to its coverage.

An id stays with the bulk of its articles. Where two ids meet, the older survives, and the other
follows one article of its own from then on: if the merge is undone, that id comes back.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from polywire.store import stories
from polywire.store.database import Transaction
from polywire.store.items import Item
from polywire.store.stories import Placement


@dataclass(frozen=True, slots=True)
class Member:
    """An item, and what the linker made of it."""

    item: Item
    is_new: bool
    is_settled: bool
    duplicate_of: int | None
    match: float

    def placed_in(self, story: int) -> Placement:
        return Placement(self.item.key, story, self.duplicate_of, self.match)


Group = list[Member]


def old_ids(group: Group) -> set[int]:
    return {member.item.story for member in group if member.item.story is not None}


def save_stories(db: Transaction, groups: Sequence[Group]) -> list[int]:
    """Make each group a story. Returns the stories that have lost articles."""
    claims: dict[int, Counter[int]] = defaultdict(Counter)
    for place, group in enumerate(groups):
        for member in group:
            if member.item.story is not None:
                claims[member.item.story][place] += 1
    heirs = {story: _heir(story, claim, groups) for story, claim in claims.items()}
    retired = stories.merged_into(db, claims)
    inherited = defaultdict(list)
    for story in sorted(heirs):
        inherited[heirs[story]].append(story)

    ids = []
    for place, group in enumerate(groups):
        following = sorted(old for member in group for old in retired.get(member.item.key, ()))
        ids.append((next(iter(inherited[place] or following), 0) or stories.create(db), following))
        for absorbed in inherited[place][1:]:
            own = (member for member in group if member.item.story == absorbed)
            stories.merge(db, absorbed, ids[-1][0], max(own, key=lambda m: m.match).item.key)
    placements: list[Placement] = []
    for group, (story, following) in zip(groups, ids, strict=True):
        stories.redirect(db, following, story)
        placements += (member.placed_in(story) for member in group)
    stories.place(db, placements)
    return [ids[heirs[story]][0] for story, claim in claims.items() if len(claim) > 1]


def _heir(story: int, claims: Counter[int], groups: Sequence[Group]) -> int:
    """The group with its settled articles, or else with the most, or else with its first."""

    def strength(place: int) -> tuple[bool, int, int]:
        own = [member for member in groups[place] if member.item.story == story]
        return any(m.is_settled for m in own), len(own), -min(m.item.key for m in own)

    return max(claims, key=strength)
