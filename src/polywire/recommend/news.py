"""The articles of a click log, with the labels that news sites give them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from polywire.records import Article, Indices


@dataclass(frozen=True, slots=True)
class Tags:
    category: str = ""
    subcategory: str = ""
    entities: tuple[str, ...] = ()


@dataclass(frozen=True)
class News:
    articles: Sequence[Article]
    tags: Sequence[Tags]

    def __len__(self) -> int:
        return len(self.articles)

    @cached_property
    def languages(self) -> list[str]:
        return [article.lang for article in self.articles]

    @cached_property
    def categories(self) -> Indices:
        """A number for each article's category, and 0 where it has none."""
        names = ["", *(tags.category for tags in self.tags)]
        return np.unique(names, return_inverse=True)[1][1:]

    @cached_property
    def published(self) -> NDArray[np.float64]:
        """Seconds since 1970, or NaN."""
        dates = (article.published for article in self.articles)
        return np.array([date.timestamp() if date else np.nan for date in dates])

    def take(self, rows: Iterable[int]) -> "News":
        rows = list(rows)
        return News([self.articles[row] for row in rows], [self.tags[row] for row in rows])

    def titles_only(self) -> "News":
        bare = [
            replace(article, text="") if article.title else article for article in self.articles
        ]
        return News(bare, [Tags()] * len(self))

    def worded_as(self, translations: Sequence[Article]) -> "News":
        """These articles in other words, with no more fields than they had. Dates and tags stay."""
        articles = [
            replace(article, title=other.title, text=article.text and other.text, lang=other.lang)
            for article, other in zip(self.articles, translations, strict=True)
        ]
        return News(articles, self.tags)
