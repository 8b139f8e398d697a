"""Paywall and cookie notices, and placeholders, that were saved in place of an article's text."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from polywire.records import Article
from polywire.stories.encoding import CHARACTERS_READ
from polywire.text.terms import words

# A wire report also runs under many headlines, but it has more than this share of their words.
_LEAST_ECHO = 0.3


def without_notices(articles: Sequence[Article]) -> list[Article]:
    """A text is left out if it stands under several headlines and has little to do with them."""
    titles: dict[str, set[str]] = defaultdict(set)
    for article in articles:
        if article.text and article.title:
            titles[article.text].add(article.title)
    notices = {text for text, own in titles.items() if len(own) > 1 and not _echoes(text, own)}
    return [replace(a, text="") if a.title and a.text in notices else a for a in articles]


def _echoes(text: str, titles: set[str]) -> bool:
    """By letters, so that short function words count for little."""
    said = set(words(text[:CHARACTERS_READ]))
    used = [word for title in titles for word in words(title[:CHARACTERS_READ])]
    return sum(len(word) for word in used if word in said) >= _LEAST_ECHO * sum(map(len, used))
