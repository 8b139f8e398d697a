"""Every file command through Python, the command line and HTTP, on small and large inputs.

    python benchmarks/sweep.py [JOB...]

The inputs are telegram-stream's last rows, as headlines alone and as whole articles. No vector is
cached. The command line is cold: a whole process. Python and HTTP are warm: a second call, on other
rows. Cold Python costs what the command line does, and the server's first answer is given apart.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from harness import DATA, cold_vectors
from serve_harness import serving

import polywire
from polywire.web import limits

SMALL = 10
GENERATOR = "google/flan-t5-small"
QUERY = "protests against the government"


@dataclass(frozen=True)
class Job:
    command: str
    call: Callable
    headlines: int
    articles: int
    """These two are the large sizes."""
    route: str = ""


def pairs(path):
    return polywire.score_pairs(path, path.with_name("pairs.csv"))


def report(path):
    polywire.make_report(path).write(path.with_name("out.html"))


def add(path):
    with polywire.Newsroom(path.with_name("python.db")) as room:
        room.add([path])


JOBS = {
    "read": Job("read IN -o out.jsonl", polywire.read_articles, 8000, 8000),
    "clean": Job("clean IN -o out.jsonl", polywire.clean_corpus, 8000, 8000),
    "summarize": Job("summarize IN -o out.jsonl", polywire.summarize, 1000, 1000, "summaries"),
    "stories": Job("stories IN -o out.jsonl", polywire.find_stories, 1000, 1000, "stories"),
    "briefs": Job(
        "summarize IN --by story -o out.jsonl", partial(polywire.summarize, by="story"), 1000, 1000
    ),
    "pairs": Job("pairs IN pairs.csv -o out.jsonl", pairs, 500, 200),
    "embed": Job("embed IN -o out.npy", polywire.embed, 500, 50, "embeddings"),
    "similar": Job("similar IN QUERY", partial(polywire.find_similar, query=QUERY), 500, 50),
    "sentiment": Job("sentiment IN -o out.jsonl", polywire.score_sentiment, 500, 30, "sentiment"),
    "report": Job("report IN -o out.html", report, 300, 30),
    "add": Job("add IN --db command.db", add, 300, 30),
    "generate": Job(
        f"generate headline IN --model {GENERATOR} -o out.jsonl",
        partial(polywire.generate, task="headline", model=GENERATOR),
        0,
        30,
    ),
}


def seconds(call, *arguments):
    start = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - start


def write_input(folder, rows):
    path = Path(folder, "in.jsonl")
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    neighbours = (f"{a['id']},{b['id']}\n" for a, b in zip(rows[::2], rows[1::2], strict=True))
    path.with_name("pairs.csv").write_text("a,b\n" + "".join(neighbours))
    return path


def in_python(job, rows):
    with TemporaryDirectory() as folder, cold_vectors() as cold, patch.dict(os.environ, cold):
        return seconds(job.call, write_input(folder, rows))


def by_command(job, rows):
    with TemporaryDirectory() as folder, cold_vectors() as cold:
        words = {"IN": write_input(folder, rows), "QUERY": QUERY}
        arguments = [words.get(word, word) for word in job.command.split()]
        run = partial(subprocess.run, cwd=folder, env=cold, check=True, capture_output=True)
        return seconds(run, [sys.executable, "-m", "polywire", *arguments])


def by_http(server, job, rows):
    assert len(rows) <= limits.ITEMS
    path, body = f"/api/v1/analyze/{job.route}", {"items": rows}
    if job.route == "embeddings":
        texts = [f"{row['title']}\n{row.get('text', '')}".strip() for row in rows]
        path, body = "/v1/embeddings", {"input": texts}
    return seconds(server.client().read, path, json.dumps(body).encode())


def sweep(name, job, stream, server):
    # Flan-T5 writes no Russian.
    rows = [row for row in stream if name != "generate" or row["title"].isascii()]
    headlines = [{key: value for key, value in row.items() if key != "text"} for row in rows]
    in_python(job, rows[:SMALL])
    if job.route:
        print(f"{name}: the server's first answer, {by_http(server, job, rows[:SMALL]):.2f} s")
    for kind, own, large in (
        ("headlines", headlines, job.headlines),
        ("articles", rows, job.articles),
    ):
        for size in (SMALL, large) if large else ():
            ways = [in_python, by_command, *[partial(by_http, server)] * bool(job.route)]
            taken = " | ".join(f"{way(job, own[-size:]):.2f}" for way in ways)
            print(f"| `{name}` | {size:,} {kind} | {taken} |", flush=True)


def main(*names):
    fields = ("id", "title", "text", "source", "url", "published")
    lines = (DATA / "stories/telegram-stream.jsonl").read_text().splitlines()
    stream = [{key: row[key] for key in fields if row.get(key)} for row in map(json.loads, lines)]
    print("| Job | Input | Python | Command | HTTP |")
    for name in names or JOBS:
        with TemporaryDirectory() as folder, serving(Path(folder, "empty.db")) as server:
            sweep(name, JOBS[name], stream, server)


if __name__ == "__main__":
    main(*sys.argv[1:])
