"""Story records from a story number for each article."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from polywire.records import Article, Floats, Indices, Story
from polywire.stories.originals import Originals
from polywire.stories.score import words_only
from polywire.text.matrices import numbered


def assemble(
    articles: Sequence[Article],
    story: Indices,
    duplicate_of: Indices | None = None,
    match: Floats | None = None,
) -> list[Story]:
    """Biggest first, each with its number as its id.

    For stories that were found elsewhere, copies and matches are worked out from the words.
    """
    if not articles:
        return []
    if duplicate_of is None or match is None:
        duplicate_of, match = _from_words(articles, story)
    # A copy that the user put in another story than its original stands alone there.
    duplicate_of = np.where(story[duplicate_of] == story, duplicate_of, -1)
    order = np.lexsort((duplicate_of >= 0, -match, story))
    stories = []
    for rows in np.split(order, np.flatnonzero(np.diff(story[order])) + 1):
        members = tuple(articles[row] for row in rows)
        copied = tuple(articles[row].id if row >= 0 else None for row in duplicate_of[rows])
        matches = tuple(match[rows].tolist())
        stories.append(Story(int(story[rows[0]]), _lead(members), members, matches, copied))
    return sorted(stories, key=lambda found: -len(found.articles))


def _lead(members: Sequence[Article]) -> Article:
    """The best match among the titled articles in the story's main language."""
    counts = Counter(article.lang for article in members)
    return max(members, key=lambda article: (bool(article.title), counts[article.lang]))


def _from_words(articles: Sequence[Article], story: Indices) -> tuple[Indices, Floats]:
    originals = Originals.among(articles)
    languages = (article.lang for article in originals.articles)
    group = numbered(zip(story[originals.rows].tolist(), languages, strict=True))
    pooled = originals.each.pooled(group)
    likeness = originals.each.likeness_to_fellows(pooled, group)
    match = np.where(pooled.size[group] > 1, expit(words_only(likeness, 0)), 1)
    return originals.duplicate_of, match[originals.of_article].astype(np.float32)
