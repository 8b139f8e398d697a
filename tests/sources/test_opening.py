import gzip

import polars as pl
import pytest

from polywire.errors import InputError
from polywire.sources.opening import MAX_RECORD_CHARACTERS, MEGABYTE, read_aligned
from polywire.sources.table import read_table


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "a.txt"])
def test_an_overlong_line(save, name):
    with pytest.raises(InputError, match="line 1: over 16,000,000 characters"):
        read_table(save(name, "a" * (MAX_RECORD_CHARACTERS + 1)))


@pytest.mark.parametrize("name", ["a.jsonl.gz", "a.csv.gz", "a.json.gz", "a.xml.gz"])
def test_a_file_that_inflates_without_end(save, name):
    with pytest.raises(InputError, match="inflates to over 200 times"):
        read_table(save(name, gzip.compress(b"\n" * MEGABYTE) * 1000))


def test_an_overlong_text_in_a_json_document(save):
    with pytest.raises(InputError, match="item 1: over 16,000,000 characters"):
        read_table(save("a.json", f'["{"a" * (MAX_RECORD_CHARACTERS + 1)}"]'))


def test_a_cut_off_gzip_file(save):
    with pytest.raises(InputError, match="cut-off gzip"):
        read_table(save("a.jsonl.gz", gzip.compress(b'{"text": "words"}\n' * 100)[:-12]))


def test_a_cut_off_parquet_file(save, tmp_path):
    pl.DataFrame({"text": ["words"] * 100}).write_parquet(tmp_path / "whole.parquet")
    with pytest.raises(InputError, match="cut off or not a Parquet file"):
        read_table(save("a.parquet", (tmp_path / "whole.parquet").read_bytes()[:-20]))


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "json", "txt", "xlsx", "parquet", "xml", "pdf"])
@pytest.mark.parametrize("content", [b"", b"PK\x03\x04\x14\x00" + bytes(range(256))], ids=len)
def test_an_empty_or_foreign_file_is_refused_in_one_line(save, suffix, content):
    with pytest.raises(InputError, match=rf"\A.*a\.{suffix}.*\Z"):
        read_table(save(f"a.{suffix}", content))


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_table(tmp_path / "gone.csv")


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_a_document_past_its_limit_under_either_name(save, monkeypatch, name):
    monkeypatch.setattr("polywire.sources.json_tables.MAX_DOCUMENT_BYTES", MEGABYTE)
    with pytest.raises(InputError, match="over 1 MB, the limit for a JSON document"):
        read_table(save(name, "[\n" + '"a text",\n' * 110_000 + '"last"]'))


def test_a_feed_past_its_limit(save, monkeypatch):
    monkeypatch.setattr("polywire.sources.feed_tables.MAX_FEED_BYTES", MEGABYTE)
    with pytest.raises(InputError, match="over 1 MB, the limit for a feed"):
        read_table(save("a.xml", f"<rss>{' ' * MEGABYTE}</rss>"))


def test_columns_up_to_their_limit(save):
    assert read_table(save("a.csv", "text" + ",x" * 1999)).frame.width == 2000
    with pytest.raises(InputError, match="over 2,000 columns"):
        read_table(save("a.csv", "text" + ",x" * 2000))


@pytest.mark.parametrize("end", ["", "\r"])
def test_aligned_lines_may_end_in_a_carriage_return_alone(save, end):
    pairs = read_aligned(save("a.en", f"one\r\rthree{end}"), save("a.de", "eins\n\ndr\rei\n"))
    assert list(pairs) == [(1, "one", "eins"), (3, "three", "dr\rei")]
