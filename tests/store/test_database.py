import resource
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from polywire import Newsroom
from polywire.errors import StoreError
from polywire.store import schema, settings
from polywire.store.database import Database


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


def is_sound(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("INSERT INTO words (words) VALUES ('integrity-check')")
        checks = [db.execute(f"PRAGMA {c}_check").fetchall() for c in ("integrity", "foreign_key")]
    return checks == [[("ok",)], []]


def rows(count, name="a"):
    return [{"id": f"{name}{n}", "text": f"{name} report {n} " * 30} for n in range(count)]


def newer(path):
    Database(path).close()
    run_sql(path, "PRAGMA user_version = 999")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (newer, "newer polywire"),
        (lambda path: run_sql(path, "CREATE TABLE notes (a)"), "another program"),
        (lambda path: run_sql(path, "PRAGMA journal_mode=WAL; CREATE TABLE n (a)"), "another"),
        (lambda path: path.write_text("id,title\n1,Quake\n"), "not a polywire newsroom"),
        (lambda path: path.write_text("x"), "not a polywire newsroom"),
    ],
)
def test_a_newer_or_foreign_file_is_refused_untouched(tmp_path, make, message):
    make(tmp_path / "file")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(StoreError, match=message):
        Database(tmp_path / "file")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_new_file_is_private_and_a_folder_is_refused(tmp_path):
    Database(tmp_path / "new?" / "news#.db").close()
    assert (tmp_path / "new?" / "news#.db").stat().st_mode & 0o077 == 0
    with pytest.raises(StoreError, match="cannot create"):
        Database(tmp_path)


def test_a_migration_is_all_or_nothing(tmp_path, monkeypatch):
    path, released = tmp_path / "news.db", schema.MIGRATIONS
    Database(path).close()
    step = "INSERT INTO settings VALUES ('note', 'a;b');"
    monkeypatch.setattr(schema, "MIGRATIONS", [*released, step + "SELECT * FROM missing;"])
    with pytest.raises(sqlite3.OperationalError):
        Database(path)
    monkeypatch.setattr(schema, "MIGRATIONS", [*released, step])
    with closing(Database(path)) as database, database.reading() as db:
        assert (schema.version_of(db), settings.get(db, "note")) == (len(released) + 1, "a;b")


def test_readers_see_the_last_commit_during_a_write(tmp_path):
    with Newsroom(tmp_path / "news.db") as room:
        room.add(rows(3), link=False)
        with room.database.writing() as db, Newsroom(tmp_path / "news.db") as reader:
            db.execute("DELETE FROM items")
            assert len(reader.search("report")) == room.count_items() == 3


def test_writers_that_start_together_store_and_link_everything_once(tmp_path, tiny_model):
    def work(name):
        with Newsroom(tmp_path / "news.db", encoder=tiny_model, classifier="none") as room:
            return room.add(rows(40), rows(10, name)).added

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(work, "bcde")) == 80
    with Newsroom(tmp_path / "news.db") as room:
        assert room.get_table()["story"].count() == room.count_items() == 80
    assert is_sound(tmp_path / "news.db")


def test_a_full_disk_is_a_clear_error_and_loses_nothing(tmp_path):
    with Newsroom(tmp_path / "news.db") as room:
        room.add(rows(10), link=False)
        with room.database.writing() as db:
            db.execute("PRAGMA max_page_count = 1")
        with pytest.raises(StoreError, match="disk is full"):
            room.add(rows(500, "b"), link=False)
        assert room.count_items() == 10
    assert is_sound(tmp_path / "news.db")
    with Newsroom(tmp_path / "news.db") as room:
        assert room.add(rows(500, "b"), link=False).added == 500


def test_a_file_size_limit_ends_the_command_in_one_line(tmp_path):
    (tmp_path / "in.txt").write_text("\n".join(row["text"] for row in rows(2000)))
    run = subprocess.run(
        [sys.executable, "-m", "polywire", "-q", "add", "in.txt", "--db", "news.db", "--no-link"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000)),
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    [line] = run.stderr.splitlines()
    assert "disk" in line
    assert is_sound(tmp_path / "news.db")


@pytest.mark.parametrize(
    "victim", ["entries.insert", "vectors.save_sketch", "stories.place"]
)  # fmt: skip
def test_a_kill_in_any_stage_is_made_good_by_a_rerun(tmp_path, tiny_model, victim):
    (source := tmp_path / "in.txt").write_text("\n".join(row["text"] for row in rows(60)))
    script = f"""
import os, polywire
from polywire.newsroom import intake
from polywire.store import entries, stories, vectors
intake._ROWS_A_TRANSACTION = 20
real, calls = {victim}, iter(range({30 if victim == "entries.insert" else 0}))
def dying(*arguments):
    result = real(*arguments)
    return result if next(calls, None) is not None else os.kill(os.getpid(), 9)
{victim} = dying
polywire.Newsroom("news.db", encoder={str(tiny_model)!r}, classifier="none").add("in.txt")
"""
    run = subprocess.run([sys.executable, "-c", script], cwd=tmp_path)
    assert run.returncode == -signal.SIGKILL
    with Newsroom(tmp_path / "news.db") as room:
        room.add(source)
        assert room.get_table()["story"].count() == room.count_items() == 60
    assert is_sound(tmp_path / "news.db")


def test_connect_is_given_its_options_by_name_as_python_3_15_requires(tmp_path, monkeypatch):
    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda path, **options: connect(path, **options))
    with Newsroom(tmp_path / "news.db") as room:
        assert room.count_items() == 0
