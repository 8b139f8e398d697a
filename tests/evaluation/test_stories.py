import polars as pl
import pytest

from polywire.errors import InputError
from polywire.evaluation.stories import same_story, score_judgements, story_columns
from polywire.sources.table import read_table


def table(*names):
    rows = [
        {"id": f"n{n}", "title": f"report {n}"} | dict.fromkeys(names, n // 2) for n in range(4)
    ]
    return read_table(rows)


@pytest.mark.parametrize(
    ("names", "labels", "expected"),
    [
        (["Story"], None, ("Story", None)),
        (["input_story", "story"], None, ("input_story", "story")),
        (["Story", "story"], None, ("Story", "story")),
        (["Event", "STORY"], "event", ("Event", "STORY")),
        (["Story"], "story", ("Story", None)),
    ],
)
def test_true_and_found_stories_are_told_apart_in_any_letter_case(names, labels, expected):
    assert story_columns(table(*names), labels) == expected


def test_a_missing_column_of_labels_is_named():
    with pytest.raises(InputError, match="no column 'event'"):
        story_columns(table("story"), "event")


def test_a_pair_with_an_unknown_article_is_left_out_as_it_is_for_a_model(caplog):
    pairs = pl.DataFrame({"a": ["n0", "n1", "n2"], "b": ["n1", "n2", "gone"], "label": [1, 1, 1]})
    judged = same_story(table("Story"), pairs)
    assert judged["same"].to_list() == [True, False, None]
    assert score_judgements(judged).select("pairs", "recall").row(0) == (2, 0.5)
    assert "1 of 3 pairs cannot be used" in caplog.text
