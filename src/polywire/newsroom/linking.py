"""Putting new articles into stories, and posts beside them, one period of time after another."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from datetime import timedelta

import numpy as np

from polywire.inference.encoder import Encoder
from polywire.newsroom.succession import Group, Member, old_ids, save_stories
from polywire.newsroom.window import REACH, Context, Encoded, context_of, near_to, window_around
from polywire.progress import progress
from polywire.store import items, stories, tasks
from polywire.store.database import Database, Transaction
from polywire.store.items import Item
from polywire.stories.linking import link_stories
from polywire.stories.verifier import Verifier

_MOST_NEW_AT_ONCE = 4000
# An article is placed on little evidence at first, so it is judged again while news of its own day
# comes in. Treating first placements as final cost 0.09 of B-cubed F1.
SETTLING = timedelta(days=1)


def link_waiting(database: Database, encoder: Encoder, verifier: Verifier | None) -> None:
    """Only one caller at a time may do this: see `Database.working_alone`."""
    for new, context in _periods(database, "story"):
        groups = _link(new, context, encoder, verifier, _settled_beside(new))
        with database.reading() as db:
            # A post may have come before the first article on its event.
            posts = near_to(db, new, stories.loose_posts(db, window_around(new.items)))
        with database.writing() as db:
            split = save_stories(db, groups if context.is_whole else _touched(groups))
            posts += (at.key for at in items.in_stories(db, split) if at.article.kind == "post")
            tasks.finish(db, "story", (item.key for item in new.items))
            tasks.add(db, "reaction", posts)

    for new, context in _periods(database, "reaction"):
        groups = _link(new, context, encoder, verifier, lambda _: True) if context.items else []
        with database.writing() as db:
            for group in groups:
                _save_reactions(db, group)
            tasks.finish(db, "reaction", (item.key for item in new.items))


def _periods(database: Database, task: tasks.Task) -> Iterator[tuple[Encoded, Context]]:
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


def _settled_beside(new: Encoded) -> Callable[[Item], bool]:
    first, last = min(item.time for item in new.items), max(item.time for item in new.items)
    return lambda item: first - item.time > SETTLING or item.time - last > SETTLING


def _link(
    new: Encoded,
    context: Context,
    encoder: Encoder,
    verifier: Verifier | None,
    is_settled: Callable[[Item], bool],
) -> list[Group]:
    """The linker's groups. A story's settled articles stay together, as do all of a cut one."""
    together = context.items + new.items
    known = [at.story if is_settled(at) or at.story in context.cut else -1 for at in context.items]
    known += [-1] * len(new.items)
    linking = link_stories(
        [item.article for item in together],
        encoder,
        vectors=np.concatenate([context.rows, new.rows]) if context.items else new.rows,
        known=np.array(known),
        verifier=verifier,
    )
    in_sight = {item.key for item in together}
    groups = defaultdict(list)
    for row, item in enumerate(together):
        if (original := linking.duplicate_of[row]) >= 0:
            duplicate_of: int | None = together[original].key
        else:
            duplicate_of = None if item.duplicate_of in in_sight else item.duplicate_of
        is_new, match = row >= len(context.items), float(linking.match[row])
        member = Member(item, is_new, known[row] != -1, duplicate_of, match)
        groups[linking.story[row]].append(member)
    return list(groups.values())


def _touched(groups: list[Group]) -> list[Group]:
    """The groups with a new item, and all that share an old story with one of those, in turn.

    In a part of a window, the other stories lack their own neighbours and cannot be judged.
    """
    taken = {place for place, group in enumerate(groups) if group[-1].is_new}
    ids = [old_ids(group) for group in groups]
    while True:
        reached = set[int]().union(*(ids[place] for place in taken))
        if not (more := {place for place, own in enumerate(ids) if own & reached} - taken):
            return [groups[place] for place in sorted(taken)]
        taken |= more


def _save_reactions(db: Transaction, group: Group) -> None:
    """Posts never start a story, nor join two."""
    posts = [member for member in group if member.is_new]
    known = Counter(member.item.story for member in group if not member.is_new)
    for story, _ in known.most_common(1):
        if posts and story is not None:
            stories.place(db, (post.placed_in(story) for post in posts))
