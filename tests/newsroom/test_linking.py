from datetime import UTC, datetime, timedelta
from importlib.resources import files

import pytest

from polywire import Newsroom
from polywire.errors import InputError, ModelError
from polywire.newsroom import window
from polywire.records import Article
from polywire.sources.table import read_table
from polywire.stories.verifier import Verifier
from tests.tiny_verifiers import write_verifier
from tests.web import rss

START = datetime(2026, 3, 10, 8, tzinfo=UTC)


def report(name, title, day=0.0, **more):
    when = None if day is None else START + timedelta(days=day)
    return Article(name, title, published=when, **{"lang": "en", "source": name} | more)


def story_of(room):
    return {item.article.id: item.story for item in room.get_items()}


def test_the_real_linker_joins_a_later_report_to_its_story(room):
    quake = "Magnitude 6.8 earthquake strikes Talvera, rescuers search the old town"
    room.add([report("a", quake), report("b", "Dockers walk out at Belmoro over automatic cranes")])
    before = story_of(room)
    room.add([report("c", "Rescuers search Talvera old town after 6.8 earthquake strikes", 0.1)])
    assert story_of(room) == before | {"c": before["a"]}
    assert before["a"] != before["b"]


def test_after_merges_every_old_id_leads_to_the_oldest(room, tag_linker):
    room.add([report("a", "#a"), report("b", "#b"), report("c", "#c")])
    old = story_of(room)
    room.add([report("bc", "#b #c")])
    room.add([report("ab", "#a #b")])
    assert {room.get_story(story).id for story in old.values()} == {old["a"]}
    assert len(room.get_story(old["c"]).articles) == 5


@pytest.fixture
def retitle(room, tag_linker):
    """Edit a title, which changes what the linker makes of it, and let the next article come."""

    def edit(name, title, day=0.0):
        text = "Words that stay as they were, so that this is an edit of the same article."
        room.add([report(name, title, text=text)])
        room.add([report(f"next {len(tag_linker)}", f"Unrelated {len(tag_linker)}", day)])

    return edit


def test_an_article_that_was_misplaced_leaves_and_the_id_stays_with_the_rest(room, retitle):
    retitle("stray", "Odd #a")
    room.add([report("a1", "One #a"), report("a2", "Two #a")])
    room.add([report("post", "", text="So much for #a", kind="post")])
    before = story_of(room)
    retitle("stray", "Odd #c")
    after = story_of(room)
    assert after["a1"] == after["a2"] == after["post"] == before["stray"]
    assert after["stray"] not in before.values()


def test_an_undone_merge_gives_each_story_its_own_id_back(room, retitle):
    room.add([report("a1", "One #a"), report("a2", "Two #a"), report("b", "#b")])
    before = story_of(room)
    retitle("bridge", "#a #b")
    assert room.get_story(before["b"]).id == before["a1"]
    retitle("bridge", "#a only")
    assert story_of(room).items() >= before.items()
    assert [article.id for article in room.get_story(before["b"]).articles] == ["b"]


def test_after_a_day_a_story_no_longer_splits(room, retitle):
    room.add([report("a", "One #a")])
    retitle("stray", "Odd #a")
    retitle("stray", "Odd #c", day=1.5)
    assert story_of(room)["stray"] == story_of(room)["a"]


def test_a_verifier_is_remembered_and_reads_each_pair_once(room, tmp_path, monkeypatch):
    read, log_odds = [], Verifier.log_odds

    def noting(verifier, first, second):
        read.extend(frozenset((a.id, b.id)) for a, b in zip(first, second, strict=True))
        return log_odds(verifier, first, second)

    monkeypatch.setattr(Verifier, "log_odds", noting)
    articles = read_table(files("polywire") / "sample" / "news.jsonl").articles
    with Newsroom(room.database.path, verify=write_verifier(tmp_path / "no", -9)) as chosen:
        chosen.update()
    room.add(articles[:-1])
    room.add(articles[-1:])
    assert 0 < len(read) == len(set(read))
    with Newsroom(room.database.path, verify=tmp_path) as broken, pytest.raises(ModelError):
        broken.update()
    assert room.verifying.verifier().model == str(tmp_path / "no")
    with Newsroom(room.database.path, verify="none") as off:
        off.update()
    assert room.verifying.verifier() is None


def test_a_story_id_is_never_given_out_again(room, tag_linker):
    room.add([report("a", "#a")])
    first = story_of(room)["a"]
    room.remove_item("a")
    room.add([report("b", "#b")])
    assert story_of(room)["b"] != first
    for missing in (first, 999, 10**30):
        with pytest.raises(InputError, match="story"):
            room.get_story(missing)


def test_a_late_article_joins_the_story_of_its_own_time(room, tag_linker):
    room.add([report("then", "Cup #final", 0), report("now", "Another cup #final", 200)])
    room.add([report("late", "That #final", 1)])
    stories = story_of(room)
    assert stories["late"] == stories["then"] != stories["now"]


def test_undated_and_misdated_articles_find_their_stories(room, tag_linker):
    room.add([report("old", "#a", 0), report("beside it", "More #a", None)])
    room.add([report("undated", "#b", None)])
    room.add([report("future", "More #b", 90_000)])
    stories = story_of(room)
    assert stories["old"] == stories["beside it"] != stories["undated"] == stories["future"]
    assert room.get_item("undated").article.published is None


def test_a_long_archive_is_linked_a_window_at_a_time_without_seams(room, tag_linker):
    days = [n * 37 % 100 for n in range(100)]
    room.add([report(f"{day}", f"Day {day} #week{day // 7}", day) for day in days])
    assert len(set(story_of(room).values())) == 15
    assert max(map(len, tag_linker)) <= 8


def test_a_crowded_window_is_cut_down_to_the_nearest_stories(room, tag_linker, monkeypatch):
    monkeypatch.setattr(window, "_SMALL_WINDOW", 1)
    room.add([report(f"{n}", f"item {n} of the day #{n // 2}") for n in range(400)])
    room.add([report("new", "item 50 of the day #25 again")])
    assert story_of(room)["new"] == story_of(room)["51"]
    assert len(tag_linker[-1]) <= 41


def test_a_large_import_is_compared_with_its_own_stories_however_early_they_came(
    room, tag_linker, monkeypatch
):
    monkeypatch.setattr(window, "_MOST_CONTEXT", 30)
    match = "football cup final penalties keeper saves stadium #cup"
    room.add([report("cup", match), *(report(f"{n}", f"item {n} of the day") for n in range(100))])
    room.add([report("new", f"{match} again"), *(report(f"n{n}", f"item {n}") for n in range(9))])
    assert story_of(room)["new"] == story_of(room)["cup"]
    assert len(tag_linker[-1]) <= 40


def test_one_large_story_does_not_crowd_the_others_out_of_a_round(room, tag_linker, monkeypatch):
    monkeypatch.setattr(window, "_MOST_CONTEXT", 30)
    monkeypatch.setattr(window, "_SMALL_WINDOW", 1)
    match, day = "football cup final penalties keeper saves stadium #cup", "item {} of the day #day"
    room.add([*(report(f"{n}", day.format(n)) for n in range(100)), report("cup", match)])
    room.add([report("more", day.format("7 again")), report("new", f"{match} again")])
    assert story_of(room)["new"] == story_of(room)["cup"]
    assert len(tag_linker[-1]) <= 32


def test_a_story_that_a_round_sees_only_in_part_is_not_split(room, tag_linker, monkeypatch):
    monkeypatch.setattr(window, "_MOST_CONTEXT", 2)
    monkeypatch.setattr(window, "_SMALL_WINDOW", 1)
    monkeypatch.setattr(window, "_NEIGHBOURS", 1)
    bridge = report("bridge", "football cup final penalties keeper saves stadium #a #b")
    room.add([report("a", "item of the day #a"), report("b", "item of the week #b"), bridge])
    room.add([report("new", "item of the day again #a")])
    assert len(set(story_of(room).values())) == 1


def test_posts_react_to_stories_and_never_make_or_merge_one(room, tag_linker):
    room.add([report("early", "", text="Shaking! #quake", kind="post")])
    assert room.get_top_stories() == []
    room.add([report("a", "#quake"), report("b", "#strike"), report("c", "More #strike")])
    posts = {
        "both": "#quake #strike",
        "idle": "#lunch",
        **{f"p{n}": f"{n} #quake" for n in range(9)},
    }
    for name, text in posts.items():
        room.add([report(name, "", text=text, kind="post")])
    strike, quake = room.get_top_stories()
    assert [article.id for article in quake.articles] == ["a"]
    assert {"early", "p0", "p8"} <= {post.article.id for post in room.get_reactions(quake.id)}
    assert len(strike.articles) == 2
    assert story_of(room)["idle"] is None


def test_a_mastodon_feed_gives_posts(room, web, tag_linker):
    toot = {"link": "https://social.test/@ann/123", "description": "<p>Shaking! #quake</p>"}
    web.pages["/@ann.rss"] = rss(toot | {"pubDate": START})
    room.add([report("a", "#quake")], "http://social.test/@ann.rss")
    [post] = room.get_reactions(story_of(room)["a"])
    assert post.article.source == "@ann@social.test"


def test_top_counts_independent_sources_not_floods_or_copies(room, tag_linker):
    room.add(
        [report(f"f{n}", f"Part {n} #flood", source="busy") for n in range(30)],
        [report(f"w{n}", "One wire text #wire") for n in range(30)],
        [report(f"q{n}", f"View {n} #quiet") for n in range(2)],
    )
    assert room.get_top_stories()[0].lead.title.endswith("#quiet")


def test_top_weighs_breadth_against_freshness_and_takes_filters(room, tag_linker):
    room.add(
        [report(f"o{n}", f"{n} #old", -30) for n in range(9)],
        [report(f"y{n}", f"{n} #fading", -2.5) for n in range(3)],
        [report(f"b{n}", f"{n} #broad", -1) for n in range(5)],
        [report("sw", "Habari #broad", -1, lang="sw"), report("Solo", "Just in #fresh")],
    )

    def top(**filters):
        return [story.lead.title.split("#")[1] for story in room.get_top_stories(**filters)]

    assert top() == ["broad", "fresh", "fading"]
    assert top(limit=1) == top(lang="Swahili") == ["broad"]
    assert room.get_top_stories(lang="sw")[0].lead.id == "sw"
    assert top(source=["solo", "y1"]) == ["fresh", "fading"]
    assert top(since="2026-03-10") == ["fresh"]
    assert top(until="2026-02-08") == ["old"]
    assert top(since="1d") == []


@pytest.mark.real_model
def test_the_sample_arriving_in_parts_gives_its_stories_and_is_found_across_languages(tmp_path):
    from polywire.evaluation.clusters import bcubed

    table = read_table(files("polywire") / "sample" / "news.jsonl")
    with Newsroom(tmp_path / "news.db", classifier="none") as room:
        for start in range(0, len(table.articles), 12):
            room.add(table.articles[start : start + 12])
        assert bcubed(room.get_table()["story"].to_list(), table.frame["event"].to_list()).f1 > 0.85
        [best] = room.search("village school gets solar power", 1)
        assert (best.item.article.lang, best.has_words) == ("sw", False)
