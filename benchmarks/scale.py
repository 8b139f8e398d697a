"""File commands on large synthetic archives: time and peak memory of the whole process.

python benchmarks/scale.py FOLDER million undated tenfold
"""

import os
import subprocess
import sys
import time
from pathlib import Path

import polars as pl
from harness import cold_vectors
from synthetic import write_archive

from polywire.evaluation.clusters import bcubed

A_DAY = 10_000
# Each command with its smaller input. Those that run a transformer on every row get fewer.
TENFOLD = [
    ("read", 10_000),
    ("clean", 10_000),
    ("summarize", 4_000),
    ("summarize --by story", 4_000),
    ("stories", 10_000),
    ("embed", 60),
    ("sentiment", 60),
]


def archive(folder, count, a_day=None, long=False):
    path = folder / f"{count}-{a_day}-{long}.jsonl"
    if not path.exists():
        write_archive(path, count, a_day, long)
    return path


def measure(command, path, output):
    arguments = [sys.executable, "-m", "polywire", "-q", *command.split(), path, "-o", output]
    with cold_vectors() as environment:
        start = time.perf_counter()
        process = subprocess.Popen(arguments, env=environment, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return time.perf_counter() - start, usage.ru_maxrss / 2**20


def stories(folder, label, path):
    seconds, memory = measure("stories", path, folder / "out.parquet")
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
        output = folder / ("out.npy" if command == "embed" else "out.parquet")
        runs = [measure(command, archive(folder, n, A_DAY), output) for n in (count, 10 * count)]
        shown = " and ".join(f"{seconds:.1f} s, {memory:.2f} GB" for seconds, memory in runs)
        print(f"{command}, {count:,} rows and 10x: {shown}: {runs[1][0] / runs[0][0]:.1f}x")


if __name__ == "__main__":
    for part in sys.argv[2:]:
        {"million": million, "undated": undated, "tenfold": tenfold}[part](Path(sys.argv[1]))
