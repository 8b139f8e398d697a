from datetime import UTC, datetime, timedelta

import polars as pl
import pytest

from polywire import Newsroom
from polywire.errors import InputError, ModelError, OutputError
from polywire.inference.encoder import Encoder
from polywire.newsroom import encoding
from polywire.store import vectors
from tests.tiny_models import write_bert
from tests.web import rss

pytestmark = pytest.mark.usefixtures("tag_linker")

URL = "http://courier.test/feed"
ROWS = [{"id": f"{n}", "title": f"report number {n} #{n % 3}"} for n in range(12)]


def vector_count(room):
    with room.database.reading() as db:
        return len(vectors.get(db, range(100)).keys)


def test_a_new_model_re_embeds_resumably_and_keeps_the_stories(room, tmp_path, monkeypatch):
    room.add(ROWS)
    before = room.get_table()
    other = write_bert(tmp_path / "other", seed=1, width=32)
    real, encoded = Encoder.encode, []

    def encode(self, texts, **options):
        encoded.append(len(texts))
        if len(encoded) == 2:
            raise KeyboardInterrupt
        return real(self, texts, **options)

    monkeypatch.setattr(Encoder, "encode", encode)
    monkeypatch.setattr(encoding, "_ITEMS_A_ROUND", 5)
    with Newsroom(room.database.path, encoder=other) as changed, pytest.raises(KeyboardInterrupt):
        changed.update()
    with Newsroom(room.database.path) as reopened:
        assert (vector_count(reopened), reopened.count_waiting()) == (5, 7)
        assert reopened.search("11")[0].item.article.id == "11"
        encoded[:] = [0, 0]
        reopened.update()
        assert (sum(encoded), vector_count(reopened)) == (7, 12)
        assert reopened.get_table().equals(before)
    assert [hit.similarity for hit in room.search("11")] == [None]


def test_a_model_that_cannot_load_is_not_remembered(room, tmp_path):
    room.add(ROWS)
    (tmp_path / "empty").mkdir()
    with (
        Newsroom(room.database.path, encoder=tmp_path / "empty") as wrong,
        pytest.raises(ModelError),
    ):
        wrong.update()
    with Newsroom(room.database.path) as reopened:
        assert reopened.search("report")[0].similarity is not None


def test_an_item_edited_or_removed_while_it_is_encoded_gets_no_stale_vector(room, monkeypatch):
    room.add(ROWS[:2], link=False)
    real, seen = Encoder.encode, []

    def encode(self, texts, **options):
        if not seen:
            room.add([ROWS[0] | {"title": "report number 0 #0 revised"}], link=False)
            room.remove_item("1")
        seen.extend(texts)
        return real(self, texts, **options)

    monkeypatch.setattr(Encoder, "encode", encode)
    room.link_items()
    assert "revised" in seen[-1]
    assert (vector_count(room), room.count_waiting()) == (1, 0)


def test_entries_that_leave_a_feed_stay_and_a_removed_one_does_not_return(room, web):
    quake = {"guid": "q", "link": "http://courier.test/quake", "title": "Quake"}
    web.pages["/feed"] = rss(quake, {"guid": "s", "title": "Strike"})
    room.add(URL)
    room.remove_item("q")
    for again in (quake, quake | {"guid": "new"}, quake | {"title": "Quake, edited"}):
        web.pages["/feed"] = rss(again)
        room.update()
    assert [item.article.id for item in room.get_items()] == ["s"]


def test_retention_is_opt_in_and_expired_entries_do_not_return(room, web):
    now = datetime.now(UTC)
    entries = [{"title": f"Aged {days}", "pubDate": now - timedelta(days)} for days in (1, 400)]
    web.pages["/feed"] = rss(*entries)
    room.add(URL)
    assert room.update().expired == 0
    room.set_retention("30d")
    assert (room.get_retention(), room.update().expired) == (timedelta(30), 1)
    web.pages["/feed"] = rss(*entries, title="Changed")
    assert room.update().too_old == 1
    assert [hit.item.article.title for hit in room.search("aged")] == ["Aged 1"]
    with pytest.raises(InputError, match="retention"):
        room.set_retention("0d")


def test_removing_an_original_leaves_its_copies_one_of_their_own(room):
    room.add([{"id": name, "title": "Quake"} for name in "abc"])
    room.remove_item("a")
    assert room.get_table()["duplicate_of"].to_list() == [None, "b"]


def test_an_id_that_two_files_share_is_not_guessed_at(room, tmp_path):
    for name in ("quake", "strike"):
        (tmp_path / f"{name}.csv").write_text(f"id,title\n1,{name}\n")
    room.add(tmp_path / "quake.csv", str(tmp_path / "strike.csv"))
    with pytest.raises(InputError, match="2 items have the id"):
        room.remove_item("1")
    assert room.remove_file(tmp_path / "quake.csv") == 1
    assert room.get_item("1").article.title == "strike"
    assert room.add(tmp_path / "quake.csv").added == 1


def test_unusable_rows_are_counted(room):
    changes = room.add(pl.DataFrame({"title": ["Quake", None]}))
    assert (changes.added, changes.unusable) == (1, 1)


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".parquet", ".xlsx"])
def test_an_export_can_be_added_back_without_a_change(room, tmp_path, suffix):
    room.add(ROWS, [{"tweet": "Shaking! #1", "id": "p", "created_at": "2026-03-10T05:12:00Z"}])
    room.export(tmp_path / f"out{suffix}")
    assert room.add(tmp_path / f"out{suffix}").unchanged == 13


def test_a_backup_is_a_private_working_newsroom_and_never_the_original(room, tmp_path):
    room.add(ROWS)
    with room.database.writing():
        room.backup(tmp_path / "copy.db")
    assert (tmp_path / "copy.db").stat().st_mode & 0o077 == 0
    with Newsroom(tmp_path / "copy.db") as copy:
        assert copy.search("report 5") == room.search("report 5")
        with pytest.raises(OutputError, match="in use"):
            room.backup(copy.database.path)
    with pytest.raises(OutputError, match="the newsroom itself"):
        room.backup(room.database.path)


def test_an_empty_newsroom_does_not_replace_a_backup(room, tmp_path):
    room.add(ROWS, link=False)
    room.backup(tmp_path / "copy.db")
    with Newsroom(tmp_path / "mistyped.db") as empty, pytest.raises(OutputError, match="is empty"):
        empty.backup(tmp_path / "copy.db")
    with Newsroom(tmp_path / "copy.db") as copy:
        assert copy.count_items() == len(ROWS)
