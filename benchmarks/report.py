"""`polywire report` on an export of 40,000 rows in five languages, process start included.

    python benchmarks/report.py FOLDER [build] [subject] [everything]

The texts are real: telegram-stream, AllSides and four languages of UMSAB's tweets. Copies under
other outlets' names make up the number, and the dates are drawn at random from two weeks.
"""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl
from harness import DATA

from polywire import Article
from polywire.inference.cache import cache_folder
from polywire.sources.table import read_table

ROWS = 40_000
START = datetime(2026, 3, 1, tzinfo=UTC)
TWEETS = {"english": "en", "french": "fr", "german": "de", "spanish": "es"}


def originals():
    for name in ("telegram-stream", "allsides-train", "allsides-test"):
        yield from read_table(DATA / "stories" / f"{name}.jsonl").articles
    for name, lang in TWEETS.items():
        for path in sorted((DATA / "sentiment" / "umsab" / name).glob("*_text.txt")):
            for line in filter(None, path.read_text(encoding="utf-8").split("\n")):
                yield Article("", text=line, lang=lang, kind="post")


def build(folder):
    random = np.random.default_rng(0)
    rows = [
        replace(article, published=START + timedelta(days=random.uniform(0, 14)))
        for article in originals()
        if article.lang in ("ru", *TWEETS.values())
    ]
    for n in random.integers(len(rows), size=ROWS - len(rows)):
        rows.append(replace(rows[n], source=f"outlet-{n % 500}.example", url=""))
    export = pl.DataFrame(rows).drop("id")
    export.write_csv(folder / "export.csv")
    # Stand-ins for the columns that `stories` and `sentiment` would add.
    shares = pl.DataFrame(random.dirichlet([1] * 3, ROWS), ["negative", "neutral", "positive"])
    labels = {"story": pl.int_range(ROWS) // 4, "sentiment": pl.lit("neutral")}
    export.hstack(shares).with_columns(**labels).write_csv(folder / "labelled.csv")


def timed(name, *arguments, **environment):
    began = time.perf_counter()
    command = [sys.executable, "-m", "polywire", "-q", "report", "--since", "7d", *arguments]
    subprocess.run(command, check=True, env=os.environ | environment)
    print(f"{name}: {time.perf_counter() - began:.1f} s", flush=True)


def subject(folder):
    """The first run has the models built, and no vector or tone cached."""
    with tempfile.TemporaryDirectory() as cache:
        Path(cache, "models").symlink_to(cache_folder() / "models")
        for run, output in (("first run", "subject.html"), ("again, as xlsx", "subject.xlsx")):
            options = ("--about", "Trump,Трамп", "-o", folder / output)
            timed(f"one subject, {run}", folder / "export.csv", *options, POLYWIRE_CACHE=cache)


def everything(folder):
    for output in ("everything.html", "everything.xlsx"):
        timed(f"stories and tones given, {output}", folder / "labelled.csv", "-o", folder / output)


if __name__ == "__main__":
    steps = {"build": build, "subject": subject, "everything": everything}
    for step in sys.argv[2:] or steps:
        steps[step](Path(sys.argv[1]))
