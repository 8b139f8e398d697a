from functools import partial

import polars as pl
import pytest

import polywire
from polywire.errors import InputError

EVENT = "A flood closed the harbour of Talvera on Monday and stranded forty ships."
DAMAGE = "Harbour cranes and two grain warehouses stood under a metre of flood water."
SPANISH = "La riada dejó cuarenta barcos varados en el puerto de la ciudad."
CHESS = "A schoolgirl of twelve has won the regional chess tournament."
ROWS = [
    {"id": "c", "title": "Girl wins at chess", "text": CHESS, "source": ""},
    {"id": "a", "title": "Flood shuts port", "text": f"{EVENT} {DAMAGE}", "source": "wire"},
    {"id": "x", "title": "", "text": "", "source": ""},
    {"id": "a2", "title": "Flood shuts port", "text": f"{EVENT} {DAMAGE}", "source": "post"},
    {"id": "s", "title": "Una riada cierra Talvera", "text": SPANISH, "source": "voz"},
]


def labelled(*labels, column="story"):
    return pl.DataFrame(ROWS).with_columns(pl.Series(column, labels))


def test_each_row_keeps_its_place_and_an_earlier_summary():
    earlier = ["old", "old", "", "old", "old"]
    frame = polywire.summarize(labelled(*earlier, column="summary"), sentences=1)
    assert frame["summary"].to_list() == [CHESS, EVENT, None, EVENT, SPANISH]
    assert frame["input_summary"].to_list() == earlier
    assert frame["error"].is_not_null().to_list() == [False, False, True, False, False]


@pytest.mark.parametrize("column", ["story", "Story"])
@pytest.mark.parametrize(("small", "big"), [("chess", "flood"), (7, 3), (None, "flood")])
def test_a_story_column_is_used_and_its_labels_are_kept(column, small, big):
    frame = polywire.summarize(labelled(small, big, big, big, big, column=column), by="story")
    assert frame.rows() == [
        (big, 3, "Flood shuts port", "en", f"{EVENT} {DAMAGE} [1]", "[1] wire", ["a"]),
        (small, 1, "Girl wins at chess", "en", f"{CHESS} [1]", "[1] article c", ["c"]),
    ]


def test_briefs_are_in_the_readers_language_where_there_is_coverage():
    frame = polywire.summarize(labelled(2, 1, 1, 1, 1), by="story", lang="fr,Spanish")
    assert frame["lang"].to_list() == ["es", "en"]
    assert frame["headline"][0] == "Una riada cierra Talvera"


def test_without_a_story_column_the_stories_are_those_of_find_stories(tiny_model):
    found = polywire.find_stories(ROWS, model=tiny_model)
    briefs = polywire.summarize(ROWS, by="story", model=tiny_model)
    sizes = found["story"].drop_nulls().value_counts().sort("story")
    assert briefs.select("story", "articles").rows() == sizes.rows()


def test_a_table_with_nothing_usable_gives_no_briefs():
    frame = polywire.summarize(labelled(1, 1, 1, 1, 1)[2], by="story")
    assert (frame.height, frame.columns[0]) == (0, "story")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sentences": 0}, "1 to 50 sentences"),
        ({"by": "outlet"}, "by article or by story"),
        ({"lang": "de"}, "only for briefs by story"),
        ({"by": "story", "lang": "Elvishh"}, "not a language"),
        ({"by": "story", "model": "any"}, "column gives the stories"),
    ],
)
def test_an_option_that_cannot_apply_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        polywire.summarize(labelled(1, 1, 1, 1, 1), **options)


def write_stories(path, *stories):
    rows = [{"text": f"{EVENT} {path.stem}", "story": n, "duplicate_of": None} for n in stories]
    pl.DataFrame(rows).write_csv(path)
    return path


@pytest.mark.parametrize("job", [partial(polywire.summarize, by="story"), polywire.make_report])
def test_stories_of_separate_runs_are_not_mixed_up(tmp_path, job):
    first, second = (write_stories(tmp_path / f"{name}.csv", 1, 1, 2) for name in "ab")
    with pytest.raises(InputError, match="each number their stories from 1"):
        job([first, second])
    pl.DataFrame({"text": [CHESS]}).write_csv(second)
    with pytest.raises(InputError, match=r"b\.csv has no story column"):
        job([first, second])


def test_parts_of_one_run_are_briefed_together(tmp_path):
    parts = [write_stories(tmp_path / "a.csv", 1, 2), write_stories(tmp_path / "b.csv", 1, 3)]
    assert polywire.summarize(parts, by="story")["articles"].to_list() == [2, 1, 1]


def test_a_story_column_of_whole_texts_is_not_taken_for_labels(tiny_model):
    rows = [{"title": "Flood shuts port", "Story": f"{EVENT} {DAMAGE} " * n} for n in (4, 5)]
    assert polywire.summarize(rows, by="story", model=tiny_model)["story"].to_list() == [1]


def test_an_ambiguous_date_stops_only_what_needs_it():
    rows = [{"text": EVENT, "date": "10/03/2024", "story": 1}]
    assert polywire.summarize(rows)["summary"].to_list() == [EVENT]
    with pytest.raises(InputError, match="day first or month first"):
        polywire.summarize(rows, by="story")
