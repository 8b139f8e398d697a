"""A reader's recommendations: their feedback and wishes are read anew on every call."""

import os
import time
from collections import Counter
from pathlib import Path

import numpy as np

from polywire.errors import ModelError
from polywire.newsroom.encoding import Encoding
from polywire.newsroom.latest import Latest
from polywire.newsroom.results import Recommendation
from polywire.newsroom.stock import MOST_STOCKED, Stock, recent_articles
from polywire.recommend.activity import Activity
from polywire.recommend.feed import Pick, Taste, choose
from polywire.recommend.impressions import HISTORY_LENGTH
from polywire.recommend.lists import Flags
from polywire.records import Floats, Indices
from polywire.sources.ranker_folder import NamedRanker, load_ranker
from polywire.store import items, readers, settings, vectors
from polywire.store.database import Database, Transaction
from polywire.store.filters import Filters
from polywire.store.items import Item
from polywire.store.readers import Feedback, Reader

_SETTING = "ranker"
# What is popular shows in this many clicks, however many readers there are.
_CLICKS_COUNTED = 1000
_QUOTED_CHARACTERS = 90


class Recommending:
    """Keeps the ranker and the stock of stories between calls. Threads may share it."""

    def __init__(self, database: Database, encoding: Encoding) -> None:
        self._database, self._encoding = database, encoding
        self.stocks = Latest(self._load_stock)
        self._ranker: tuple[object, NamedRanker] = None, load_ranker()

    def set_ranker(self, name: str | os.PathLike[str] | None) -> None:
        """A ranker that cannot load, or reads another encoder's vectors, is not remembered."""
        chosen = load_ranker(name)
        if chosen.trained_on:
            chosen.check(self._encoding.encoder())
        portable = str(Path(chosen.name).resolve()) if chosen.trained_on else chosen.name
        with self._database.writing() as db:
            settings.put(db, _SETTING, portable)

    def recommend(self, name: str, limit: int, filters: Filters) -> list[Recommendation]:
        with self._database.reading() as db:
            feedback = [
                each
                for down in (False, True)
                for each in readers.latest_feedback(db, name, HISTORY_LENGTH, down=down)
            ]
            met = readers.stories_met(db, name)
            return self._recommend(db, readers.get(db, name), feedback, met, limit, filters)

    def recommend_after(
        self, keys: list[int], limit: int, filters: Filters
    ) -> list[Recommendation]:
        """For someone unknown who has read these items, oldest first. Nothing is stored."""
        with self._database.reading() as db:
            read = items.get(db, keys)
            feedback = [Feedback(item.key, 0, item.time) for item in read[-HISTORY_LENGTH:]]
            met = np.array([item.story or -1 for item in read], np.intp)
            return self._recommend(db, Reader(""), feedback, met, limit, filters)

    def stock(self, db: Transaction) -> Stock | None:
        """A stock that lags will do, but not one from before a change of encoder."""
        stock = self.stocks.get(db)
        if stock and stock.encoder.fingerprint != vectors.fingerprint(db):
            return self.stocks.refresh(db)
        return stock

    def _load_stock(self, db: Transaction) -> Stock | None:
        if (found := recent_articles(db, MOST_STOCKED)) is None:
            return None
        encoder = self._encoding.encoder()
        if encoder.fingerprint != vectors.fingerprint(db):
            raise ModelError(
                "another encoder made the stored vectors: run `polywire update --encoder MODEL`"
            )
        return Stock.load(db, found, encoder)

    def _recommend(
        self,
        db: Transaction,
        reader: Reader,
        feedback: list[Feedback],
        met: Indices,
        limit: int,
        filters: Filters,
    ) -> list[Recommendation]:
        if (stock := self.stock(db)) is None:
            return []
        ranker = self._current_ranker(db)
        ranker.check(stock.encoder)
        liked, thumbs, liked_vectors = _history(db, [at for at in feedback if at.thumb >= 0], stock)
        taste = Taste(
            liked_vectors,
            _history(db, [at for at in feedback if at.thumb < 0], stock)[2],
            _showable(db, reader, met, stock, filters),
            reader.languages or _commonest_languages(liked),
            reads_others=not reader.languages,
            variety=reader.variety,
        )
        now = int(time.time()) + 1
        picks = choose(stock.pool, taste, ranker.ranker, _clicks(db, stock), now, limit)
        by_key = {int(stock.keys[pick.article]): pick for pick in picks}
        shown = items.get(db, by_key)
        return [_explained(by_key[item.key], item, stock, liked, thumbs) for item in shown]

    def _current_ranker(self, db: Transaction) -> NamedRanker:
        name = settings.get(db, _SETTING)
        # A folder that has been trained again is loaded again.
        stamp = name, name and Path(name).is_dir() and Path(name).stat().st_mtime_ns
        if self._ranker[0] != stamp:
            self._ranker = stamp, load_ranker(name)
        return self._ranker[1]


def _history(
    db: Transaction, feedback: list[Feedback], stock: Stock
) -> tuple[list[Item], set[int], Floats]:
    """The latest items, those of them with a thumb, and their vectors. A thumb counts twice."""
    stored = vectors.get(db, (each.item for each in feedback))
    encoded = set(stored.keys.tolist())
    keys = [
        each.item for each in feedback if each.item in encoded for _ in range(1 + abs(each.thumb))
    ]
    if not keys:
        return [], set(), np.empty((0, stock.encoder.dimension), np.float32)
    distinct = items.get(db, stored.keys.tolist())
    rows = np.searchsorted(stored.keys, keys)
    thumbs = {each.item for each in feedback if each.thumb}
    return (
        [distinct[row] for row in rows],
        thumbs,
        stock.centred(distinct, stored.rows)[rows],
    )


def _showable(
    db: Transaction, reader: Reader, met: Indices, stock: Stock, filters: Filters
) -> Flags:
    pool, rows = stock.pool, stock.rows_of(met)
    showable = ~stock.mutes.of(db, reader)
    showable[pool.members.take(rows[rows >= 0]).flat] = False
    if filters.sources:
        showable &= pool.sources.are(tuple(name.casefold() for name in filters.sources))
    return showable & pool.languages.are(filters.languages) if filters.languages else showable


def _clicks(db: Transaction, stock: Stock) -> Activity:
    story_ids, seconds = readers.latest_clicks(db, _CLICKS_COUNTED)
    rows = stock.rows_of(story_ids)
    return Activity.of_clicks(np.zeros_like(seconds), rows, seconds).take(rows >= 0)


def _commonest_languages(read: list[Item]) -> tuple[str, ...]:
    return tuple(code for code, _ in Counter(item.article.lang for item in read).most_common())


def _explained(
    pick: Pick, item: Item, stock: Stock, liked: list[Item], thumbs: set[int]
) -> Recommendation:
    pool = stock.pool
    members = pool.members[pick.story]
    sources = len(set(pool.sources.numbers[members].tolist()) - {pool.sources.names.get("")})
    because = None if pick.because is None else liked[pick.because]
    if because:
        headline = " ".join((because.article.title or because.article.text).split())
        cut = (
            headline if len(headline) <= _QUOTED_CHARACTERS else f"{headline[:_QUOTED_CHARACTERS]}…"
        )
        reason = f"because you {'liked' if because.key in thumbs else 'read'} “{cut}”"
    else:
        reason = f"covered by {sources} sources" if sources > 1 else "recent news"
    story = int(stock.story_ids[pick.story])
    return Recommendation(story, item, reason, because, len(members), sources, pick.score)
