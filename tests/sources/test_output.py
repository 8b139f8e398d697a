import csv
import json
from datetime import UTC, datetime, time, timedelta
from decimal import Decimal

import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from polywire.errors import InputError, OutputError
from polywire.sources.output import (
    TABLE_SUFFIXES,
    atomic_path,
    check_output,
    write_batches,
    write_table,
)
from polywire.sources.table import read_table

WHEN = datetime(2024, 3, 15, 14, 30, tzinfo=UTC)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".json", ".jsonl.gz", ".parquet"])
@settings(max_examples=25)
@given(texts=st.lists(st.text(min_size=1) | st.text("='@-+\t\r\n\",1", min_size=1), min_size=1))
@example(texts=["=1+1", "'=1", "''@a", "-5", "_x000D_", "a\rb", "<r>&</r>", " a ", "\0", "007"])
def test_any_text_comes_back_as_written(tmp_path_factory, suffix, texts):
    path = tmp_path_factory.getbasetemp() / f"[copy] *{suffix}"
    write_table(pl.DataFrame({"title": "t", "text": texts}), path)
    assert read_table(path).frame["text"].to_list() == texts


@pytest.mark.parametrize("suffix", TABLE_SUFFIXES)
def test_batches_with_different_columns_make_one_table(tmp_path, suffix):
    frames = [
        pl.DataFrame({"text": ["a"], "n": [1], "none": [None]}),
        pl.DataFrame({"date": [WHEN], "text": ["b"], "n": ["x"]}),
    ]
    write_batches(frames, tmp_path / f"a{suffix}")
    table = read_table(tmp_path / f"a{suffix}")
    assert table.frame.select("text", "n").rows() == [("a", "1"), ("b", "x")]
    assert [article.published for article in table.articles] == [None, WHEN]
    assert [path.name for path in tmp_path.iterdir()] == [f"a{suffix}"]


@pytest.mark.parametrize("suffix", TABLE_SUFFIXES)
def test_every_column_type_can_be_written(tmp_path, suffix):
    row = {
        "text": "a",
        "list": [1],
        "nested": {"at": WHEN},
        "image": {"bytes": b"x"},
        "bytes": b"\xff",
        "time": time(3),
        "span": timedelta(1),
        "sum": Decimal("1.5"),
        "far": float("inf"),
    }
    write_table(pl.DataFrame([row]), tmp_path / f"a{suffix}")
    assert read_table(tmp_path / f"a{suffix}").frame.columns == list(row)


def test_no_csv_cell_starts_a_formula(tmp_path):
    write_table(pl.DataFrame({"=a": ["=1+1", "@x", "-1+2", "-5"], "n": -1}), tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        first, second = zip(*csv.reader(file), strict=True)
    assert first == ("'=a", "'=1+1", "'@x", "'-1+2", "-5")
    assert second[1] == "-1"


def test_json_has_iso_times_and_no_nan(tmp_path):
    write_table(pl.DataFrame({"at": [WHEN], "p": [float("nan")]}), tmp_path / "a.json")
    assert json.loads((tmp_path / "a.json").read_text()) == [
        {"at": "2024-03-15T14:30:00Z", "p": None}
    ]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_a_failure_leaves_the_old_file_and_nothing_else(save, tmp_path, suffix):
    def frames():
        yield from [pl.DataFrame({"text": ["a"]})] * 3
        raise InputError("stopped")

    path = save(f"a{suffix}", "old")
    with pytest.raises(InputError, match="stopped"):
        write_batches(frames(), path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_replacing_a_file_keeps_its_permissions_and_links_to_it(save, tmp_path):
    path = save("private.txt", "old")
    path.chmod(0o600)
    (tmp_path / "link.txt").symlink_to(path)
    with atomic_path(tmp_path / "link.txt") as draft:
        draft.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("a.docx", "end it in .html, .jsonl"), ("no/a.csv", "does not exist"), ("d.csv", "a folder")],
)
def test_an_unusable_output_is_refused_up_front(tmp_path, name, cause):
    (tmp_path / "d.csv").mkdir()
    check_output(tmp_path / "a.HTML", [".html"])
    with pytest.raises(OutputError, match=cause):
        check_output(tmp_path / name, [".html"])
