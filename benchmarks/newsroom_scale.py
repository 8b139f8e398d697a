"""Adding and searching in an archive of 200,000 articles, against one of 10,000.

    python benchmarks/newsroom_scale.py FOLDER [build] [add] [search]

Both archives grow by 2,000 articles a day and end with telegram-stream, spread out to that rate,
with its real vectors. What comes before it is synthetic, text and vectors alike. `build` writes
about 1.5 GB into FOLDER, which later runs reuse.
"""

import subprocess
import sys
import time
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
from harness import DATA, interleaved
from newsroom_harness import DAILY_RATE, Prepared, fill

from polywire.newsroom import nearest, search
from polywire.sources.table import read_table
from polywire.store import vectors

SIZES = (10_000, 200_000)
ADDED, REPEATS = 100, 5
START = datetime(2020, 5, 1, tzinfo=UTC)


def stream():
    articles = read_table(DATA / "stories" / "telegram-stream.jsonl").articles
    articles.sort(key=lambda article: article.published)
    return [
        replace(article, published=START + timedelta(days=n / DAILY_RATE))
        for n, article in enumerate(articles)
    ]


def build(rooms, articles, prepared):
    recent = articles[: -ADDED * REPEATS]
    for size, room in rooms.items():
        if not room.count_items():
            fill(room, articles, prepared.rows, size - len(recent), START)
            room.add(recent)


def add(rooms, articles, _prepared):
    """Vectors are made ahead: the encoder's fixed cost would hide a difference."""
    held_back = articles[-ADDED * REPEATS :]

    def adder(room):
        parts = (held_back[start : start + ADDED] for start in range(0, len(held_back), ADDED))
        return lambda: room.add(next(parts))

    seconds = interleaved({size: adder(room) for size, room in rooms.items()}, REPEATS)
    for size, room in rooms.items():
        print(f"adding {ADDED} to {size:,}: {seconds[size]:.2f} s")
        for article in held_back:
            room.remove_item(article.id)
    print(f"ratio: {seconds[SIZES[1]] / seconds[SIZES[0]]:.2f}")


def queries_from(articles):
    """Runs of 1 to 8 words from real headlines, common words and all."""
    random = np.random.default_rng(0)
    for row in random.permutation(len(articles))[:300]:
        words = articles[row].title.split()
        length = min(random.integers(1, 9), len(words))
        start = random.integers(len(words) - length + 1)
        yield " ".join(words[start : start + length])


def report(name, job, inputs):
    job(inputs[0])
    times = []
    for each in inputs:
        began = time.perf_counter()
        job(each)
        times.append(1000 * (time.perf_counter() - began))
    print(f"{name}: median {np.median(times):.0f} ms, p95 {np.percentile(times, 95):.0f} ms")


def find(rooms, articles, prepared):
    room, queries = rooms[SIZES[1]], list(queries_from(articles))
    del room.encoding.encoder  # From here on, the real encoder.
    # Warm means that the file is in the system's cache, whatever has run since it was built.
    with room.database.path.open("rb") as file:
        while file.read(2**24):
            pass
    report("search", room.search, queries)
    report("search in one language", lambda query: room.search(query, lang="ru"), queries[:100])
    report("search in one week", lambda query: room.search(query, since=START), queries[:100])
    busiest = Counter(article.source for article in articles).most_common(1)[0][0]
    report("search in one source", lambda query: room.search(query, source=busiest), queries[:100])
    report("top", lambda _: room.get_top_stories(), range(30))
    command = [sys.executable, "-m", "polywire", "search", "--db", room.database.path]
    for options in ([], ["--no-meaning"]):
        report(
            " ".join(["polywire search", *options]),
            lambda query, options=options: subprocess.run(
                [*command, *options, "--", query], check=True, capture_output=True
            ),
            queries[:5],
        )
    with room.database.reading() as db:
        everything = vectors.get(db, range(1, 2 * SIZES[1]))
        kept, sketches = [], nearest.Sketches()
        for query in prepared.encoder.encode(queries[:100]):
            exact = everything.keys[np.argpartition(everything.rows @ query, -10)[-10:]]
            kept.append(np.isin(exact, sketches.shortlist(db, query, None, search.SHORTLIST)))
    print(f"of the 10 nearest vectors, the sketches keep {np.mean(kept):.3f}")


def main(folder, *steps):
    articles = stream()
    prepared = Prepared(articles)
    rooms = {size: prepared.open(Path(folder) / f"{size}.db") for size in SIZES}
    for room in rooms.values():
        with room.database.reading() as db:
            if vectors.fingerprint(db) not in (None, prepared.fingerprint):
                sys.exit(f"another encoder built {folder}: name a new folder")
    for step in steps or ("build", "add", "search"):
        {"build": build, "add": add, "search": find}[step](rooms, articles, prepared)


if __name__ == "__main__":
    main(*sys.argv[1:])
