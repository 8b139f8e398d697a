from datetime import UTC, datetime

import pytest

import polywire
from polywire.sources.output import write_table

RECORDS = [
    {
        "views": 3,
        "title": "Rates rise",
        "published": "15 March 2024",
        "Link": "https://a.example/1",
    },
    {"views": 4, "title": None, "published": "16 March 2024", "Link": None},
]


def test_fields_come_first_and_what_they_replace_is_kept():
    frame = polywire.read_articles(RECORDS)
    assert frame.columns == [
        *("id", "title", "text", "lang", "published", "source", "url"),
        *("views", "input_published", "Link", "error"),
    ]
    assert frame["published"].to_list() == [datetime(2024, 3, 15, tzinfo=UTC), None]
    assert frame["input_published"].to_list() == ["15 March 2024", "16 March 2024"]


@pytest.mark.parametrize("name", ["a.jsonl", "a.xlsx", "a.parquet"])
def test_reading_the_result_again_changes_nothing(tmp_path, name):
    first = polywire.read_articles(RECORDS[:1])
    write_table(first, tmp_path / name)
    assert polywire.read_articles(tmp_path / name).to_dicts() == first.to_dicts()


@pytest.mark.parametrize("texts", [[], ["Rates rise"], ["Rates rise", "Zinsen steigen"]])
def test_bare_texts(texts):
    assert polywire.read_articles(texts)["text"].to_list() == texts
