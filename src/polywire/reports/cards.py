"""What a page says about a story, or about any set of articles."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from polywire.briefs.writing import Brief
from polywire.records import UNKNOWN_LANGUAGE, Article, Story

_OTHER_HEADLINES = 3


@dataclass(frozen=True, slots=True)
class Coverage:
    """Who reported, in which languages and when. Counts of what is known, largest first."""

    size: int
    languages: list[tuple[str, int]]
    sources: list[tuple[str, int]]
    times: list[datetime]

    @classmethod
    def of(cls, articles: Sequence[Article]) -> "Coverage":
        return cls(
            len(articles),
            Counter(a.lang for a in articles if a.lang != UNKNOWN_LANGUAGE).most_common(),
            Counter(a.source for a in articles if a.source).most_common(),
            sorted(a.published for a in articles if a.published),
        )


@dataclass(frozen=True, slots=True)
class Entry:
    """An original article, with the copies of it."""

    article: Article
    match: float
    copies: list["Entry"] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Card:
    story: Story
    brief: Brief
    coverage: Coverage
    entries: list[Entry]
    elsewhere: list[Article]
    """The best match in each of the story's main languages, other than the headline's."""

    @classmethod
    def of(cls, story: Story, brief: Brief) -> "Card":
        coverage = Coverage.of(story.articles)
        best = {article.lang: article for article in reversed(story.articles)}
        elsewhere = [best[lang] for lang, _ in coverage.languages if lang != brief.lead.lang]
        return cls(story, brief, coverage, _fold_copies(story), elsewhere[:_OTHER_HEADLINES])


def _fold_copies(story: Story) -> list[Entry]:
    """A copy whose original is not among the story's articles stands on its own."""
    entries = [Entry(*pair) for pair in zip(story.articles, story.matches, strict=True)]
    pairs = list(zip(entries, story.duplicate_of, strict=True))
    originals = {entry.article.id: entry for entry, original in pairs if original is None}
    unfolded = []
    for entry, original in pairs:
        if original is not None and original in originals:
            originals[original].copies.append(entry)
        else:
            unfolded.append(entry)
    return unfolded
