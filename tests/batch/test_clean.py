import json

import polars as pl
import pytest

from polywire import Columns, clean_corpus
from polywire.errors import InputError
from polywire.sources import chunks
from tests.corpus.test_inspection import ENGLISH, GERMAN, RUSSIAN

ROWS = [
    {"text": ENGLISH, "lang": "en", "desk": "city"},
    {"text": ENGLISH, "lang": "en", "desk": "wire"},
    {"text": GERMAN, "lang": "en", "desk": "wire"},
    {"text": GERMAN, "lang": "de", "desk": "city"},
    {"text": None, "lang": "de", "desk": "wire"},
    {"text": ENGLISH.upper(), "lang": "en", "desk": "wire"},
]
REASONS = ["duplicate", "wrong language", "unreadable", "near duplicate"]


def test_every_row_is_kept_unchanged_or_dropped_with_a_reason(monkeypatch):
    monkeypatch.setattr(chunks, "BATCH_ROWS", 1)
    cleaned = clean_corpus(ROWS)
    assert cleaned.kept.to_dicts() == [ROWS[0], ROWS[3]]
    assert cleaned.dropped["reason"].to_list() == REASONS
    notes = cleaned.dropped.select("row", "duplicate_of_row").rows()
    assert notes == [(2, 1), (3, None), (5, None), (6, 1)]
    counts = cleaned.report.select("lang", "rows", "duplicate", "kept").rows()
    assert counts == [("en", 4, 1, 1), ("de", 2, 0, 1), ("all", 6, 1, 2)]


def test_unlabelled_texts_get_their_language_and_lang_picks_one():
    assert clean_corpus([ENGLISH, RUSSIAN]).kept["lang"].to_list() == ["en", "ru"]
    assert clean_corpus([ENGLISH, RUSSIAN], lang="pcm").kept.rows() == [(ENGLISH, "pcm")]


def test_dates_are_not_read_and_a_missing_column_is_named():
    assert clean_corpus([{"text": ENGLISH, "date": "03/04/2024"}]).kept.height == 1
    with pytest.raises(InputError, match="no column 'body'"):
        clean_corpus(ROWS, columns=Columns(text="body"))


def test_all_rows_equal_and_no_rows():
    assert clean_corpus([ENGLISH] * 50).kept.height == 1
    assert clean_corpus(pl.DataFrame(schema={"text": pl.String})).kept.is_empty()


def test_pairs_are_duplicates_only_if_both_sides_are():
    other = "Die alte Brücke bleibt nach dem Beschluss vom Montag den Sommer über geschlossen."
    rows = [{"translation": {"en": ENGLISH, "de": text}} for text in (GERMAN, other, GERMAN, "")]
    cleaned = clean_corpus(rows)
    assert cleaned.kept.to_dicts() == rows[:2]
    assert cleaned.dropped["reason"].to_list() == ["duplicate", "unreadable"]
    assert cleaned.report["lang"].to_list() == ["en-de"]


def test_the_command_writes_both_tables_and_reports(cli, tmp_path):
    source, dropped = tmp_path / "raw.csv", tmp_path / "dropped.parquet"
    pl.DataFrame(ROWS).write_csv(source)
    outcome = cli("clean", source, "-o", "-", "--dropped", dropped)
    assert [json.loads(line) for line in outcome.out.splitlines()] == [ROWS[0], ROWS[3]]
    assert "near duplicate" in outcome.err
    assert pl.read_parquet(dropped)["reason"].to_list() == REASONS
    assert "near duplicate" in cli("clean", source).out
    assert "different files" in cli("clean", source, "-o", dropped, "--dropped", dropped).err
    assert "would replace the input" in cli("clean", source, "--dropped", source).err
    assert pl.read_csv(source).height == len(ROWS)
