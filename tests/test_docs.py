"""The manual's examples. `python` and `sh` blocks are run, in order, beside copies of the sample.

`console` blocks need a network, a server or long training, so their commands are only parsed.
"""

import re
import shlex
from importlib.resources import files
from pathlib import Path

import polars as pl
import pytest
import typer

import polywire
from polywire.cli.app import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PROGRAM = typer.main.get_command(app)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def commands(block):
    lines = re.findall(r"(?:^|\$ |\| )polywire ((?:[^|\n]|(?<=\\)\n)*)", block, re.M)
    return [shlex.split(line.replace("\\\n", " "), comments=True) for line in lines]


@pytest.mark.real_model
@each_page
def test_examples_run(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    sample = pl.read_ndjson(str(files("polywire") / "sample/news.jsonl"))
    sample.write_csv("news.csv")
    pairs = sample.select(a="id", x="event").join(sample.select(b="id", y="event"), how="cross")
    pairs = pairs.filter(pl.col("a") < pl.col("b")).gather_every(11)
    pairs.select("a", "b", label=pl.col("x") == pl.col("y")).write_csv("pairs.csv")
    for kind, block in blocks(page):
        if kind in ("python", "sh"):
            assert "://" not in block, "an example that is run must not reach for the network"
        if kind == "python":
            exec(block, {})
        elif kind == "sh":
            for arguments in commands(block):
                outcome = cli(*arguments)
                assert outcome.status == 0, outcome.err


@each_page
def test_every_command_and_option_exists(page):
    for arguments in (each for _, block in blocks(page) for each in commands(block)):
        command = PROGRAM
        while hasattr(command, "commands") and arguments and arguments[0][0] != "-":
            command = command.commands[arguments.pop(0)]
        known = {name for option in command.params for name in option.opts + option.secondary_opts}
        assert {word for word in arguments if re.match(r"--?[a-z]", word)} <= known | {"--help"}


@each_page
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists()


def test_the_reference_names_everything_public():
    reference = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    names = [*polywire.__all__, *PROGRAM.commands]
    names += [f"{g} {name}" for g in ("train", "eval") for name in PROGRAM.commands[g].commands]
    assert [name for name in names if not re.search(rf"`{name}\b", reference)] == []
