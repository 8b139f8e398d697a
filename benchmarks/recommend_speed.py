"""Ranking and scoring 70,000 impressions, and one reader's top 20 of 50,000 recent articles.

    python benchmarks/recommend_speed.py FOLDER [build] [impressions] [reader]

`build` writes both inputs into FOLDER from the MIND sample, with its real titles and vectors.
"""

import subprocess
import sys
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from harness import interleaved
from recommend import DEV, TRAIN

from polywire import Newsroom
from polywire.batch.catalogues import make_catalogue, news_of, open_encoder
from polywire.inference.pooling import unit
from polywire.sources.clicks.reading import read_log, read_news
from polywire.store import stories, tasks, vectors

IMPRESSIONS, ARTICLES, READERS, SOURCES = 70_000, 50_000, 300, 500
LOOPED = 2000


def build(folder):
    folder.mkdir(parents=True, exist_ok=True)
    news, behaviors = (
        [line for path in paths for line in path.read_text(encoding="utf-8").splitlines()]
        for paths in zip(TRAIN, DEV, strict=True)
    )
    (folder / "news.tsv").write_text("\n".join(dict.fromkeys(news)), encoding="utf-8")
    # Each round of the sample's impressions has readers of its own.
    rows = enumerate(islice(cycle(line.split("\t", 2) for line in behaviors), IMPRESSIONS))
    lines = (f"{n}\t{user}-{n // len(behaviors)}\t{rest}" for n, (_, user, rest) in rows)
    (folder / "behaviors.tsv").write_text("\n".join(lines))
    with Newsroom(folder / "news.db") as room:
        if not room.count_items():
            stock(room, *sample(folder))


def sample(folder):
    log = read_log(folder / "behaviors.tsv")
    return log, make_catalogue(news_of(log, read_news(folder / "news.tsv")), open_encoder())


def stock(room, log, catalogue):
    """Two days of news, in which each article is a story: the most that a ranker can face."""
    random, end = np.random.default_rng(0), datetime.now(UTC)
    rows = np.arange(ARTICLES) % len(catalogue)
    articles = [
        replace(
            catalogue.news.articles[row],
            id=str(n),
            text=f"Report {n}.",
            source=f"site{random.zipf(1.3) % SOURCES}.example",
            published=end - timedelta(days=2 * random.random()),
        )
        for n, row in enumerate(rows)
    ]
    # The sample's articles come round twice, and the second time their vectors are disturbed.
    raw = catalogue.raw[rows]
    raw[len(catalogue) :] += random.normal(0, 0.02, raw[len(catalogue) :].shape)
    room.encoding.adopt()
    room.add(articles, link=False)
    keys = {int(item.article.id): item.key for item in room.get_items()}
    with room.database.writing() as db:
        vectors.save(db, [keys[n] for n in range(ARTICLES)], unit(raw))
        stories.place(
            db, [stories.Placement(k, stories.create(db), None, 1) for k in keys.values()]
        )
        tasks.finish(db, "story", list(keys.values()))
    for reader in range(READERS):
        room.set_reader(str(reader), languages="en", muted_words=["Trump", "recipe*"])
        for row in log.labelled.impressions.histories[reader][-50:]:
            room.add_click(keys[row], reader=str(reader))
        room.set_thumb(keys[reader], "down", reader=str(reader))


def impressions(folder):
    """Whole commands, from start to exit, against the usual loop: NumPy and scikit-learn."""
    from sklearn.metrics import roc_auc_score

    log, catalogue = sample(folder)
    shown = log.labelled.impressions
    labels = np.split(log.labelled.clicked, shown.candidates.offsets[1:-1])

    def loop():
        for row in range(LOOPED):
            reader = catalogue.raw[shown.histories[row][-50:]].sum(axis=0)
            roc_auc_score(labels[row], catalogue.raw[shown.candidates[row]] @ reader)

    def command(name, *options):
        files = folder / "news.tsv", folder / "behaviors.tsv"
        line = [sys.executable, "-m", "polywire", *name.split(), *files, *options]
        return lambda: subprocess.run(line, check=True, capture_output=True)

    jobs = {
        "eval recommend, default": command("eval recommend", "--ranker", "default"),
        "eval recommend, late fusion": command("eval recommend", "--ranker", "late-fusion"),
        "rank, default": command("rank", "-o", folder / "prediction.txt"),
        f"a loop of late fusion and AUC, over {LOOPED:,} only": loop,
    }
    print(f"{len(shown):,} impressions, {len(log.activity):,} candidates, {len(catalogue):,} news")
    for name, seconds in interleaved(jobs, repeats=1).items():
        print(f"{name}: {seconds:.1f} s")


def reader(folder):
    with Newsroom(folder / "news.db") as room:
        times = []
        for name in [0, *range(READERS)]:
            began = time.perf_counter()
            found = room.recommend(str(name))
            times.append(1000 * (time.perf_counter() - began))
            assert len(found) == 20
        with room.database.reading() as db:
            count = len(room.recommending.stock(db).pool)
    median, p95 = np.percentile(times[1:], [50, 95])
    print(f"top 20 of {count:,} stories: median {median:.1f} ms, p95 {p95:.1f} ms")
    print(f"the first call, which loads them: {times[0] / 1000:.1f} s")


def main(folder, *steps):
    jobs = {job.__name__: job for job in (build, impressions, reader)}
    for step in steps or jobs:
        jobs[step](Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
