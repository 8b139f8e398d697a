"""The stories that can be recommended, loaded once for all readers until the newsroom changes."""

from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from polywire.inference.centring import centre
from polywire.inference.encoder import Encoder
from polywire.newsroom.muting import Mutes
from polywire.newsroom.ranking import story_weights
from polywire.recommend.pool import Labels, Pool
from polywire.records import Floats, Indices
from polywire.store import items, recent, vectors
from polywire.store.database import Transaction
from polywire.store.filters import Filters
from polywire.store.items import Item

_PERIOD = timedelta(days=3)
# A few quiet feeds reach further back than that.
_FEWEST_ARTICLES = 1000
# Loading takes up to 12 KB of memory an article, and a server may be linking at the same time.
MOST_STOCKED = 50_000
_EXAMPLES_A_LANGUAGE = 128
# Reading and centring make five copies, which for a whole firehose would take 750 MB.
_ROWS_AT_ONCE = 10_000


def recent_articles(db: Transaction, most: int) -> recent.Recent | None:
    newest = items.newest_time(db, Filters(kind="article"))
    if newest is None:
        return None
    since = min(newest - _PERIOD, recent.time_of_nth_newest(db, _FEWEST_ARTICLES) or newest)
    return recent.articles(db, since, most)


@dataclass(frozen=True)
class Stock:
    pool: Pool
    story_ids: Indices
    """Ascending."""
    keys: Indices
    """Each article's."""
    examples: dict[str, Floats]
    """Raw vectors in each language, beside which any other item's can be centred."""
    mutes: Mutes
    encoder: Encoder

    @classmethod
    def load(cls, db: Transaction, found: recent.Recent, encoder: Encoder) -> "Stock | None":
        rows, centred = _centred_vectors(db, found, encoder)
        if not len(rows):
            return None
        keys, codes = found.keys[rows], found.languages[rows].tolist()
        story_ids, sizes = np.unique(found.stories[rows], return_counts=True)
        weighed, weights = story_weights(db, Filters(since=found.since))
        languages = Labels.of(codes)
        pool = Pool.of(
            sizes,
            centred,
            found.seconds[rows],
            languages,
            Labels.of([source.casefold() for source in found.sources[rows]]),
            weights[np.searchsorted(weighed, story_ids)],
        )
        random = np.random.default_rng(0)
        examples = {
            code: vectors.get(db, random.permutation(own)[:_EXAMPLES_A_LANGUAGE]).rows
            for code, n in languages.names.items()
            for own in [keys[languages.numbers == n]]
        }
        mutes = Mutes(keys, pool.members.owners, pool.sources)
        return cls(pool, story_ids, keys, examples, mutes, encoder)

    def centred(self, items: list[Item], raw: Floats) -> Floats:
        """The vectors of items, which may be far older than the pool, in the pool's space."""
        codes = [item.article.lang for item in items]
        present = [code for code in dict.fromkeys(codes) if code in self.examples]
        together = np.vstack([raw, *(self.examples[code] for code in present)])
        codes += [code for code in present for _ in range(len(self.examples[code]))]
        # A reader's subjects are no part of a language's mean.
        weights = (np.arange(len(together)) >= len(items)).astype(np.float32)
        return centre(together, codes, self.encoder, weights)[: len(items)]

    def rows_of(self, story_ids: Indices) -> Indices:
        """Each story's row in the pool, or -1."""
        rows = np.minimum(np.searchsorted(self.story_ids, story_ids), len(self.story_ids) - 1)
        return np.where(self.story_ids[rows] == story_ids, rows, -1)


def _centred_vectors(
    db: Transaction, found: recent.Recent, encoder: Encoder
) -> tuple[Indices, Floats]:
    """The rows that have a vector. Each part is an even sample, so its means stand for all."""
    centred = np.empty((len(found.keys), encoder.dimension), np.float32)
    is_encoded = np.zeros(len(found.keys), bool)
    order, parts = np.argsort(found.keys), -(-len(found.keys) // _ROWS_AT_ONCE)
    for rows in (order[part::parts] for part in range(parts)):
        stored = vectors.get(db, found.keys[rows])
        if len(rows := rows[np.isin(found.keys[rows], stored.keys)]):
            centred[rows] = centre(stored.rows, found.languages[rows].tolist(), encoder)
            is_encoded[rows] = True
    return np.flatnonzero(is_encoded), centred if is_encoded.all() else centred[is_encoded]
