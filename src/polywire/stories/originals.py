"""Reading the input once: its copies set aside, the rest turned into evidence."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from polywire.records import Article, Indices
from polywire.stories.copies import find_originals
from polywire.stories.encoding import story_text
from polywire.stories.groups import Groups
from polywire.stories.notices import without_notices
from polywire.stories.wording import Wording
from polywire.text.counts import Occurrences
from polywire.text.matrices import Sparse, numbered, summed

_DAY = 86_400


@dataclass(frozen=True)
class Originals:
    """The input without its copies."""

    rows: Indices
    """Each original's place in the input."""
    of_article: Indices
    """Each input article's original, as an index into `rows`."""
    articles: list[Article]
    each: Groups
    """Each original as a group of one."""
    spellings: list[str]
    variety: float
    """These two as in `Wording`."""

    @classmethod
    def among(cls, articles: Sequence[Article]) -> "Originals":
        articles = without_notices(articles)
        found = Occurrences.find([story_text(article) for article in articles])
        times = np.array([a.published.timestamp() if a.published else np.nan for a in articles])
        days = ((times - np.nanmax(times, initial=0)) / _DAY).astype(np.float32)
        rows, of_article = np.unique(find_originals(articles, found, days), return_inverse=True)
        kept = [articles[row] for row in rows]

        titles = Occurrences.find([article.title[:1000] for article in kept])
        source = numbered(["", *(article.source.casefold() for article in kept)])[1:] - 1
        wording = Wording.of(
            found.only(rows),
            np.bincount(titles.text, minlength=len(kept)),
            [article.lang for article in kept],
            source,
        )
        sources = _sources(source)
        ones = np.ones(len(kept), dtype=np.float32)
        each = Groups(ones, wording.words, wording.marks, sources, days[rows])
        return cls(rows, of_article, kept, each, wording.spellings, wording.variety)

    @property
    def duplicate_of(self) -> Indices:
        """For each input article that is a copy, its original's place in the input; else -1."""
        original = self.rows[self.of_article]
        return np.where(original == np.arange(len(original)), -1, original)


def _sources(source: Indices) -> Sparse:
    """One column a source. An outlet rarely reports an event twice, but where it wrote most of the
    input, that two articles are its own says nothing."""
    named = np.flatnonzero(source >= 0)
    share = np.bincount(source[named]) / len(source)
    surprise = np.sqrt(np.maximum(1 - 2 * share, 0))[source[named]]
    return summed(named, source[named], surprise, (len(source), len(share) + 1))
