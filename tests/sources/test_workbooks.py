import re
import zipfile
from datetime import UTC, date, datetime

import openpyxl
import polars as pl
import pytest

from polywire.errors import InputError
from polywire.sources.output import write_batches, write_table
from polywire.sources.table import read_table

WHEN = datetime(2024, 3, 15, 14, 30, tzinfo=UTC)


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, change(content) if "worksheets" in name else content)


def test_a_report_with_a_cover_sheet_a_title_and_gaps(tmp_path, caplog):
    rows = [
        ["Press review"],
        [],
        [None, "Headline", "Date"],
        [None, "A", WHEN.replace(tzinfo=None)],
        [],
        [None, None, 1],
    ]
    table = read_table(workbook(tmp_path / "a.xlsx", Cover=[["Total", 2]], Clips=rows))
    assert [(a.title, a.published) for a in table.articles] == [("A", WHEN)]
    assert table.errors[1].endswith("a.xlsx, sheet Clips, row 6: no title or text")
    assert "sheet Cover: not read" in caplog.text


def test_ids_as_the_sheet_shows_them(tmp_path, caplog):
    rows = [["id", "text"], ["007", "a"], [42, "b"], [111111, "c"], [1.23456789012346e18, "d"]]
    path = workbook(tmp_path / "a.xlsx", Posts=rows)
    book = openpyxl.load_workbook(path)
    book["Posts"]["A3"].number_format = "00000"
    book.save(path)
    rewrite(path, lambda xml: xml.replace(b"111111", b"1768645932198765433"))
    assert read_table(path).ids[:3] == ["007", "00042", "1768645932198765433"]
    assert "row 5: a spreadsheet has rounded the id" in caplog.text


@pytest.mark.parametrize(
    ("change", "cause"),
    [(lambda xml: xml[:-60], "damaged"), (lambda xml: xml + b" " * 40_000_000, "inflates")],
)
def test_a_bad_sheet_is_refused(tmp_path, change, cause):
    path = workbook(tmp_path / "a.xlsx", News=[["text"], ["a"]])
    rewrite(path, change)
    with pytest.raises(InputError, match=cause):
        read_table(path)


def test_written_cells_have_the_right_types(tmp_path):
    row = {
        "=a": "=1+1",
        "b": "{=1}",
        "link": "https://a.example",
        "long": 2**60 + 1,
        "n": 2,
        "ok": True,
        "at": WHEN,
        "on": date(1851, 9, 18),
    }
    write_table(pl.DataFrame([row]), tmp_path / "a.xlsx")
    header, cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active.rows
    assert {cell.data_type for cell in header} == {"s"}
    assert "".join(cell.data_type for cell in cells) == "ssssnbds"
    assert [cells[0].value, cells[3].value, cells[7].value] == [
        "=1+1",
        str(2**60 + 1),
        "1851-09-18",
    ]


def test_texts_too_long_for_a_cell_run_on_and_are_joined_again(tmp_path, caplog):
    texts = ["short", "word " * 20_000, "😀" * 20_000, None, "é" * 32_767]
    frames = [pl.DataFrame({"text": [text], "n": [1]}) for text in texts]
    write_batches(frames, tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx").frame.to_dict(as_series=False) == {
        "text": texts,
        "n": [1] * 5,
    }
    assert "run on in 'text (continued 1)'" in caplog.text
    cells = [c for row in openpyxl.load_workbook(tmp_path / "a.xlsx").active.values for c in row]
    assert max(len(str(cell).encode("utf-16-le")) // 2 for cell in cells) == 32_767


def test_rows_too_many_for_a_sheet_go_on_in_the_next(tmp_path, monkeypatch):
    monkeypatch.setattr("polywire.sources.workbook_output._SHEET_ROWS", 3)
    write_table(pl.DataFrame({"text": list("abcde")}), tmp_path / "a.xlsx")
    assert len(openpyxl.load_workbook(tmp_path / "a.xlsx").sheetnames) == 3
    assert read_table(tmp_path / "a.xlsx").frame["text"].to_list() == list("abcde")


def test_a_formula_gives_its_value_or_if_never_calculated_its_text(tmp_path):
    path = workbook(tmp_path / "a.xlsx", News=[["text"], ["=) good news"]])
    assert read_table(path).articles[0].text == "=) good news"
    rewrite(path, lambda xml: re.sub(b"<v ?/>|<v></v>", b"<v>42</v>", xml))
    assert read_table(path).articles[0].text == "42"
