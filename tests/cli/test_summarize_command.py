import csv
import json

import pytest

EVENT = "A flood closed the harbour of Talvera on Monday and stranded forty ships."
DAMAGE = "Harbour cranes and two grain warehouses stood under a metre of flood water."


@pytest.fixture
def news(tmp_path):
    row = {"title": "Flood \x1b[2J shuts port", "text": f"{EVENT} {DAMAGE}", "story": "flood"}
    path = tmp_path / "news.jsonl"
    path.write_text(json.dumps(row | {"source": "wire", "url": "https://wire.example/1"}))
    return path


def test_a_summary_is_printed_whole(cli, news):
    printed = cli("summarize", news).out
    assert " ".join(printed.split()) == f"1: Flood [2J shuts port {EVENT} {DAMAGE}"


def test_a_brief_is_printed_with_its_sources_and_cannot_steer_the_terminal(cli, news):
    printed = cli("summarize", news, "--by", "story", "--sentences", 1).out
    assert " ".join(printed.split()) == (
        f"Flood [2J shuts port (1 article) {EVENT} [1] [1] wire https://wire.example/1"
    )


def test_briefs_are_written_as_a_table(cli, news, tmp_path):
    cli("summarize", news, "--by", "story", "-o", tmp_path / "briefs.csv")
    with (tmp_path / "briefs.csv").open(encoding="utf-8-sig", newline="") as lines:
        [row] = csv.DictReader(lines)
    assert (row["story"], row["summary"]) == ("flood", f"{EVENT} {DAMAGE} [1]")


def test_a_bad_output_is_refused_before_the_input_is_read(cli):
    outcome = cli("summarize", "missing.csv", "-o", "briefs.doc")
    assert (outcome.status, "briefs.doc" in outcome.err) == (1, True)


def test_briefs_do_not_replace_the_articles(cli, news):
    assert "would replace its own input" in cli("summarize", news, "--by", "story", "-o", news).err
    assert "url" in news.read_text()


def test_a_title_is_printed_whatever_its_column(cli, tmp_path):
    (tmp_path / "a.csv").write_text(f"Headline,Text\nPort shut,{EVENT}\n")
    assert cli("summarize", tmp_path / "a.csv").out.startswith("1: Port shut\n")
