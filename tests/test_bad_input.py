"""Files that could exhaust a machine, each in a process with a cap on memory and time."""

import gzip
import json
import os
import resource
import socket
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

from polywire import Encoder

MEMORY_CAP = 2 * 2**30
CPU_SECONDS = 30
DEEP = 200_000
FEED = "<rss version='2.0'><channel><item><title>{}</title>{}</item></channel></rss>"


def laughs():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    return f'<!DOCTYPE rss [<!ENTITY e0 "ha">{entities}]>' + FEED.format("&e10;", "")


def cut_parquet(path):
    pl.DataFrame({"text": [f"Report {n}" for n in range(1000)]}).write_parquet(path)
    return path.read_bytes()[:-200]


def endless_gzip(_path):
    return gzip.compress(b'{"text": "again"}\n' * 10**6) * 2000


def run_capped(*arguments, **variables):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))

    # Each thread's stack counts toward the cap, so their number must not follow the machine's.
    environment = os.environ | {"OMP_NUM_THREADS": "1", "POLARS_MAX_THREADS": "2"} | variables
    command = [sys.executable, "-m", "polywire", "-q", *map(str, arguments)]
    return subprocess.run(command, preexec_fn=cap, env=environment, capture_output=True, text=True)


def refusal(result):
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1
    assert line.startswith("error: ")
    return line


def written(path, content):
    content = content(path)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


REFUSED = {
    "line.txt": (lambda _: "word " * 20_000_000, "the limit for a line"),
    "line.csv": (lambda _: "text\n" + "word " * 20_000_000, "the limit for a line"),
    "line.json": (lambda _: json.dumps(["word " * 20_000_000]), "the limit for a text"),
    "deep.json": (lambda _: "[" * DEEP + "]" * DEEP, "nested"),
    "laughs.xml": (lambda _: laughs(), "entit"),
    "endless.jsonl.gz": (endless_gzip, "inflates"),
    "cut.parquet": (cut_parquet, "cut off"),
    "zeros.csv": (lambda _: bytes(10_000), "not text"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_it_is_refused_in_one_line_and_the_old_output_stays(tmp_path, name):
    content, cause = REFUSED[name]
    output = tmp_path / "out.jsonl"
    output.write_text("yesterday's")
    result = run_capped("read", written(tmp_path / name, content), "-o", output)
    assert cause in refusal(result)
    assert output.read_text() == "yesterday's"


def test_a_model_cache_that_was_cut_short_is_built_again(tmp_path, tiny_model, monkeypatch):
    monkeypatch.setenv("POLYWIRE_CACHE", str(tmp_path))
    expected = Encoder(tiny_model).encode(["Storm"])
    for file in tmp_path.glob("models/*/*"):
        os.truncate(file, file.stat().st_size // 2)
    path = written(tmp_path / "news.txt", lambda _: "Storm")
    result = run_capped("embed", path, "--model", tiny_model, "-o", tmp_path / "out.npy")
    assert result.returncode == 0, result.stderr
    np.testing.assert_allclose(np.load(tmp_path / "out.npy"), expected, atol=1e-5)


def test_a_model_that_cannot_be_downloaded(tmp_path):
    path = written(tmp_path / "news.txt", lambda _: "Storm")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{deaf.getsockname()[1]}", "NO_PROXY": "*"}
        folders = {"HF_HUB_CACHE": str(tmp_path), "POLYWIRE_CACHE": str(tmp_path)}
        result = run_capped("embed", path, "-o", tmp_path / "out.npy", **hub, **folders)
    assert "LaBSE" in refusal(result)


READ = {
    "deep.jsonl": lambda _: '{"title": "Storm"}\n{"text": ' + "[" * DEEP + "]" * DEEP + "}",
    "deep.xml": lambda _: FEED.format("Storm", "<a>" * DEEP + "</a>" * DEEP),
    "nul.csv": lambda _: "title,text\nStorm,closes\0 the port\n",
    "surrogate.jsonl": lambda _: '{"title": "Storm", "text": "half \\ud83d of an emoji"}',
}


@pytest.mark.parametrize("name", READ)
def test_what_is_sound_in_it_is_read(tmp_path, tiny_model, name):
    path = written(tmp_path / name, READ[name])
    result = run_capped("stories", path, "--model", tiny_model, "-o", "-")
    assert result.returncode == 0, result.stderr
    first = json.loads(result.stdout.splitlines()[0])
    assert (first["title"], first["story"]) == ("Storm", 1)
