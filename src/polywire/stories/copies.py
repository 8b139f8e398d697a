"""Which articles are copies of which: the same words, nearly the same, or the same page."""

import hashlib
from collections.abc import Sequence

import numpy as np
from scipy.sparse.csgraph import connected_components

from polywire.records import Article, Floats, Indices
from polywire.stories.linkage import distinct_pairs
from polywire.text.copies import page_key
from polywire.text.counts import Occurrences
from polywire.text.matrices import numbered, summed
from polywire.text.minhash import Shingles
from polywire.text.terms import words

_NEAR_COPY = 0.75
# One address can show different articles over time, so it needs some shared text too.
_SAME_PAGE = 0.2
# In a shorter text one word changes the news.
_FEWEST_WORDS = 30
# Further apart, a repeated headline or a template with new figures is another day's news.
_MOST_DAYS_APART = 0.9
# A cookie notice saved in place of the text is the same under every headline.
_SHARED_TITLE = 0.25


def find_originals(articles: Sequence[Article], found: Occurrences, days: Floats) -> Indices:
    """For each article, the earliest of its copies, which may be itself."""
    count = len(articles)
    by_age = np.argsort(days, kind="stable")
    shingles = Shingles(found)
    lengths = np.bincount(found.text, minlength=count)
    wording = numbered(_digest(article.content) for article in articles)
    page = numbered((a.url and page_key(a.url)) or row for row, a in enumerate(articles))

    first, second = distinct_pairs(
        *np.hstack([_neighbours(key, by_age) for key in (wording + 1, page + 1, *shingles.bands())])
    )
    similarity = shingles.jaccard(first, second)
    is_long = np.minimum(lengths[first], lengths[second]) >= _FEWEST_WORDS
    is_close = ~(np.abs(days[first] - days[second]) > _MOST_DAYS_APART)
    is_copy = (wording[first] == wording[second]) & (is_long | is_close)
    is_copy |= (page[first] == page[second]) & (similarity >= _SAME_PAGE) & is_close
    for pair in np.flatnonzero(~is_copy & is_long & (similarity >= _NEAR_COPY)):
        one, other = articles[first[pair]], articles[second[pair]]
        is_template = one.source == other.source and not is_close[pair]
        is_copy[pair] = not is_template and _titles_agree(one.title, other.title)

    links = summed(first[is_copy], second[is_copy], 1, (count, count))
    family = connected_components(links, directed=False)[1]
    earliest = np.unique(family[by_age], return_index=True)[1]
    return np.asarray(by_age[earliest[family]])


def _digest(text: str) -> bytes:
    return hashlib.sha1(b" ".join(text.casefold().encode(errors="replace").split())).digest()


def _neighbours(keys: np.ndarray, by_age: Indices) -> Indices:
    """Each article and the next one in time with its key, unless that is 0. Two rows."""
    order = by_age[np.argsort(keys[by_age], kind="stable")]
    alike = (keys[order[1:]] == keys[order[:-1]]) & (keys[order[1:]] != 0)
    return np.stack([order[:-1][alike], order[1:][alike]])


def _titles_agree(one: str, other: str) -> bool:
    first, second = set(words(one)), set(words(other))
    return len(first & second) >= _SHARED_TITLE * min(len(first), len(second))
