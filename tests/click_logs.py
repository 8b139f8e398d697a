"""Small invented click logs, in which each reader clicks on one subject."""

from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import numpy as np
import polars as pl

START = datetime(2026, 3, 9, tzinfo=UTC)
SUBJECTS = {
    "disaster": "earthquake rescuers collapsed magnitude injuring emergency",
    "sport": "cup penalties goalkeeper division final win",
    "politics": "government vote confidence parliament minister election",
    "trade": "strike port ships workers containers exports",
}


def invented_articles(count=80):
    """Article n is about subject n % 4, and is published n hours after the start."""
    random, names = np.random.default_rng(0), list(SUBJECTS)
    return [
        {
            "id": f"N{n}",
            "category": names[n % 4],
            "title": " ".join(random.choice(SUBJECTS[names[n % 4]].split(), 4, replace=False)),
            "published": START + timedelta(hours=n),
        }
        for n in range(count)
    ]


def write_mind(folder, impressions=120):
    """Labels are right nine times in ten, and every tenth reader has no history."""
    random, paths = np.random.default_rng(1), (folder / "news.tsv", folder / "behaviors.tsv")
    with paths[0].open("w") as file:
        for n, article in enumerate(invented_articles()):
            entities = f'[{{"Label": "X", "WikidataId": "Q{n % 4 + 1}"}}]'
            cells = article["id"], article["category"], "", article["title"], "the " * (n % 2)
            print(*cells, "", entities, "[]", sep="\t", file=file)
    with paths[1].open("w") as file:
        for n in range(impressions):
            subject, time = n % 4, START + timedelta(minutes=17 * n)
            history = 4 * random.choice(10, n % 10, replace=False) + subject
            shown = 40 + 4 * random.integers(10, size=4) + random.permutation(4)
            wanted = subject if random.random() < 0.9 else random.integers(4)
            candidates = " ".join(f"N{row}-{int(row % 4 == wanted)}" for row in shown)
            read = " ".join(f"N{row}" for row in history)
            written = f"{time.month}/{time.day}/{time:%Y %I:%M:%S %p}"
            print(n + 1, f"U{n % 60}", written, read, candidates, sep="\t", file=file)
    return SimpleNamespace(news=paths[0], behaviors=paths[1])


def write_site(folder):
    random = np.random.default_rng(2)
    clicks = [
        (
            f"u{user}",
            f"N{row}",
            START + timedelta(hours=int(row), minutes=int(random.integers(1, 600))),
        )
        for user in range(40)
        for row in 4 * random.choice(20, 8, replace=False) + user % 4
    ]
    paths = SimpleNamespace(articles=folder / "articles.csv", clicks=folder / "clicks.csv")
    pl.DataFrame(invented_articles()).write_csv(paths.articles)
    pl.DataFrame(clicks, ["user", "item", "timestamp"], orient="row").write_csv(paths.clicks)
    return paths
