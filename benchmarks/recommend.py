"""How well each ranker orders MIND's dev impressions, in English and Chinese, and a plain log.

    python benchmarks/recommend.py FOLDER [untrained] [transfer] [trained] [site]

The rankers' settings were chosen on the train parts alone. `trained` writes its models into
FOLDER, and later runs reuse them.
"""

import sys
from pathlib import Path

import polars as pl
from harness import DATA

from polywire.cli.display import print_scores
from polywire.evaluation.recommenders import evaluate_rankers

MIND, CHINESE, EBNERD = (DATA / "clicks" / name for name in ("mind", "xmind-cmn", "ebnerd"))
TRAIN, DEV = (
    (MIND / part / "news.tsv", MIND / part / "behaviors.tsv") for part in ("train", "dev")
)


def in_each_language(rankers, **options):
    """English and Chinese titles, on the same impressions: those that have a translation."""
    options |= {"rankers": rankers, "titles_only": True}
    files = DEV[0], CHINESE / "news.tsv"
    return pl.concat(evaluate_rankers(news, CHINESE / "behaviors.tsv", **options) for news in files)


def show(title, scores):
    print(f"\n{title}, {scores['impressions'][0]:,} impressions")
    print_scores(scores, as_json=False)


def untrained(_folder):
    show("titles only", evaluate_rankers(*DEV, rankers=["late-fusion", "text"], titles_only=True))
    rankers = ["most-popular", "default"]
    show("with earlier clicks", evaluate_rankers(*DEV, rankers=rankers, earlier=TRAIN[1]))


def transfer(_folder):
    scores = evaluate_rankers(
        DEV[0],
        CHINESE / "behaviors.tsv",
        rankers=["late-fusion", "text"],
        translations={"zh": CHINESE / "news.tsv"},
        titles_only=True,
    )
    show("titles only", scores)


def trained(folder):
    from polywire.training.recommenders.recipe import MODELS, RecommenderOptions, train_recommenders

    models = []
    for name in MODELS:
        # CAUM reads the history anew for each candidate, and is much the slowest to train.
        options = RecommenderOptions(epochs=1, share=0.2 if name == "caum" else 1.0)
        models += train_recommenders(*TRAIN, folder / "models" / name, [name], options)
    scores = in_each_language(["late-fusion", *models], earlier=TRAIN[1])
    names = pl.col("ranker").map_elements(lambda name: Path(name).name, pl.String)
    show("trained on English, titles only", scores.with_columns(names))


def site(_folder):
    """EB-NeRD's clicks as a plain log. The sample has no articles: this is behaviour alone."""
    shown = pl.read_parquet(EBNERD / "validation" / "behaviors.parquet")
    clicks = shown.select(
        user="user_id", item="article_ids_clicked", timestamp="impression_time"
    ).explode("item")
    articles = clicks.select(id=pl.col("item").unique(), title=pl.lit("Nyhed"), lang=pl.lit("da"))
    show("a plain log", evaluate_rankers(articles, clicks, rankers=["default"]))


def main(folder, *steps):
    jobs = {job.__name__: job for job in (untrained, transfer, trained, site)}
    for step in steps or jobs:
        jobs[step](Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
