"""Putting new articles into stories, and posts beside them, one period of time after another."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from polywire.inference.encoder import Encoder
from polywire.newsroom.window import REACH, Encoded, context_of, near_to, window_around
from polywire.progress import progress
from polywire.store import stories, tasks
from polywire.store.database import Database, Transaction
from polywire.store.items import Item
from polywire.store.stories import Placement
from polywire.stories.linking import link_stories

_MOST_NEW_AT_ONCE = 10_000


@dataclass(frozen=True, slots=True)
class _Member:
    """An item, and what the linker made of it."""

    item: Item
    is_new: bool
    duplicate_of: int | None
    match: float

    def placed_in(self, story: int) -> Placement:
        return Placement(self.item.key, story, self.duplicate_of, self.match)


def link_waiting(database: Database, encoder: Encoder) -> None:
    """Only one caller at a time may do this: see `Database.working_alone`."""
    for new, context in _periods(database, "story"):
        groups = _link(new, context, encoder)
        with database.reading() as db:
            # A post may have come before the first article on its event.
            posts = near_to(db, new, stories.loose_posts(db, window_around(new.items)))
        with database.writing() as db:
            for group in groups:
                _save_story(db, group)
            tasks.finish(db, "story", (item.key for item in new.items))
            tasks.add(db, "reaction", posts)

    for new, context in _periods(database, "reaction"):
        groups = _link(new, context, encoder) if context.items else []
        with database.writing() as db:
            for group in groups:
                _save_reactions(db, group)
            tasks.finish(db, "reaction", (item.key for item in new.items))


def _periods(database: Database, task: tasks.Task) -> Iterator[tuple[Encoded, Encoded]]:
    """The waiting items, oldest period first, each with the articles to compare them with."""
    with database.reading() as db:
        total = tasks.count(db, task)
    with progress("Linking", total, "items") as advance:
        while True:
            with database.reading() as db:
                new = Encoded.load(db, tasks.next_period(db, task, REACH, _MOST_NEW_AT_ONCE))
                if not new.items:
                    return
                context = context_of(db, new)
            yield new, context
            advance(len(new.items))


def _link(new: Encoded, context: Encoded, encoder: Encoder) -> list[list[_Member]]:
    """The linker's groups that hold a new item. The other stories stay as they are."""
    together = context.items + new.items
    linking = link_stories(
        [item.article for item in together],
        encoder,
        vectors=np.concatenate([context.rows, new.rows]) if context.items else new.rows,
        known=np.array([item.story for item in context.items] + [-1] * len(new.items)),
    )
    in_sight = {item.key for item in together}
    groups = defaultdict(list)
    for row, item in enumerate(together):
        if (original := linking.duplicate_of[row]) >= 0:
            duplicate_of: int | None = together[original].key
        else:
            duplicate_of = None if item.duplicate_of in in_sight else item.duplicate_of
        member = _Member(item, row >= len(context.items), duplicate_of, float(linking.match[row]))
        groups[linking.story[row]].append(member)
    return [group for group in groups.values() if group[-1].is_new]


def _save_story(db: Transaction, group: list[_Member]) -> None:
    """Where stories merge, the oldest id survives."""
    known = sorted({member.item.story for member in group if member.item.story is not None})
    story = known[0] if known else stories.create(db)
    for absorbed in known[1:]:
        stories.merge(db, absorbed, story)
    stories.place(db, (member.placed_in(story) for member in group))


def _save_reactions(db: Transaction, group: list[_Member]) -> None:
    """Posts never start a story, nor join two."""
    known = Counter(member.item.story for member in group if member.item.story is not None)
    for story, _ in known.most_common(1):
        stories.place(db, (member.placed_in(story) for member in group if member.is_new))
