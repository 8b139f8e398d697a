"""Reading items back, and stories as the same `Story` records that the batch command gives."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from polywire.errors import InputError
from polywire.records import Story
from polywire.sentiment.breakdown import StoryTone, break_down
from polywire.store import items, stories, tones
from polywire.store.database import Database, Transaction
from polywire.store.filters import Filters
from polywire.store.items import Item

_ITEMS_A_BATCH = 1000


def load_stories(db: Transaction, ids: Sequence[int], preferred: Filters) -> list[Story]:
    """In the order of `ids`, without posts. Where it can be, the lead is a `preferred` article."""
    members = defaultdict(list)
    for item in items.in_stories(db, ids):
        if item.article.kind == "article":
            members[item.story].append(item)
    return [_story(story, members[story], preferred) for story in ids if members[story]]


def load_story(db: Transaction, story: int) -> Story:
    found = load_stories(db, [_survivor(db, story)], Filters())
    if not found:
        raise InputError(f"every article of story {story} has been removed")
    return found[0]


def load_reactions(db: Transaction, story: int) -> list[Item]:
    members = items.in_stories(db, [_survivor(db, story)])
    posts = (item for item in members if item.article.kind == "post")
    return sorted(posts, key=lambda post: post.time, reverse=True)


def load_story_tone(db: Transaction, story: int) -> StoryTone:
    members = items.in_stories(db, [_survivor(db, story)])
    found = tones.get(db, (item.key for item in members))
    return break_down((item.article, item.time, found.get(item.key)) for item in members)


def load_item(db: Transaction, item: int | str) -> Item:
    found = items.get(db, items.keys_with_id(db, item) if isinstance(item, str) else [item])
    if not found:
        raise InputError(f"there is no item {item!r}")
    if len(found) > 1:
        choices = ", ".join(f"{each.key} ({each.article.content[:30]!r})" for each in found[:5])
        raise InputError(f"{len(found)} items have the id {item!r}; name one by its key: {choices}")
    return found[0]


def walk_items(database: Database, filters: Filters) -> Iterator[Item]:
    with database.reading() as db:
        keys = items.keys_matching(db, filters).tolist()
    for start in range(0, len(keys), _ITEMS_A_BATCH):
        with database.reading() as db:
            batch = items.get(db, keys[start : start + _ITEMS_A_BATCH])
        yield from batch


def _survivor(db: Transaction, story: int) -> int:
    survivor = stories.survivor_of(db, story)
    if survivor is None:
        raise InputError(f"there is no story {story}")
    return survivor


def _story(story: int, members: list[Item], preferred: Filters) -> Story:
    members.sort(key=lambda item: -(item.match or 0))
    id_of = {item.key: item.article.id for item in members}
    lead = max(
        members,
        key=lambda item: (
            preferred.admits(item.article, item.time),
            item.duplicate_of is None,
            bool(item.article.title),
        ),
    )
    return Story(
        id=story,
        lead=lead.article,
        articles=tuple(item.article for item in members),
        matches=tuple(item.match or 0.0 for item in members),
        duplicate_of=tuple(id_of.get(item.duplicate_of or 0) for item in members),
    )
