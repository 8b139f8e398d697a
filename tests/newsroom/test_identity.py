"""Each article once: across fetches, feeds and files."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.web import rss

pytestmark = pytest.mark.usefixtures("tag_linker")

MORNING = datetime(2026, 3, 10, 8, 15, tzinfo=UTC)
QUAKE = {
    "guid": "1",
    "link": "https://courier.test/quake",
    "title": "Earthquake strikes Talvera",
    "description": "Rescuers searched collapsed apartment blocks in the old town on Tuesday.",
    "pubDate": MORNING,
}
STRIKE = {
    "guid": "2",
    "link": "https://courier.test/strike",
    "title": "Dockers walk out at Belmoro",
    "description": "Some 3,000 workers oppose automatic cranes, leaving 46 ships offshore.",
    "pubDate": MORNING,
}
# What all of a feed's entries may have in common.
FLAWS = {
    "none": {},
    "no guid": {"guid": ""},
    "one guid": {"guid": "same"},
    "no link": {"link": ""},
    "one link": {"link": "https://courier.test/news"},
    "no date": {"pubDate": ""},
    "no guid or link": {"guid": "", "link": ""},
    "one guid and link": {"guid": "same", "link": "https://courier.test/news"},
    "only text": {"guid": "", "link": "", "pubDate": ""},
}


@pytest.fixture
def publish(room, web):
    def fetch(*entries, path="/feed"):
        web.pages[path] = rss(*entries)
        return room.add(f"http://courier.test{path}")

    return fetch


def titles(room):
    return [item.article.title for item in room.get_items()]


def write(path, *rows):
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


@pytest.mark.parametrize("flaw", FLAWS.values(), ids=FLAWS)
def test_a_flawed_feed_neither_loses_nor_repeats_nor_misses_an_edit(room, publish, flaw):
    quake, strike = QUAKE | flaw, STRIKE | flaw
    publish(quake)
    assert publish(strike, quake).added == 1
    assert publish(quake, strike).unchanged == 2
    longer = quake | {"description": quake["description"] + " Power is out."}
    changes = publish(longer, strike)
    assert (changes.added, changes.edited) == (0, 1)
    assert [item.article.text for item in room.get_items()] == [
        longer["description"],
        strike["description"],
    ]


# A lone entry under the same GUID and link is what a rewritten article looks like.
@pytest.mark.parametrize("name", [name for name in FLAWS if name != "one guid and link"])
def test_a_flawed_feed_of_one_entry_at_a_time_overwrites_nothing(room, publish, name):
    flaw = FLAWS[name]
    publish(QUAKE | flaw)
    publish(STRIKE | flaw)
    assert titles(room) == [QUAKE["title"], STRIKE["title"]]


@pytest.mark.parametrize(
    "change",
    [
        {"guid": "new"},
        {"guid": "new", "pubDate": MORNING + timedelta(days=2)},
        {"guid": "new", "link": "http://www.courier.test/quake/?utm_source=rss"},
        {"guid": "new", "link": "https://courier.test/2026/quake"},
        {"guid": "new", "title": "Toll rises in Talvera"},
        {"link": "https://courier.test/toll-rises", "title": "Toll rises in Talvera"},
        {
            "title": "Toll rises",
            "description": "Wholly rewritten.",
            "pubDate": MORNING + timedelta(1),
        },
    ],
    ids=str,
)
def test_a_changed_entry_stays_one_item_in_its_story(room, publish, change):
    publish(QUAKE, STRIKE)
    before = room.get_item("1")
    assert publish(QUAKE | change, STRIKE).added == 0
    after = room.get_item(before.key)
    assert (after.article.id, after.story) == ("1", before.story)
    assert after.article.title == (QUAKE | change)["title"]


def test_guids_that_number_the_entries_afresh_on_each_fetch(room, publish):
    publish(QUAKE)
    publish(STRIKE | {"guid": "1"}, QUAKE | {"guid": "2"})
    assert titles(room) == [QUAKE["title"], STRIKE["title"]]


def test_a_daily_column_under_one_title_and_address_keeps_its_editions(room, publish):
    column = {"title": "Weather", "link": "https://courier.test/weather"}
    publish(QUAKE | column)
    publish(STRIKE | column | {"pubDate": MORNING + timedelta(days=1)})
    assert room.count_items() == 2


def test_an_article_that_several_feeds_carry_is_stored_once_and_keeps_its_longer_text(
    room, publish
):
    publish(QUAKE)
    publish(QUAKE | {"guid": "x", "description": "Rescuers…"}, path="/world")
    publish(QUAKE | {"description": "Rescuers searched…"}, path="/latest")
    assert [item.article.text for item in room.get_items()] == [QUAKE["description"]]
    assert [feed.items for feed in room.get_feeds()] == [1, 1, 1]
    assert [room.remove_feed(feed.id) for feed in room.get_feeds()] == [0, 0, 1]


def test_the_same_guid_in_two_feeds_names_two_articles(room, publish):
    publish(QUAKE)
    publish(STRIKE | {"guid": "1"}, path="/other")
    assert titles(room) == [QUAKE["title"], STRIKE["title"]]


def test_saved_copies_of_a_feed_are_matched_like_fetches(room, tmp_path):
    (folder := tmp_path / "saved").mkdir()
    (folder / "monday.xml").write_text(rss(QUAKE))
    (folder / "tuesday.xml").write_text(rss(STRIKE | {"guid": "1"}, QUAKE | {"guid": "9"}))
    assert room.add(folder).added == 2


@pytest.mark.parametrize("second_file", ["a.jsonl", "b.jsonl"])
@pytest.mark.parametrize("id_column", [{"id": "1"}, {}])
def test_a_reused_row_id_overwrites_nothing(room, tmp_path, second_file, id_column):
    room.add(write(tmp_path / "a.jsonl", id_column | {"title": QUAKE["title"]}))
    room.add(write(tmp_path / second_file, id_column | {"title": STRIKE["title"]}))
    assert titles(room) == [QUAKE["title"], STRIKE["title"]]
    assert [item.article.id for item in room.get_items()] == ["1", "1"]


def test_adding_a_file_again_changes_nothing_under_any_name(room, tmp_path):
    rows = [{"id": "007", "title": "Quake"}, {"id": "b", "title": "Quake"}, {"title": "Strike"}]
    room.add(write(tmp_path / "a.jsonl", *rows))
    before = list(room.get_items())
    for again in (tmp_path / "a.jsonl", write(tmp_path / "b.jsonl", *reversed(rows)), rows):
        changes = room.add(again)
        assert (changes.added, changes.edited, changes.unchanged) == (0, 0, 3)
    assert list(room.get_items()) == before
    assert [item.article.id for item in before][:2] == ["007", "b"]


def test_equal_rows_with_their_own_ids_are_all_kept_and_marked_as_copies(room):
    for row_id in "abc":
        room.add([{"id": row_id, "title": "Quake", "url": QUAKE["link"]}])
    assert room.get_table()["duplicate_of"].to_list() == [None, "a", "a"]


def test_an_edited_row_is_updated_and_can_be_put_back(room, tmp_path):
    first = {"id": "a", "title": "Quake kills 23", "text": QUAKE["description"]}
    for row in (first, first | {"title": "Quake kills 31"}, first):
        room.add(write(tmp_path / "a.jsonl", row))
        assert titles(room) == [row["title"]]
    assert not room.search("31", meaning=False)
