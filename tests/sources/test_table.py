from datetime import UTC, datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polywire import Article, Columns
from polywire.errors import InputError
from polywire.sources.output import write_table
from polywire.sources.table import read_batches, read_frame, read_table

WHEN = datetime(2024, 3, 15, 14, 30, tzinfo=UTC)


def test_results_line_up_around_unusable_rows():
    table = read_table([{"text": "a", "n": 1}, {"n": 2, "lang": "French"}, {"text": "c", "n": 3}])
    result = table.with_results(story=np.array([7, 8]), lang=["en", "de"])
    assert result.columns == ["id", "text", "n", "lang", "story", "error"]
    assert result.rows() == [
        ("1", "a", 1, "en", 7, None),
        ("2", None, 2, "French", None, "the list, item 2: no title or text"),
        ("3", "c", 3, "de", 8, None),
    ]


def test_a_column_that_would_be_overwritten_is_kept():
    table = read_table([{"text": "a", "story": "new", "input_story": "old", "error": "mine"}])
    row = table.with_results(story=[1]).row(0, named=True)
    assert (row["story"], row["input_input_story"], row["input_story"]) == (1, "new", "old")
    assert (row["error"], row["input_error"]) == (None, "mine")


def test_id_and_lang_are_kept_when_other_columns_are_used_instead():
    table = read_table(
        [{"id": 1, "key": "k", "lang": "C", "tongue": "fr", "text": "a"}],
        Columns(id="key", lang="tongue"),
    )
    row = table.with_results(lang=["fr"]).row(0, named=True)
    assert [row[name] for name in ("id", "input_id", "lang", "input_lang")] == ["k", 1, "fr", "C"]


def test_missing_and_repeated_ids(caplog):
    table = read_table([{"id": each, "text": "x"} for each in ("2", None, "2", "NA")])
    assert table.ids == ["2", "row-2", "2#2", "NA"]
    assert table.written_ids == ["2", "", "2", "NA"]
    assert table.with_results()["input_id"].to_list() == ["2", None, "2", "NA"]
    assert "item 3: the id '2' repeats" in caplog.text


@given(st.lists(st.sampled_from(["a", "a#2", "a#2#2", "row-2", None]), min_size=1))
def test_ids_are_always_distinct(ids):
    assert len(set(read_table([{"id": each, "text": "x"} for each in ids]).ids)) == len(ids)


def test_files_with_different_columns_join_and_chain(save, tmp_path):
    files = [
        save("a.csv", "id,Headline,n\n1,First,x\n2,too,many,cells\n"),
        save("b.jsonl", '{"id": 1, "title": "Second", "n": 5}'),
        save("c.txt", "Third\n\n"),
    ]
    first = read_table(files)
    assert [(a.id, a.content) for a in first.articles] == [
        ("1", "First"),
        ("1#2", "Second"),
        ("row-4", "Third"),
    ]
    assert first.frame["n"].to_list() == ["x", "many", "5", None]
    write_table(first.with_results(), tmp_path / "joined.csv")
    again = read_table(tmp_path / "joined.csv")
    assert (again.articles, again.errors) == (first.articles, first.errors)
    assert again.with_results().columns == first.with_results().columns


def test_a_folder_is_read_in_order_and_says_what_it_passes_over(save, tmp_path, caplog):
    for name in ("b.txt", "a/deep.txt", ".hidden/c.txt", "~$open.xlsx", "photo.png"):
        save(name, f"in {name}")
    save("sums.csv", "month,total\n1,2\n")
    assert [a.text for a in read_table(tmp_path).articles] == ["in a/deep.txt", "in b.txt"]
    assert "photo.png" in caplog.text
    assert "sums.csv has no column" in caplog.text


def test_batches_are_read_only_as_they_are_asked_for(save, small_batches):
    batches = read_batches([save("a.txt", "a\nb\nc\n"), save("b.json", "{broken")])
    assert [len(next(batches).articles), len(next(batches).articles)] == [2, 1]
    with pytest.raises(InputError, match="not valid JSON"):
        next(batches)


def test_a_polars_frame_comes_back_unchanged(small_batches):
    frame = pl.DataFrame(
        {"Text": list("abc"), "^n.*$": [1, 2, 3], "*": [[1], [], None], "date": [WHEN] * 3},
        schema_overrides={"Text": pl.Categorical, "^n.*$": pl.UInt8},
    )
    table = read_table(frame)
    result = table.with_results(story=[1, 2, 3])
    assert all(result[column.name].equals(column, check_dtypes=True) for column in frame)
    assert table.articles[2].published == WHEN


@pytest.mark.parametrize("as_records", [False, True])
def test_pandas_with_gaps_and_mixed_types(as_records):
    when = pd.Series([WHEN, None], dtype="datetime64[ns, UTC]").dt.tz_convert("Asia/Tokyo")
    frame = pd.DataFrame({"id": [7, None], "title": ["a", None], "text": [1, "b"], "date": when})
    table = read_table(frame.to_dict("records") if as_records else frame)
    assert [(a.id, a.title, a.text, a.published) for a in table.articles] == [
        ("7", "a", "1", WHEN),
        ("row-2", "", "b", None),
    ]


def test_a_named_pandas_index_is_a_column():
    assert read_table(pd.DataFrame({"id": ["k"], "text": ["a"]}).set_index("id")).ids == ["k"]


def test_articles_pass_through():
    articles = [Article("a", "Title", "Text", "sw", WHEN, "site", "https://a.example", "post")]
    assert read_table(iter(articles)).articles == articles


@pytest.mark.parametrize(
    "inputs", [[], pl.DataFrame(schema={"text": pl.String}), [""]], ids=range(3)
)
def test_no_articles_is_not_an_error(inputs):
    table = read_table(inputs)
    assert table.articles == []
    assert table.with_results(story=[]).height == len(inputs)


def test_a_string_in_a_list_never_opens_a_file(save):
    name = str(save("private.txt", "secret"))
    assert read_table([name, "other"]).articles[0].text == name
    with pytest.raises(InputError, match=r"pathlib\.Path"):
        read_table([name])


def test_a_frame_of_pairs(save):
    path = save("pairs.csv", "My pairs\nA;B;label\n007;8;1\n")
    assert read_frame(path, ("a", "b")).to_dicts() == [{"a": "007", "b": "8", "label": "1"}]
    assert read_frame([{"a": 7}], ["a"])["a"].to_list() == ["7"]
    with pytest.raises(InputError, match="no column 'c'"):
        read_frame(path, ("a", "c"))
    with pytest.raises(InputError, match="line 2: expected 2 cells"):
        read_frame(save("bad.csv", "a,b\n1,2,3\n4,5\n6,7\n"), ("a", "b"))
