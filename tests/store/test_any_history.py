"""Whatever is added, edited, removed and reopened, the newsroom agrees with a plain dictionary."""

from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import count

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from polywire import Article, Newsroom
from polywire.newsroom.nearest import Sketches
from polywire.newsroom.receiving import store_records
from polywire.store import vectors
from tests.newsroom.conftest import tag_linker as tag_linker

NOW = datetime.now(UTC).replace(microsecond=0)
KEPT = timedelta(days=30)
WORDS = ["rice", "quake", "稻米", "चावल"]
IDS = st.sampled_from(["1", "007", "a b", "日本", "x'y"])
TITLES = st.builds("{} #{} #{}".format, st.sampled_from(WORDS), *[st.integers(0, 4)] * 2)
AGES = st.sampled_from([0.1, 0.5, 2, 29, 31, 400])


class History(RuleBasedStateMachine):
    def __init__(self, path, model):
        super().__init__()
        self.open = partial(Newsroom, path, encoder=model, classifier="none")
        self.room = self.open()
        self.sketches = Sketches()
        self.expected, self.keys = {}, {}

    def teardown(self):
        self.room.close()

    def is_too_old(self, published):
        return self.room.get_retention() is not None and published < NOW - KEPT

    @rule(listed=st.lists(st.tuples(IDS, TITLES, AGES), min_size=1, max_size=4))
    def add_or_edit(self, listed):
        records = []
        for name, title, age in listed:
            old = self.expected.get(name)
            published = old.published if old else NOW - timedelta(days=age)
            records.append({"id": name, "title": title, "lang": "en", "published": published})
        store_records(self.room.database, records)
        for name, record in {record["id"]: record for record in records}.items():
            if name in self.expected or not self.is_too_old(record["published"]):
                self.expected[name] = Article(**record)

    @precondition(lambda self: self.expected)
    @rule(place=st.integers(0, 4))
    def remove(self, place):
        name = list(self.expected)[place % len(self.expected)]
        self.room.add_click(name)
        self.room.remove_item(name)
        del self.expected[name], self.keys[name]

    @rule(keep=st.sampled_from([None, KEPT]))
    def update(self, keep):
        self.room.set_retention(keep)
        self.room.update()
        for name, article in list(self.expected.items()):
            if self.is_too_old(article.published):
                del self.expected[name], self.keys[name]
        assert self.room.count_waiting() == 0
        assert all(item.story for item in self.room.get_items())

    @rule()
    def reopen(self):
        self.room.close()
        self.room = self.open()

    @invariant()
    def holds_each_item_once_under_a_lasting_key(self):
        found = list(self.room.get_items())
        assert len(found) == len(self.expected)
        for item in found:
            assert item.article == self.expected[item.article.id]
            assert item.key == self.keys.setdefault(item.article.id, item.key)
            if item.story:
                assert self.room.get_story(item.story).id == item.story

    @invariant()
    def finds_just_the_present_words(self):
        for word in WORDS:
            hits = self.room.search(word, meaning=False)
            holders = [item for item in self.room.get_items() if word in item.article.title]
            assert {hit.item.duplicate_of or hit.item.key for hit in hits} == {
                item.duplicate_of or item.key for item in holders
            }

    @invariant()
    def sketches_just_the_present_vectors(self):
        with self.room.database.reading() as db:
            stored = vectors.get(db, range(1000))
            query = np.ones(stored.rows.shape[1], np.float32)
            assert sorted(self.sketches.shortlist(db, query, None, 99)) == stored.keys.tolist()
            assert db.execute("PRAGMA foreign_key_check").fetchall() == []


def test_any_history_leaves_the_newsroom_right(tmp_path, tiny_model, tag_linker):
    paths = (tmp_path / f"{n}.db" for n in count())
    run_state_machine_as_test(
        lambda: History(next(paths), tiny_model),
        settings=settings(max_examples=25, stateful_step_count=20),
    )
