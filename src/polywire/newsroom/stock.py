"""The stories that can be recommended, loaded once for all readers until the newsroom changes."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

import numpy as np

from polywire.inference.centring import centre
from polywire.inference.encoder import Encoder
from polywire.newsroom.query import parse_query
from polywire.newsroom.ranking import story_weights
from polywire.recommend.lists import Flags
from polywire.recommend.pool import Labels, Pool
from polywire.records import Floats, Indices
from polywire.store import recent, vectors, words
from polywire.store.database import Transaction
from polywire.store.filters import Filters
from polywire.store.items import Item

_PERIOD = timedelta(days=3)
# A few quiet feeds reach further back than that, and a firehose less far.
_FEWEST_ARTICLES, _MOST_ARTICLES = 1000, 100_000
_EXAMPLES_A_LANGUAGE = 128
_PHRASES_KEPT = 4096


@dataclass(frozen=True)
class Stock:
    pool: Pool
    story_ids: Indices
    """Ascending."""
    keys: Indices
    """Each article's."""
    examples: dict[str, Floats]
    """Raw vectors in each language, beside which any other item's can be centred."""
    _matches: dict[str, tuple[Indices, Indices]] = field(default_factory=dict)

    @classmethod
    def load(cls, db: Transaction, newest: datetime, encoder: Encoder) -> "Stock | None":
        since = min(newest - _PERIOD, recent.time_of_nth_newest(db, _FEWEST_ARTICLES) or newest)
        found = recent.articles(db, since, _MOST_ARTICLES)
        stored = vectors.get(db, found.keys)
        rows = np.flatnonzero(np.isin(found.keys, stored.keys))
        if not len(rows):
            return None
        keys, codes = found.keys[rows], found.languages[rows].tolist()
        raw = stored.rows[np.searchsorted(stored.keys, keys)]
        story_ids, sizes = np.unique(found.stories[rows], return_counts=True)
        weighed, weights = story_weights(db, Filters(since=since))
        languages = Labels.of(codes)
        pool = Pool.of(
            sizes,
            centre(raw, codes, encoder),
            found.seconds[rows],
            languages,
            Labels.of([source.casefold() for source in found.sources[rows]]),
            weights[np.searchsorted(weighed, story_ids)],
        )
        random = np.random.default_rng(0)
        examples = {
            code: raw[
                random.permutation(np.flatnonzero(languages.numbers == n))[:_EXAMPLES_A_LANGUAGE]
            ]
            for code, n in languages.names.items()
        }
        return cls(pool, story_ids, keys, examples)

    def centred(self, items: list[Item], raw: Floats, encoder: Encoder) -> Floats:
        """The vectors of items, which may be far older than the pool, in the pool's space."""
        codes = [item.article.lang for item in items]
        present = [code for code in dict.fromkeys(codes) if code in self.examples]
        together = np.vstack([raw, *(self.examples[code] for code in present)])
        codes += [code for code in present for _ in range(len(self.examples[code]))]
        # A reader's subjects are no part of a language's mean.
        weights = (np.arange(len(together)) >= len(items)).astype(np.float32)
        return centre(together, codes, encoder, weights)[: len(items)]

    def rows_of(self, story_ids: Indices) -> Indices:
        """Each story's row in the pool, or -1."""
        rows = np.minimum(np.searchsorted(self.story_ids, story_ids), len(self.story_ids) - 1)
        return np.where(self.story_ids[rows] == story_ids, rows, -1)

    def muted_by(self, db: Transaction, phrases: tuple[str, ...]) -> Flags:
        """The articles that hold a phrase, and all of a story that has one in a headline."""
        in_titles, anywhere = np.zeros((2, len(self.keys)), bool)
        for phrase in phrases:
            title_rows, rows = self._matches.get(phrase) or self._match(db, phrase)
            in_titles[title_rows], anywhere[rows] = True, True
        return anywhere | self.pool.holding(in_titles)[self.pool.members.owners]

    def _match(self, db: Transaction, phrase: str) -> tuple[Indices, Indices]:
        # As one bare piece of a query, so that a final * works and OR is a word like any other.
        piece = "-".join(phrase.lower().translate(dict.fromkeys(map(ord, '"“”„«»'), " ")).split())
        wanted = parse_query(piece).alternatives[0][0]
        in_titles, anywhere = (
            np.flatnonzero(np.isin(self.keys, words.holding(db, wanted, self.keys.min(), column)))
            for column in ("title", None)
        )
        if len(self._matches) < _PHRASES_KEPT:
            self._matches[phrase] = in_titles, anywhere
        return in_titles, anywhere
