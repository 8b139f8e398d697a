import csv
import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polywire import Columns, PolywireError
from polywire.errors import InputError
from polywire.sources.table import read_frame, read_table

CLEAN = 'id,title,text\n007,Café reopens,"Slowly, they said"\n008,Rates rise,Again\n'
ROWS = [("007", "Café reopens", "Slowly, they said"), ("008", "Rates rise", "Again")]
TABBED = "id\ttitle\ttext\r\n007\tCafé reopens\tSlowly, they said\r\n008\tRates rise\tAgain\r\n"


def fields(path):
    return [(a.id, a.title, a.text) for a in read_table(path).articles]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("id,title,text", "ID ,Headline,BODY"),
        CLEAN.replace("\n008", "\n\n  \n,,\n008"),
        "Press review\n\n" + CLEAN,
        "Source,Export 3\nDate,2024-03-15\n" + CLEAN,
        "Article,,Source\n" + CLEAN,
        "sep=;\n" + TABBED.replace("\t", ";"),
        'id, title, text\n007, Café reopens, "Slowly, they said"\n008, Rates rise, Again',
        TABBED.encode("utf-16"),
        CLEAN.encode("cp1252"),
    ],
)
def test_as_people_save_it(save, content):
    assert fields(save("news.CSV", content)) == ROWS


def test_gzipped_and_as_excels_unicode_text(save):
    assert fields(save("news.csv.gz", gzip.compress(CLEAN.encode()))) == ROWS
    assert fields(save("news.txt", TABBED, "utf-16")) == ROWS


def test_a_legacy_encoding_is_found_after_a_long_ascii_start(save):
    content = "text\n" + "plain words\n" * 30_000 + "Правительство утвердило новый бюджет\n"
    assert read_frame(save("a.csv", content, "cp1251"))["text"][-1].startswith("Правительство")


def test_html_in_a_cell_does_not_set_the_encoding(save):
    assert fields(save("a.csv", "text\n<meta charset=koi8-r> café"))[0][2].endswith("café")


def test_values_that_look_like_column_names_are_not_the_header(save):
    table = read_table(save("a.csv", "headline,type,format\nRates rise,article,text\n"))
    assert table.articles[0].title == "Rates rise"


def test_one_column_may_hold_unquoted_commas(save):
    assert fields(save("a.csv", "headline\nYes, we can\nNo, never\n"))[0][1] == "Yes, we can"


def test_repeated_and_missing_column_names_lose_no_cell(save):
    frame = read_table(save("a.csv", ",text,text,\n0,a,b,c\n")).frame
    assert frame.row(0, named=True) == {
        "column_1": "0",
        "text": "a",
        "text_3": "b",
        "column_4": "c",
    }


@pytest.mark.parametrize("bad", ["2,too,many,cells", "2", '2,"never closed,x'])
def test_a_malformed_row_keeps_its_place_and_its_words(save, caplog, bad):
    path = save("a.csv", f'id,title,text\n1,A,"two\nlines"\n{bad}\n3,C,c\n4,D,"d, d"\n')
    table = read_table(path)
    assert [article.id for article in table.articles] == ["1", "3", "4"]
    assert table.errors[1].startswith(f"{path}, line 4: ")
    assert table.frame["input_raw"][1] == bad
    assert table.errors[1] in caplog.text


def test_quotation_marks_in_an_unquoted_tsv_are_text(save):
    texts = ['"Never" he said', '"opens here', "between", 'closes here"']
    path = save("a.tsv", "tweet\tlabel\n" + "".join(f"{text}\tx\n" for text in texts))
    assert [text for _, _, text in fields(path)] == texts


def test_endless_unclosed_quotes_are_refused(save):
    with pytest.raises(InputError, match="too many unclosed quotes"):
        read_table(save("a.csv", "title,text\n" + 'a","b\n' * 20_000))


def test_an_unknown_text_column_is_asked_for_and_can_be_named(save):
    path = save("a.csv", "Export\nnr;Wortlaut\n1;Guten Tag\n")
    with pytest.raises(InputError, match="'nr', 'Wortlaut' with --text-column"):
        read_table(path)
    assert read_table(path, Columns(text="wortlaut")).articles[0].text == "Guten Tag"


CELL = st.text('ab é,;|"\n\r', min_size=1, max_size=8).map(lambda text: f"x{text}")


@given(st.lists(st.tuples(CELL, CELL), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_whatever_a_csv_writer_writes_is_read_back(tmp_path_factory, rows, separator):
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=separator).writerows([("title", "text"), *rows])
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(text.getvalue().encode())
    assert read_table(path).frame.rows() == rows


@given(st.text('a,;"\t\n\r\0 ', max_size=40))
def test_any_body_is_read_or_refused(tmp_path_factory, body):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(f"title,text\n{body}".encode())
    try:
        frame = read_table(path).frame
    except PolywireError:
        return
    assert sum(cell.count("a") for row in frame.rows() for cell in row if cell) >= body.count("a")
