"""A small newsroom with something in every table, as each released format holds it.

`python -m tests.store.released` saves the present format's. A released one is never saved again.
"""

import gzip
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from polywire import Article, Newsroom
from polywire.newsroom.accounts import Accounts
from polywire.newsroom.intake import Intake
from polywire.newsroom.nearest import refresh_sketches
from polywire.records import Tone
from polywire.store import (
    accounts,
    feeds,
    generated,
    images,
    readers,
    schema,
    stories,
    tones,
    vectors,
    verdicts,
)
from polywire.store.stories import Placement

FOLDER = Path(__file__).parent
WHEN = datetime(2026, 3, 10, 8, 15, tzinfo=UTC)
PASSWORD, TOKEN = "a long password", "a token"
_TITLES = {
    "en": "U.S. bans 3,000 tonnes of rice",
    "fr": "Séisme : l'armée fouille la ville",
    "zh": "严重干旱使该国稻米减产",
    "hi": "सरकार ने चावल के निर्यात पर रोक लगाई",
    "ar": "قرَّرت الحكومة حظر التصدير",
    "th": "รัฐบาลประกาศห้ามส่งออกข้าว",
}
ARTICLES = [
    Article(lang, title, "ЁЛКА 지진이", lang, WHEN, "wire.test", link)
    for lang, title in _TITLES.items()
    for link in [f"https://www.wire.test/{lang}/?b=2&utm_source=rss&a=1"]
]


def fill(room):
    with room.database.writing() as db:
        feed = feeds.add(db, "https://wire.test/feed", "The Wire", "https://wire.test/", "World")
        Intake(feed, WHEN, is_polled=True).take(db, ARTICLES, "guids")
        images.save(db, feed, {"en": "https://wire.test/rice.jpg"})
        vectors.switch_model(db, "an encoder")
        # Four rows of halves, so that no machine rounds their sketch differently.
        vectors.save(db, [1, 2, 3, 4], np.eye(4, 8, dtype=np.float32) - 0.5)
        first, second = stories.create(db), stories.create(db)
        stories.place(db, [Placement(1, first, None, 0.75), Placement(2, second, 1, 0.5)])
        stories.merge(db, second, first, anchor=2)
        generated.save(db, first, generated.Stored("a basis", "a generator", "Rice is banned."))
        tones.switch_model(db, "a classifier", ["negative", "positive"])
        tones.save(db, {1: Tone("negative", {"negative": 0.75, "positive": 0.25})})
        verdicts.save(db, {7: 1.5})
        readers.record(db, "me", 1, WHEN, 1)
    room.remove_item("th")
    room.set_reader(languages="fr", muted_words="cricket", muted_sources="other.test")
    room.set_retention("900y")
    Accounts(room.database).add("owner", PASSWORD)
    with room.database.writing() as db:
        accounts.add_token(db, "owner", "api", "a label", sha256(TOKEN.encode()).digest(), WHEN)
    refresh_sketches(room.database)


if __name__ == "__main__":
    with TemporaryDirectory() as folder, Newsroom(Path(folder, "news.db")) as made:
        fill(made)
        made.backup(copy := Path(folder, "copy.db"))
        saved = FOLDER / f"version-{len(schema.MIGRATIONS)}.db.gz"
        saved.write_bytes(gzip.compress(copy.read_bytes(), mtime=0))
