"""What the newsroom's benchmarks share: vectors made ahead of time, and a synthetic archive."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np

from polywire import Article, Newsroom
from polywire.batch.vector_cache import cached_vectors
from polywire.inference.pooling import unit
from polywire.newsroom.intake import Intake
from polywire.newsroom.nearest import refresh_sketches
from polywire.store import origins, stories, tasks, vectors, words
from polywire.stories.encoding import story_encoder, story_text

DAILY_RATE = 2000
_STORY_SIZE = 4


class Prepared:
    """The default encoder with these articles' vectors at hand, so that a rerun encodes nothing."""

    def __init__(self, articles: Sequence[Article]) -> None:
        self.encoder = story_encoder()
        texts = [story_text(article) for article in articles]
        self.rows = cached_vectors(self.encoder, texts)
        self._row_of = {text: row for row, text in enumerate(texts)}

    def __getattr__(self, name: str) -> object:
        return getattr(self.encoder, name)

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        if all(text in self._row_of for text in texts):
            return self.rows[[self._row_of[text] for text in texts]]
        return self.encoder.encode(texts)

    def open(self, path: Path) -> Newsroom:
        room = Newsroom(path, classifier="none")
        room.encoding.encoder = lambda: self
        return room


def fill(
    room: Newsroom, like: Sequence[Article], rows: np.ndarray, count: int, end: datetime
) -> None:
    """Add `count` synthetic articles that end at `end`, already encoded and in stories.

    Their words have the frequencies of `like`, and their vectors the covariance of `rows`.
    Bodies recur under new headlines, so that each is cut into words only once.
    """
    room.encoding.adopt()
    random = np.random.default_rng(0)
    mean = rows.mean(axis=0)
    _, spread, axes = np.linalg.svd(rows - mean, full_matrices=False)
    mixing = spread[:, None] * axes / np.sqrt(len(rows), dtype=np.float32)
    cut_once = cache(words._indexed)
    for batch in _synthetic(like, count, end, random):
        with room.database.writing() as db, patch.object(words, "_indexed", cut_once):
            Intake(origins.find_or_add(db, ""), datetime.now(UTC)).take(db, batch, "given")
            keys = tasks.oldest(db, "vector", len(batch))
            noise = random.standard_normal((len(keys), len(mixing)), dtype=np.float32)
            vectors.save(db, keys, unit(mean + noise @ mixing))
            for start in range(0, len(keys), _STORY_SIZE):
                story = stories.create(db)
                members = keys[start : start + _STORY_SIZE]
                stories.place(db, (stories.Placement(key, story, None, 1.0) for key in members))
            tasks.finish(db, "story", keys)
    refresh_sketches(room.database)


def _synthetic(
    like: Sequence[Article], count: int, end: datetime, random: np.random.Generator
) -> Iterator[list[Article]]:
    # Drawing from the running text gives each word its real frequency.
    running = {
        lang: np.array([w for a in like if a.lang == lang for w in a.content.split()], dtype=object)
        for lang, _ in Counter(article.lang for article in like).most_common(2)
    }
    models = [article for article in like if article.lang in running]

    def drawn(like: str, lang: str) -> str:
        pool = running[lang]
        return " ".join(pool[random.integers(len(pool), size=like.count(" ") + 1)])

    @cache
    def body(place: int) -> str:
        return drawn(models[place].text, models[place].lang)

    def article(n: int) -> Article:
        model = models[n % len(models)]
        title, text = drawn(model.title, model.lang), body(n % len(models))
        published = end - timedelta(days=(count - n) / DAILY_RATE)
        url = f"https://{model.source}/synthetic/{n}"
        return Article(f"synthetic-{n}", title, text, model.lang, published, model.source, url)

    for start in range(0, count, 10_000):
        yield [article(n) for n in range(start, min(start + 10_000, count))]
