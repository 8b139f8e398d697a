"""`kill -9` at 30 random moments of an import, each on a new database and followed by a rerun.

    python benchmarks/newsroom_kill.py

The input is the start of telegram-stream, with its texts cut short.
The models are tiny random ones, so that the moments fall on every stage.
"""

import json
import multiprocessing
import random
import sqlite3
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

from harness import DATA

from polywire import Newsroom
from polywire.store import tasks

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.tiny_classifiers import write_classifier
from tests.tiny_models import write_bert

KILLS = 30
ARTICLES = 1200
LIBRARIES = ["polywire.newsroom.adding", "polywire.newsroom.linking", "polywire.sentiment.model"]


def import_file(database, source, models, started):
    started.set()
    with Newsroom(database, **models) as room:
        room.add(source)


def start(*arguments):
    """Returns once the process has loaded its libraries, since a kill before that shows nothing."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["__main__", *LIBRARIES])
    started = context.Event()
    process = context.Process(target=import_file, args=(*arguments, started))
    process.start()
    started.wait()
    return process


def stage(room):
    if room.count_items() < ARTICLES:
        return "storing"
    with room.database.reading() as db:
        encoding = tasks.count(db, "vector")
    return "encoding" if encoding else "linking" if room.count_waiting() else "scoring tone"


def is_sound(database):
    with closing(sqlite3.connect(database)) as db:
        db.execute("INSERT INTO words (words) VALUES ('integrity-check')")
        checks = [db.execute(f"PRAGMA {c}_check").fetchall() for c in ("integrity", "foreign_key")]
        counts = [
            db.execute(f"SELECT count(*) FROM {t}").fetchone()[0] for t in ("words", "vectors")
        ]
    return checks == [[("ok",)], []] and counts == [ARTICLES, ARTICLES]


def main():
    moments = random.Random(0)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        source = folder / "news.jsonl"
        models = {"encoder": write_bert(folder / "e"), "classifier": write_classifier(folder / "c")}
        lines = (DATA / "stories" / "telegram-stream.jsonl").read_bytes().split(b"\n")
        rows = (row | {"text": row["text"][:300]} for row in map(json.loads, lines[:ARTICLES]))
        source.write_text("\n".join(map(json.dumps, rows)))
        with Newsroom(folder / "whole.db", **models) as room:
            room.add(source)
            expected = room.get_table()
        process = start(folder / "timed.db", source, models)
        began = time.perf_counter()
        process.join()
        seconds = time.perf_counter() - began

        stages, good = Counter(), 0
        while stages.total() < KILLS:
            database = Path(tempfile.mkdtemp(dir=folder)) / "news.db"
            process = start(database, source, models)
            process.join(moments.uniform(0, seconds))
            process.kill()
            process.join()
            if process.exitcode == 0:
                continue
            with Newsroom(database, **models) as room:
                stages[stage(room)] += 1
                room.add(source)
                good += room.get_table().equals(expected) and is_sound(database)
    print(f"{good} of {KILLS} reruns equal an unbroken import, and pass the integrity checks")
    print("killed while:", dict(stages))
    return good != KILLS


if __name__ == "__main__":
    sys.exit(main())
