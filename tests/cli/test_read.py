import json
import subprocess
import sys

import openpyxl
import pytest
from rich.cells import cell_len


@pytest.fixture
def news(tmp_path):
    path = tmp_path / "news.csv"
    path.write_text("nr,Words,When\n007,Rates rise again this week,03/04/2024\n", encoding="utf-8")
    return path


OPTIONS = ("--id-column", "nr", "--text-column", "words", "--date-column", "when")


def test_column_options_and_the_printed_mapping(cli, news):
    outcome = cli("read", news, *OPTIONS, "--date-order", "dmy", "-o", "-")
    row = json.loads(outcome.out)
    assert (row["id"], row["lang"], row["published"]) == ("007", "en", "2024-04-03T00:00:00Z")
    assert "id = 'nr', text = 'Words', published = 'When'" in outcome.err


def test_a_failed_run_writes_nothing(cli, news, tmp_path):
    outcome = cli("read", news, *OPTIONS, "-o", tmp_path / "out.csv")
    assert outcome.status == 1
    assert "line 2: '03/04/2024' could be day first or month first" in outcome.err
    assert list(tmp_path.iterdir()) == [news]


def test_a_file_can_be_its_own_output(cli, news):
    assert "wrote 1 row" in cli("read", news, "--text-column", "words", "-o", news).err
    assert "Rates rise" in cli("read", news).out


def test_the_printed_table_fits_and_cannot_steer_the_terminal(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    row = {"id": "\x1b]0;x\x07", "title": "[red]新闻\u202e" * 20, "text": "a\nb", "date": "\x1b[2J"}
    path = tmp_path / "a.jsonl"
    path.write_text((json.dumps(row) + "\n") * 25)
    outcome = cli("read", path)
    lines = outcome.out.splitlines()
    assert not set("\x1b\x07\u202e") & set(outcome.out + outcome.err)
    assert "[red]新闻" in lines[1]
    assert max(map(cell_len, lines)) <= 60
    assert lines[21:] == ["and 5 more rows; -o FILE writes them all"]


def test_json_lines_need_no_other_formats_library(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "Rates rise", "lang": "en", "date": "1 May 2024"}')
    script = "import sys, polywire; polywire.read_articles(sys.argv[1]); print(*sys.modules)"
    command = [sys.executable, "-c", script, tmp_path / "a.jsonl"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert not {"dateparser", "feedparser", "langcodes", "lxml", "openpyxl", "pandas"} & set(loaded)


@pytest.mark.parametrize(("notes", "status"), [([], 0), (["Budget"], 1)])
def test_a_workbook_is_its_own_output_only_if_no_sheet_is_lost(cli, tmp_path, notes, status):
    book, path = openpyxl.Workbook(), tmp_path / "news.xlsx"
    book.active.append(["Headline"])
    book.active.append(["Rates rise"])
    book.create_sheet("Notes").append(notes)
    book.save(path)
    assert cli("read", path, "-o", path).status == status
    assert ("Notes" in openpyxl.load_workbook(path)) == bool(notes)
