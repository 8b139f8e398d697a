"""What tone adds to embedding; or a classifier on the engine against transformers' pipeline.

python benchmarks/sentiment_speed.py [CLASSIFIER [agreement]]
"""

import random
import sys
from functools import partial

from harness import DATA, interleaved

from polywire import Encoder, ToneModel
from polywire.sources.labelled import read_labelled
from polywire.text.posts import with_placeholders

TIMED = 96
COMPARED = 600
BATCH_SIZES = (1, 4, 8, 32)


def sample_posts(count):
    data = read_labelled([DATA / "sentiment/umsab"])
    return random.Random(0).sample([data.texts[row] for row in data.rows("test")], count)


def beside_embedding():
    encoder = Encoder()
    model = ToneModel(encoder=encoder)
    published = sample_posts(TIMED)
    placed = [with_placeholders(post) for post in published]
    model.embed_and_score(placed)
    for name, posts in {"with placeholders": placed, "as published": published}.items():
        jobs = {"alone": encoder.encode, "both": model.embed_and_score}
        seconds = interleaved({job: partial(run, posts) for job, run in jobs.items()}, repeats=5)
        changed = sum(post != with_placeholders(post) for post in posts) / len(posts)
        print(
            f"Posts {name} ({changed:.0%} have a handle or link to replace): "
            f"{len(posts) / seconds['alone']:.0f} a second embedded, "
            f"{seconds['both'] / seconds['alone']:.2f} times as long with tone"
        )


def against_pipeline(folder):
    from transformers import pipeline

    ours, theirs = ToneModel(folder), pipeline("text-classification", folder, device="cpu")
    posts = [with_placeholders(post) for post in sample_posts(TIMED)]
    ours.score(posts)
    theirs(posts[:4])
    tried = interleaved({n: partial(theirs, posts[:32], batch_size=n) for n in BATCH_SIZES}, 1)
    best = min(tried, key=tried.get)
    jobs = {"engine": partial(ours.score, posts), "peer": partial(theirs, posts, batch_size=best)}
    seconds = interleaved(jobs)
    print("Seconds for 32 posts by batch size:", {n: round(taken, 2) for n, taken in tried.items()})
    print({name: f"{len(posts) / taken:.1f} posts/s" for name, taken in seconds.items()})
    print(f"{seconds['peer'] / seconds['engine']:.2f} times as fast")


def agreement(folder):
    from transformers import pipeline

    posts = sorted(map(with_placeholders, sample_posts(COMPARED)), key=len)
    theirs = pipeline("text-classification", folder, device="cpu")(posts, batch_size=8)
    for precision in ("auto", "int8"):
        ours = ToneModel(folder, precision=precision).score(posts)
        equal = sum(tone.label == other["label"] for tone, other in zip(ours, theirs, strict=True))
        print(f"{precision}: {equal} of {len(posts)} labels equal")


if __name__ == "__main__":
    if sys.argv[2:] == ["agreement"]:
        agreement(sys.argv[1])
    elif len(sys.argv) > 1:
        against_pipeline(sys.argv[1])
    else:
        beside_embedding()
