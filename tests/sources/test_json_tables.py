import gzip
import io
import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polywire.errors import InputError
from polywire.sources.table import read_table

RECORDS = [{"id": "007", "title": "Café"}, {"id": "008", "title": "Rates"}]
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", LINES),
        ("a.jsonl", LINES.replace("\n", "\r\n\r\n").encode("utf-16")),
        ("a.jsonl.gz", gzip.compress(LINES.encode(), mtime=0)),
        ("a.jsonl", json.dumps(RECORDS, indent=2)),
        ("a.json", LINES),
        ("a.json", "\ufeff" + json.dumps(RECORDS)),
        ("a.json", json.dumps({"status": "ok", "tags": [{"n": 1}] * 5, "articles": RECORDS})),
        ("a.json", json.dumps({"response": {"docs": RECORDS}})),
        ("a.json", json.dumps({"007": {"title": "Café"}, "008": {"title": "Rates"}})),
        ("a.json", json.dumps({"id": ["007", "008"], "title": ["Café", "Rates"]})),
        ("a.json", pd.DataFrame(RECORDS).to_json()),
        ("a.json", pd.DataFrame(RECORDS).to_json(orient="split")),
    ],
    ids=lambda value: str(value)[:20],
)
def test_shapes(save, name, content):
    articles = read_table(save(name, content)).articles
    assert [{"id": article.id, "title": article.title} for article in articles] == RECORDS


def test_one_article_with_a_list_inside_is_one_row(save):
    document = {"title": "Café", "text": "Open", "images": [{"url": "a"}, {"url": "b"}]}
    assert len(read_table(save("a.json", json.dumps(document))).articles) == 1


def test_a_reply_with_no_results_has_no_rows(save):
    assert read_table(save("a.json", '{"status": "ok", "articles": []}')).errors == []


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(f"{LINES}oops\n".encode())))
    assert read_table("-").errors[2].startswith("standard input, line 3: not valid JSON")


@pytest.mark.parametrize("ids", [[1234567890123456789, None], [2**64 + 1, 3], [2**60 + 1, 0.5]])
def test_long_numeric_ids_keep_every_digit(save, ids):
    path = save("a.jsonl", "\n".join(json.dumps({"id": each, "text": "x"}) for each in ids))
    assert read_table(path).ids[0] == str(ids[0])


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ('{"title": "cut o', "not valid JSON"),
        ("[1, 2]", "not a text or a record"),
        ('{"a":' * 100 + "1" + "}" * 100, "nested over 64"),
        ("[" * 100_000, "nested over 64"),
        ('{"id": ' + "9" * 5000 + "}", "number too long"),
    ],
    ids=range(5),
)
def test_a_bad_line_keeps_its_place_and_its_words(save, bad, cause):
    table = read_table(save("a.jsonl", f"{LINES}\n{bad}\n{LINES}"))
    assert table.rows == [0, 1, 3, 4]
    assert "a.jsonl, line 4: " in table.errors[2]
    assert cause in table.errors[2]
    assert table.frame["input_raw"][2] == bad


@pytest.mark.parametrize(
    ("content", "cause"),
    [('[\n{"title": "a"},\n{"ti', "line 3"), ("[" * 100_000, "nested over")],
    ids=range(2),
)
def test_a_broken_document_is_refused(save, content, cause):
    with pytest.raises(InputError, match=cause):
        read_table(save("a.json", content))


def test_nul_half_an_emoji_and_a_stray_byte_spoil_nothing_else(save, caplog):
    content = (
        b'{"text": "a\\u0000b \\ud83d", "user": {"name": "\\ud83d"}}\n{"text": "caf\xc3\xa9 \xff"}'
    )
    texts = [article.text for article in read_table(save("a.jsonl", content)).articles]
    assert texts == ["ab \ufffd", "café \ufffd"]
    assert "line 2: bytes that are not utf-8" in caplog.text


def test_other_columns_keep_their_types(save):
    record = {"text": "x", "n": 3, "p": 0.5, "ok": True, "tags": ["a"], "geo": {"at": [1.5]}}
    assert read_table(save("a.jsonl", json.dumps(record))).frame.row(0, named=True) == record


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text("aé\ud83d", max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=5,
)


def leaves(value):
    if isinstance(value, dict | list):
        return any(map(leaves, value.values() if isinstance(value, dict) else value))
    return value is not None and value == value


@given(st.lists(VALUES, min_size=1, max_size=5))
def test_values_of_any_mix_of_types_survive_batching(values):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("polywire.sources.chunks.BATCH_ROWS", 2)
        table = read_table([{"text": "x", "extra": value} for value in values])
    for value, kept in zip(values, table.frame["extra"].to_list(), strict=True):
        assert leaves(kept) or not leaves(value)
