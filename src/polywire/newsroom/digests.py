"""A story as one reader is told it. Only the few texts that its brief needs are read."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from polywire.briefs.writing import Brief, brief_story
from polywire.records import UNKNOWN_LANGUAGE, Article, Story
from polywire.store import items, marks, members
from polywire.store.database import Transaction
from polywire.store.items import Item
from polywire.store.marks import Mark
from polywire.store.members import Member
from polywire.store.values import from_seconds

_ARTICLES_A_SENTENCE = 2
_BRIEFS_KEPT = 1024


@dataclass(frozen=True, slots=True)
class Spread:
    """Who reported, in which languages and in what tone. Counts are largest first."""

    size: int
    sources: list[tuple[str, int]]
    languages: list[tuple[str, int]]
    tones: dict[str, int]

    @classmethod
    def of(cls, group: Sequence[Member]) -> "Spread":
        return cls(
            len(group),
            Counter([at.source for at in group if at.source]).most_common(),
            Counter([at.lang for at in group if at.lang != UNKNOWN_LANGUAGE]).most_common(),
            dict(Counter([at.tone for at in group if at.tone]).most_common()),
        )


@dataclass(frozen=True, slots=True)
class Digest:
    story: int
    lead: Item
    brief: Brief
    articles: list[Member]
    """Best match first."""
    posts: list[Member]
    spread: Spread
    """Of the articles."""
    mark: Mark

    @property
    def times(self) -> list[datetime]:
        return [from_seconds(at.seconds) for at in self.articles]

    @property
    def first(self) -> datetime:
        return from_seconds(min(at.seconds for at in self.articles))

    @property
    def latest(self) -> datetime:
        return from_seconds(max(at.seconds for at in self.articles))

    @property
    def unread(self) -> int:
        """How many articles have arrived since the reader's last visit, if there was one."""
        return self.mark.is_read and sum(at.arrived > self.mark.seconds for at in self.articles)


@dataclass(frozen=True, slots=True)
class Telling:
    """For whom, and at what length."""

    reader: str = ""
    languages: tuple[str, ...] = ()
    """Best first."""
    muted: Container[int] = ()
    """The keys of articles that must not lead, nor be quoted."""
    sentences: int = 2


def load_digests(db: Transaction, stories: Iterable[int], telling: Telling) -> list[Digest]:
    """In the order of `stories`, without those that have since been merged or emptied."""
    stories = list(stories)
    found = members.of_stories(db, stories)
    coverage = {
        story: articles
        for story in stories
        if (articles := [at for at in found.get(story, ()) if at.kind == "article"])
    }
    voices = {story: _voices(articles, telling) for story, articles in coverage.items()}
    loaded = {at.key: at for at in items.get(db, (k for keys in voices.values() for k in keys))}
    marked = marks.of_stories(db, telling.reader, coverage)
    digests = []
    for story, articles in coverage.items():
        quoted = sorted((loaded[key] for key in voices[story]), key=lambda at: not at.article.title)
        brief = _brief(tuple(item.article for item in quoted), telling.sentences)
        posts = [at for at in found[story] if at.kind == "post"]
        mark = marked.get(story, Mark())
        digests.append(Digest(story, quoted[0], brief, articles, posts, Spread.of(articles), mark))
    return digests


def _voices(articles: list[Member], telling: Telling) -> list[int]:
    """The best originals in the reader's best language, or else in the story's commonest."""
    allowed = [at for at in articles if at.key not in telling.muted] or articles
    present = Counter([at.lang for at in allowed])
    language = next(
        (code for code in telling.languages if code in present), present.most_common(1)[0][0]
    )
    readable = [at for at in allowed if at.lang == language]
    originals = [at for at in readable if at.duplicate_of is None] or readable[:1]
    return [at.key for at in originals[: _ARTICLES_A_SENTENCE * telling.sentences]]


@lru_cache(_BRIEFS_KEPT)
def _brief(articles: tuple[Article, ...], sentences: int) -> Brief:
    """Kept by the articles' very words, so an edit is never missed."""
    size = len(articles)
    return brief_story(Story(0, articles[0], articles, (1.0,) * size, (None,) * size), sentences)
