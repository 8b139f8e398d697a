"""File commands on large synthetic archives: time and peak memory of the whole process.

python benchmarks/scale.py FOLDER million undated tenfold
"""

import subprocess
import sys
import time
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

import polars as pl
import psutil
from harness import DATA, cold_vectors
from synthetic import write_archive

from polywire.evaluation.clusters import bcubed

A_DAY = 10_000
# Each command with its smaller input. Those that run a transformer on every row get fewer.
TENFOLD = [
    ("read IN", 10_000),
    ("clean IN", 10_000),
    ("summarize IN", 4_000),
    ("summarize IN --by story", 4_000),
    ("stories IN", 10_000),
    ("pairs IN PAIRS", 100),
    ("embed IN", 60),
    ("similar IN election", 60),
    ("sentiment IN", 60),
    ("report IN", 60),
    ("generate headline IN --model google/flan-t5-small", 30),
    ("rank NEWS BEHAVIORS", 10_000),
]
SUFFIXES = {"embed": ".npy", "report": ".html", "rank": ".txt"}
MIND = DATA / "clicks/mind/dev"
# Rankers encode each article once however long the log is, so their catalogue is kept small.
RANKED_IMPRESSIONS = 20


def archive(folder, count, a_day=None, long=False):
    path = folder / f"{count}-{a_day}-{long}.jsonl"
    if not path.exists():
        write_archive(path, count, a_day, long)
    return path


def pair_list(folder, count):
    path = folder / f"pairs-{count}.csv"
    path.write_text("a,b\n" + "".join(f"s{n},s{n + 1}\n" for n in range(count - 1)))
    return path


def impressions(folder, count):
    """A few real impressions over and over, each time for another user."""
    lines = (MIND / "behaviors.tsv").read_text().splitlines()[:RANKED_IMPRESSIONS]
    rows = enumerate(islice(cycle(line.split("\t", 2)[2] for line in lines), count))
    path = folder / f"behaviors-{count}.tsv"
    path.write_text("".join(f"{number}\tU{number}\t{rest}\n" for number, rest in rows))
    return path


def filled(command, folder, count):
    inputs = {
        "IN": lambda: archive(folder, count, A_DAY),
        "PAIRS": lambda: pair_list(folder, count),
        "NEWS": lambda: MIND / "news.tsv",
        "BEHAVIORS": lambda: impressions(folder, count),
    }
    return [inputs[word]() if word in inputs else word for word in command.split()]


def measure(words, output):
    """Seconds, and the most gigabytes that the command and its workers held together."""
    arguments = [sys.executable, "-m", "polywire", "-q", *words, "-o", output]
    with cold_vectors() as environment:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(arguments, env=environment, stdout=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.05)
    assert process.returncode == 0, words
    return time.perf_counter() - start, peak / 2**30


def stories(folder, label, path):
    seconds, memory = measure(["stories", path], folder / "out.parquet")
    found = pl.read_parquet(folder / "out.parquet", columns=["story", "event"])
    f1 = bcubed(found["story"].to_numpy(), found["event"].to_list()).f1
    print(f"{label}: {seconds:.0f} s, {memory:.2f} GB, B-cubed F1 {f1:.3f}", flush=True)


def million(folder):
    stories(folder, "1,000,000 dated articles", archive(folder, 1_000_000, A_DAY))


def undated(folder):
    stories(folder, "100,000 undated articles", archive(folder, 100_000))
    stories(folder, "100,000 undated long articles", archive(folder, 100_000, long=True))


def tenfold(folder):
    for command, count in TENFOLD:
        output = folder / f"out{SUFFIXES.get(command.split()[0], '.parquet')}"
        runs = [measure(filled(command, folder, n), output) for n in (count, 10 * count)]
        shown = " and ".join(f"{seconds:.1f} s, {memory:.2f} GB" for seconds, memory in runs)
        print(f"{command}, {count:,} rows and 10x: {shown}: {runs[1][0] / runs[0][0]:.1f}x")


if __name__ == "__main__":
    for part in sys.argv[2:]:
        {"million": million, "undated": undated, "tenfold": tenfold}[part](Path(sys.argv[1]))
