"""Story labels or labelled pairs, as the pairs that every story model learns from."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from polywire.batch.given_stories import label_numbers, story_column
from polywire.batch.pairs import locate_pairs
from polywire.errors import InputError
from polywire.evaluation.stories import labelled_rows, pair_labels
from polywire.records import Article, Indices
from polywire.sources.columns import Columns, find_name
from polywire.sources.table import Inputs, read_frame, read_table
from polywire.stories import neighbours
from polywire.stories.encoding import story_text
from polywire.stories.linkage import distinct_pairs
from polywire.stories.originals import Originals
from polywire.text.matrices import summed

# With fewer of either kind, a score is noise.
FEWEST_PAIRS = 5
_HELD_OUT_SHARE = 0.15
_MOST_HELD_OUT_ARTICLES = 1000
_RIVALS = 20


@dataclass(frozen=True)
class Labels:
    """Articles, and pairs of them that are known to be one story or two."""

    articles: list[Article]
    first: Indices
    second: Indices
    same: NDArray[np.bool_]
    story: Indices
    """Equal for articles that are known to be one story."""
    is_complete: bool
    """Whether all other articles are known not to be: so for story labels, but not for pairs."""

    @classmethod
    def of_pairs(
        cls, articles: Sequence[Article], first: Indices, second: Indices, same: NDArray[np.bool_]
    ) -> "Labels":
        used, places = np.unique(np.r_[first, second], return_inverse=True)
        first, second = places.reshape(2, -1)
        story = _components(len(used), first[same], second[same])
        return cls([articles[row] for row in used], first, second, same, story, is_complete=False)

    @classmethod
    def of_stories(cls, articles: Sequence[Article], story: Indices) -> "Labels":
        """Each article is paired with one of its story, and with a look-alike from another."""
        if len(np.unique(story)) < 2:
            raise InputError("there are too few labels: training needs several stories")
        everyone, fellow, rival = np.arange(len(story)), _fellows(story), _rivals(articles, story)
        # A look-alike is in the fellow's language, or a change of language would mean one story.
        language = np.array([article.lang for article in articles])
        rival = np.where(language == language[fellow], rival, rival[fellow])
        first, second = distinct_pairs(np.tile(everyone, 2), np.r_[fellow, rival])
        same = story[first] == story[second]
        return cls(list(articles), first, second, same, story, is_complete=True)

    def __len__(self) -> int:
        return len(self.same)

    @cached_property
    def texts(self) -> list[str]:
        return [story_text(article) for article in self.articles]

    def split(self) -> tuple["Labels", "Labels"]:
        """The part to train on and the part to hold out, which have no article in common."""
        self.check("the input")
        count = len(self.articles)
        unit = self.story if self.is_complete else _components(count, self.first, self.second)
        # By a hash of the texts, so that the order of rows does not matter.
        hashes = np.array([zlib.crc32(text.encode(errors="replace")) for text in self.texts])
        sums = np.bincount(unit, hashes) % 2**32
        lowest = np.full(len(sums), hashes.max())
        np.minimum.at(lowest, unit, hashes)
        sizes, room = np.bincount(unit), min(_HELD_OUT_SHARE * count, _MOST_HELD_OUT_ARTICLES)
        held = np.zeros(len(sizes), dtype=bool)
        for number in np.lexsort((lowest, sums)):
            held[number] = sizes[number] <= room
            room -= sizes[number] * held[number]
        parts = self.only(~held[unit]), self.only(held[unit])
        for part, name in zip(parts, ("training", "held-out"), strict=True):
            part.check(f"the {name} part")
        return parts

    def only(self, kept: NDArray[np.bool_]) -> "Labels":
        """The labels among some of the articles."""
        if self.is_complete:
            articles = [self.articles[row] for row in np.flatnonzero(kept)]
            return self.of_stories(articles, self.story[kept])
        rows = kept[self.first] & kept[self.second]
        return self.of_pairs(self.articles, self.first[rows], self.second[rows], self.same[rows])

    def check(self, name: str) -> None:
        same, different = int(self.same.sum()), int((~self.same).sum())
        if min(same, different) < FEWEST_PAIRS:
            raise InputError(
                f"there are too few labels: {name} has {same} pairs of one story and {different} "
                f"of two, and needs {FEWEST_PAIRS} of each"
            )


def read_labels(
    articles: Inputs,
    pairs: Inputs | None = None,
    column: str | None = None,
    columns: Columns | None = None,
) -> Labels:
    """From `pairs` (`a`, `b`, `label`) if there are any, or else from the articles' `column`."""
    table = read_table(articles, columns)
    if pairs is None:
        found = find_name(table.frame.columns, column) if column else story_column(table)
        if found is None:
            raise InputError(
                f"there is no column {column or 'story'!r} of stories: name one with --labels, "
                "or give a table of labelled pairs too"
            )
        rows = np.flatnonzero(labelled_rows(table, found))
        story = label_numbers(table, found)[rows]
        return Labels.of_stories([table.articles[row] for row in rows], story)
    if column:
        raise InputError("give labelled pairs or --labels, not both")
    frame = read_frame(pairs, required=("a", "b"))
    labels = pair_labels(frame)
    first, second, _ = locate_pairs(table, frame)
    usable = (first >= 0) & (second >= 0) & (first != second) & labels.is_not_null().to_numpy()
    same = labels.filter(usable).to_numpy()
    return Labels.of_pairs(table.articles, first[usable], second[usable], same)


def _components(count: int, first: Indices, second: Indices) -> Indices:
    links = summed(first, second, 1, (count, count))
    return np.asarray(connected_components(links, directed=False)[1], dtype=np.intp)


def _fellows(story: Indices) -> Indices:
    """The next article in a ring through each story: itself, if it is alone."""
    order = np.lexsort((np.random.default_rng(0).random(len(story)), story))
    is_last = np.diff(story[order], append=-1) != 0
    following = np.arange(1, len(story) + 1)
    following[is_last] = np.flatnonzero(np.roll(is_last, 1))
    return order[following][np.argsort(order)]


def _rivals(articles: Sequence[Article], story: Indices) -> Indices:
    """The article of another story that shares most words with each, or failing that any."""
    originals = Originals.among(articles)
    first, second = neighbours.by_terms(originals.each.words, _RIVALS)
    order = np.argsort(-originals.each.shared_words(first, second), kind="stable")
    first, second = originals.rows[first[order]], originals.rows[second[order]]
    apart = story[first] != story[second]
    by_story = np.argsort(story, kind="stable")
    rival = by_story[np.searchsorted(story[by_story], story, side="right") % len(story)]
    found, best = np.unique(first[apart], return_index=True)
    rival[found] = second[apart][best]
    return rival
