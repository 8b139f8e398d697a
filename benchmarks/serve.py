"""The server at 100,000 articles: latency when idle and during an import, endurance and memory.

    python benchmarks/serve.py FOLDER [--crowded] [build] [idle] [import] [endure]

The archive ends with telegram-stream, with its real times, vectors and stories. The 92,000
articles before it are synthetic, 2,000 a day; with --crowded they are moved into the last three
days, so that all of them compete for the front page. Every stored tone is random. `build` writes
about 2.5 GB into FOLDER, and each other step works on a copy.
"""

import json
import random
import shutil
import sqlite3
import sys
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
from harness import DATA
from newsroom_harness import Prepared, fill
from serve_harness import serving

from polywire import Newsroom
from polywire.newsroom import updating
from polywire.newsroom.accounts import Accounts
from polywire.records import Tone
from polywire.sources.table import read_table
from polywire.store import tasks, tones

STREAM = DATA / "stories" / "telegram-stream.jsonl"
SIZE, HISTORY = 100_000, 50
UPLOADED, ENCODING_SECONDS, TONE_SECONDS = 16_000, 10, 5
CLIENTS, ENDURANCE_SECONDS = 32, 120


def build(folder, _crowded):
    articles = read_table(STREAM).articles
    prepared = Prepared(articles)
    with prepared.open(folder / "archive.db") as room:
        first = min(article.published for article in articles)
        fill(room, articles, prepared.rows, SIZE - len(articles), first)
        room.add(STREAM, link=False)
        updating.catch_up(room.database, room.encoding, room.verifying)
        for story in room.get_top_stories(3 * HISTORY)[::3]:
            room.add_click(story.lead.id)
        Accounts(room.database).add("owner", "only for a benchmark")
    give_tones_and_crowd(folder)


def give_tones_and_crowd(folder):
    with Newsroom(folder / "archive.db") as room:
        model = room.toning.model()
        with room.database.writing() as db:
            tones.switch_model(db, model.fingerprint, model.labels)
            choices = [Tone(label, dict.fromkeys(model.labels, 1 / 3)) for label in model.labels]
            tones.save(db, {key: random.choice(choices) for key in tasks.oldest(db, "tone", SIZE)})
    shutil.copy(folder / "archive.db", folder / "crowded.db")
    with closing(sqlite3.connect(folder / "crowded.db")) as db:
        newest = db.execute("SELECT max(time) FROM items").fetchone()[0]
        db.executescript(
            f"UPDATE items SET time = {newest} - 250000 + key * 2 WHERE id LIKE 'synthetic-%'"
        )


@contextmanager
def served_copy(folder, crowded, script=""):
    copy = folder / "copy.db"
    for leftover in folder.glob("copy.db*"):
        leftover.unlink()
    shutil.copy(folder / ("crowded.db" if crowded else "archive.db"), copy)
    with Newsroom(copy) as room:
        token = Accounts(room.database).add_token("owner", "api")
    with closing(sqlite3.connect(copy)) as db:
        db.executescript(script)
    with serving(copy, token) as server:
        yield server


def story_ids(client):
    return [story["id"] for story in json.loads(client.read("/api/v1/stories?limit=100"))["data"]]


def browse(server, goes_on, pause=0.0):
    """One reader, who opens the 100 top stories in turn. That changes their recommendations."""
    client, times = server.client(), defaultdict(list)
    stories = story_ids(client)
    client.read("/")
    while goes_on(rounds := len(times["front page"])):
        for name, path in (
            ("front page", "/"),
            ("story page", f"/stories/{stories[rounds % len(stories)]}"),
            ("For you", "/for-you"),
            ("recommendations (API)", "/api/v1/recommendations"),
        ):
            began = time.perf_counter()
            client.read(path)
            times[name].append(1000 * (time.perf_counter() - began))
            time.sleep(pause)
    for name, taken in times.items():
        median, p95 = np.percentile(taken, [50, 95])
        print(f"  {name}: median {median:.0f}, p95 {p95:.0f}, worst {max(taken):.0f} ms", end="")
        print(f" ({len(taken)} requests)")
    print(f"  memory: {server.megabytes('VmRSS')} MB, at most {server.megabytes('VmHWM')} so far")


def lasting(seconds):
    end = time.monotonic() + seconds
    return lambda _rounds: time.monotonic() < end


def idle(folder, crowded):
    print("idle")
    with served_copy(folder, crowded) as server:
        browse(server, lambda rounds: rounds < 100)


def importing(folder, crowded):
    """An import's four stages. Only the first and the third are waited out."""
    # The stream's stories are undone, and after them its tones, so that the server redoes both.
    undo = """UPDATE items SET story = NULL, duplicate_of = NULL WHERE id NOT LIKE 'synthetic-%';
        INSERT INTO tasks SELECT key, 'story', time FROM items WHERE story IS NULL;
        INSERT INTO tasks SELECT key, 'tone', time FROM items WHERE story IS NULL;"""
    with served_copy(folder, crowded, undo) as server, ThreadPoolExecutor(1) as uploader:
        watcher = server.client()
        print("while 8,074 articles are linked")
        browse(server, lambda _: watcher.status()["waiting"], pause=0.03)
        print("while tone is scored")
        browse(server, lasting(TONE_SECONDS), pause=0.03)
        print(f"while {UPLOADED:,} articles are uploaded and stored")
        form = upload_form()
        upload = uploader.submit(server.client().read, "/api/v1/uploads", *form)
        browse(server, lambda _: not upload.done(), pause=0.03)
        assert json.loads(upload.result())["changes"]["added"] == UPLOADED
        print("while they are encoded")
        browse(server, lasting(ENCODING_SECONDS), pause=0.03)


def upload_form():
    """Each row has one article's title and another's text, so that none is known already."""
    rows = [json.loads(line) for line in STREAM.read_text().splitlines()]
    lines = (
        json.dumps(
            {"id": f"new-{n}", "title": f"{row['title']} {n}", "published": row["published"]}
            | {"text": random.choice(rows)["text"], "source": row["source"]},
            ensure_ascii=False,
        )
        for n, row in enumerate(random.choices(rows, k=UPLOADED))
    )
    head = '--cut\r\nContent-Disposition: form-data; name="file"; filename="new.jsonl"\r\n\r\n'
    body = head + "\n".join(lines) + "\r\n--cut--\r\n"
    return body.encode(), "multipart/form-data; boundary=cut"


def endure(folder, crowded):
    print(f"{CLIENTS} clients for {ENDURANCE_SECONDS} s")
    words = [
        word for a in read_table(STREAM).articles for word in a.title.split() if word.isascii()
    ]
    words = [word for word in words if word.isalpha()]

    def visit(server, stories, goes_on):
        client, statuses = server.client(), Counter()
        while goes_on(0):
            story = random.choice(stories)
            thumb = json.dumps({"story": story, "action": random.choice(["up", "down", "clear"])})
            for request in (
                ["/"],
                [f"/stories/{story}"],
                ["/api/v1/feedback", thumb.encode()],
                ["/api/v1/recommendations"],
                ["/blind-spots"],
                [f"/search?q={random.choice(words)}"],
                ["/v1/embeddings", json.dumps({"input": random.choice(words)}).encode()],
            ):
                statuses[client.ask(*request)[0]] += 1
        return statuses

    with served_copy(folder, crowded) as server, ThreadPoolExecutor(CLIENTS) as threads:
        stories = story_ids(server.client())
        goes_on = lasting(ENDURANCE_SECONDS)
        visits = [threads.submit(visit, server, stories, goes_on) for _ in range(CLIENTS)]
        memory = []
        while goes_on(0):
            time.sleep(ENDURANCE_SECONDS / 8)
            memory.append(f"{server.megabytes('RssAnon')} + {server.megabytes('RssFile')}")
        print("  answers by status:", dict(sum((each.result() for each in visits), Counter())))
        print(
            "  MB of its own + of mapped files, at each eighth of the time:", *memory, sep="\n    "
        )
        print(f"  at most {server.megabytes('VmHWM')} MB")


def main(folder, *words):
    random.seed(0)
    steps = {"build": build, "idle": idle, "import": importing, "endure": endure}
    for step in [word for word in words if word != "--crowded"] or steps:
        steps[step](Path(folder), "--crowded" in words)


if __name__ == "__main__":
    main(*sys.argv[1:])
