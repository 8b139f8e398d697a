import logging
from dataclasses import asdict
from datetime import UTC, datetime

import pytest

from polywire import Columns
from polywire.errors import InputError
from polywire.sources.table import read_table

WHEN = datetime(2024, 3, 15, 14, 30, tzinfo=UTC)
LINK = "https://www.herald.example/rates"
ARTICLE = {
    "title": "Rates rise",
    "lang": "fr",
    "published": WHEN,
    "source": "herald.example",
    "url": LINK,
    "kind": "article",
}
POST = {
    "id": "1768645932198765433",
    "text": "Salt & light",
    "published": WHEN,
    "source": "ana",
    "kind": "post",
}
EXPORTS = {
    "Media Cloud": (
        {
            "id": "9f",
            "indexed_date": "2025-01-01",
            "language": "fr",
            "media_name": "herald.example",
            "publish_date": "2024-03-15 14:30:00",
            "title": "Rates rise",
            "url": LINK,
        },
        ARTICLE | {"id": "9f", "text": ""},
    ),
    "GDELT": (
        {
            "url": LINK,
            "title": "Rates rise",
            "seendate": "20240315T143000Z",
            "domain": "herald.example",
            "language": "French",
            "sourcecountry": "France",
        },
        ARTICLE,
    ),
    "Meltwater": (
        {
            "Date": "15-Mar-2024 02:30PM",
            "Headline": "Rates rise",
            "URL": LINK,
            "Opening Text": None,
            "Hit Sentence": "by half",
            "Language": "French",
        },
        ARTICLE | {"text": "by half"},
    ),
    "NewsAPI": (
        {
            "source": {"id": None, "name": "Herald"},
            "author": "Ana",
            "title": "Rates rise",
            "description": "Short",
            "content": "Long",
            "publishedAt": "2024-03-15T14:30:00Z",
        },
        {"source": "Herald", "text": "Long", "published": WHEN},
    ),
    "X": (
        {
            "id": 1768645932198765300,
            "id_str": "1768645932198765433",
            "text": "Salt…",
            "full_text": "Salt &amp; light",
            "created_at": "Fri Mar 15 14:30:00 +0000 2024",
            "source": "An app",
            "user": {"screen_name": "ana"},
        },
        POST,
    ),
    "Mastodon": (
        {
            "id": "1768645932198765433",
            "content": "<p>Salt &amp; <a href='x'>light</a></p>",
            "created_at": "2024-03-15T14:30:00.000Z",
            "account": {"acct": "ana"},
            "reblogs_count": 0,
        },
        POST,
    ),
}


@pytest.mark.parametrize("export", EXPORTS)
def test_exports_work_as_they_come(export):
    record, expected = EXPORTS[export]
    understood = asdict(read_table([record]).articles[0])
    assert {field: understood[field] for field in expected} == expected


def test_articles_and_posts_in_one_export():
    both = {"Source": "Herald", "Author": "Ana", "Retweets": 3, "Hit Sentence": "Rates rise"}
    table = read_table([both | {"Headline": "Rates"}, both])
    assert [(a.kind, a.source) for a in table.articles] == [("article", "Herald"), ("post", "Ana")]


def test_the_mapping_is_printed(caplog):
    caplog.set_level(logging.INFO, "polywire")
    read_table([{"id": 1, "HEADLINE": "a", "Link": LINK, "body": None}])
    assert "the list: id, title = 'HEADLINE', url = 'Link'" in caplog.messages


def test_a_named_column_wins_and_serves_no_other_field():
    article = read_table([{"title": "a", "text": "b"}], Columns(text="title")).articles[0]
    assert (article.title, article.text) == ("", "a")


def test_a_named_column_must_exist_in_some_input(save):
    files = [save("a.csv", "text\na\n"), save("b.csv", "words\nb\n")]
    assert len(read_table(files, Columns(text="words")).articles) == 2
    with pytest.raises(InputError, match="no column 'words'; it has 'text'"):
        read_table(files[0], Columns(text="words"))
    with pytest.raises(InputError, match="no input has a column 'when'"):
        read_table(files, Columns(text="words", published="when"))


def test_a_language_is_detected_only_where_none_is_given():
    text = "Die Regierung hat am Montag einen neuen Haushalt beschlossen"
    table = read_table([{"text": text, "lang": lang} for lang in ("nl", None, "unknown")])
    assert [article.lang for article in table.articles] == ["nl", "de", "de"]


@pytest.mark.parametrize(
    ("written", "understood"),
    [
        ("  cafe\u0301 \x1b[31mred\x1b[0m\0", "café red"),
        ("<p>One</p><p>Two &lt; three</p>", "One\nTwo < three"),
        ("AT&T says a < b, see x.example/?a=1&copy=2 <sic>",) * 2,
    ],
)
def test_text_is_cleaned_and_the_input_is_not(written, understood):
    table = read_table([written])
    assert (table.articles[0].text, table.frame["text"][0]) == (understood, written)


def test_a_title_is_one_line_with_plain_spaces():
    assert (
        read_table([{"title": "Rates\xa0rise\r\n again"}]).articles[0].title == "Rates rise again"
    )


def test_meltwater_s_hit_sentence_follows_an_opening_text_that_lacks_it():
    hits = ["Acme was fined.", "... Banks fell ...", None]
    rows = [{"Opening Text": "Banks fell today.", "Hit Sentence": hit} for hit in hits]
    texts = [article.text for article in read_table(rows).articles]
    assert texts == ["Banks fell today.\nAcme was fined.", *["Banks fell today."] * 2]
    assert read_table(rows, Columns(text="Opening Text")).articles[0].text == "Banks fell today."


@pytest.mark.parametrize("option", [{"date_order": "DMY"}, {"kind": "tweet"}])
def test_a_misspelt_choice_is_refused(option):
    with pytest.raises(InputError, match=next(iter(option))):
        Columns(**option)
