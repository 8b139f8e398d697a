"""If one of these fails, the format has changed: that takes a step in `schema.MIGRATIONS`."""

import gzip

import pytest

from polywire import Newsroom
from polywire.newsroom.accounts import Accounts
from polywire.store import schema
from tests.store.released import ARTICLES, FOLDER, PASSWORD, TOKEN, fill

# Random numbers, and the pages in which FTS5 keeps the table `words`.
UNREPEATABLE = {"stamp", "password"}
INTERNAL = ("words_", "sqlite_")


@pytest.fixture(params=range(1, len(schema.MIGRATIONS) + 1))
def released(request, tmp_path):
    saved = FOLDER / f"version-{request.param}.db.gz"
    (tmp_path / "old.db").write_bytes(gzip.decompress(saved.read_bytes()))
    with Newsroom(tmp_path / "old.db") as room:
        yield room


def contents(room):
    """Each table's, index's and trigger's definition, and each table's rows."""
    found = {}
    with room.database.reading() as db:
        for kind, name, sql in db.execute("SELECT type, name, sql FROM sqlite_master").fetchall():
            if name.startswith(INTERNAL):
                continue
            found[name] = sql.split()
            if kind == "table":
                columns = [row[1] for row in db.execute(f"PRAGMA table_info({name})")]
                kept = ", ".join(column for column in columns if column not in UNREPEATABLE)
                found[f"rows of {name}"] = db.execute(f"SELECT {kept} FROM {name}").fetchall()
    return found


def test_a_released_file_holds_just_what_would_be_written_today(released, tmp_path):
    with Newsroom(tmp_path / "new.db") as today:
        fill(today)
        assert contents(released) == contents(today)
        assert all(contents(today).values()), "`fill` leaves a table empty"


def test_a_released_file_is_read_whole(released):
    assert [item.article for item in released.get_items()] == ARTICLES[:-1]
    assert [hit.item.article.id for hit in released.search("稻米", meaning=False)] == ["zh"]
    assert released.get_story(2).id == 1
    assert released.get_tones([1])[1].label == "negative"
    assert released.get_reader("owner").languages == ("fr",)
    accounts = Accounts(released.database)
    assert accounts.check_password("owner", PASSWORD).is_owner
    assert accounts.check_token(TOKEN, "api").is_owner
