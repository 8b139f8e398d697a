"""How fast files become articles, beside pandas, and how often the language is right.

python benchmarks/reading.py [speed | dates | languages]
"""

import statistics
import subprocess
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import dateparser
import pandas as pd
import pycld2
from harness import DATA, interleaved

from polywire.sources.dates import DateReader
from polywire.sources.output import write_table
from polywire.sources.table import read_frame, read_table
from polywire.text.language import detect_language, normalize_language

STREAM = DATA / "stories" / "telegram-stream.jsonl"
PANDAS = {
    ".jsonl": lambda path: pd.read_json(path, lines=True),
    ".csv": pd.read_csv,
    ".parquet": pd.read_parquet,
    ".xlsx": pd.read_excel,
}
COLD_START = """
import sys, time, polars
start = time.perf_counter()
from polywire.sources.table import read_table
read_table(sys.argv[1])
print(time.perf_counter() - start)
"""
MONTHS = "Januar Februar März April Mai Juni Juli August September Oktober November Dezember"
DATE_ROWS = 200_000
PEER_DATE_ROWS = 200


def speed():
    command = [sys.executable, "-c", COLD_START, STREAM]
    cold = statistics.median(float(subprocess.check_output(command)) for _ in range(5))
    print(f"telegram-stream in a new process, imports beyond polars included: {cold:.2f} s")
    print("format    to articles  cells only  pandas, cells only")
    with tempfile.TemporaryDirectory() as folder:
        for suffix, peer in PANDAS.items():
            path = Path(folder) / f"stream{suffix}"
            write_table(read_frame(STREAM), path)
            jobs = {"articles": read_table, "cells": read_frame, "pandas": peer}
            seconds = interleaved({n: lambda job=job, at=path: job(at) for n, job in jobs.items()})
            print(f"{suffix:9}", *(f"{value:9.2f} s" for value in seconds.values()))


def dates():
    start = datetime(2024, 1, 1, tzinfo=UTC)
    moments = [start + timedelta(seconds=157 * step) for step in range(DATE_ROWS)]
    spellings = {
        "ISO 8601": datetime.isoformat,
        "RFC 822": lambda m: f"{m:%a, %d %b %Y %H:%M:%S} GMT",
        "day first": lambda m: f"{m:%d/%m/%Y %H:%M:%S}",
        "German": lambda m: f"{m.day}. {MONTHS.split()[m.month - 1]} {m:%Y, %H:%M:%S}",
    }
    print("spelling   dates/s  dateparser")
    for name, spell in spellings.items():
        written = [spell(moment) for moment in moments]
        assert list(map(DateReader("dmy").read, written)) == moments
        seconds = interleaved(
            {
                "own": lambda column=written: list(map(DateReader("dmy").read, column)),
                "peer": lambda column=written: list(map(dateparser.parse, column[:PEER_DATE_ROWS])),
            }
        )
        print(
            f"{name:9} {DATE_ROWS / seconds['own']:9,.0f} {PEER_DATE_ROWS / seconds['peer']:9,.0f}"
        )


def languages():
    """NTREX's languages are known. The stream is Russian or English, told apart by script."""
    ntrex = [
        (line, normalize_language(path.name.split(".")[1]))
        for path in sorted((DATA / "parallel" / "ntrex").glob("*.txt"))
        for line in path.read_text(encoding="utf-8").splitlines()
    ]
    stream = read_frame(STREAM)
    cyrillic, latin = (stream["text"].str.count_matches(each) for each in ("[а-я]", "[a-z]"))
    truth = ["ru" if russian else "en" for russian in cyrillic > latin]
    sets = {
        "NTREX sentences": ntrex,
        "stream headlines": list(zip(stream["title"], truth, strict=True)),
        "stream articles": list(zip(stream["title"] + "\n" + stream["text"], truth, strict=True)),
    }
    print("set               polywire  CLD2 alone")
    for name, texts in sets.items():
        shares = (
            statistics.mean(detect(text) == code for text, code in texts)
            for detect in (detect_language, _cld2_alone)
        )
        print(f"{name:17}", *(f"{share:9.2%}" for share in shares))


def _cld2_alone(text):
    printable = "".join(character if character.isprintable() else " " for character in text)
    return normalize_language(pycld2.detect(printable, isPlainText=True, bestEffort=True)[2][0][1])


if __name__ == "__main__":
    for part in (speed, dates, languages):
        if sys.argv[1:] in ([], [part.__name__]):
            part()
