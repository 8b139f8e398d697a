"""Trained story models against their untrained base, on pairs kept out of training.

    python benchmarks/story_models.py train FOLDER
"""

import logging
import sys
import time
from functools import cache
from pathlib import Path

import polars as pl
from harness import DATA
from stories import is_held_out

from polywire.sources.table import read_frame
from polywire.stories.encoding import story_encoder
from polywire.training.settings import Settings
from polywire.training.stories.labels import read_labels

BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SLUGS, SEMEVAL = DATA / "pairs/dialogue2021-slugs", DATA / "pairs/semeval22"
SETTINGS = Settings(learning_rate=8e-5, epochs=1, warmup=0.1)


def semeval_half(held_out):
    pairs = read_frame(SEMEVAL / "pairs.jsonl")
    return pairs.filter([is_held_out(pair) == held_out for pair in pairs.to_dicts()])


@cache
def training_parts():
    """One model learns from both sets."""
    frames = [read_frame(SLUGS / "train.jsonl"), semeval_half(held_out=False)]
    pairs = pl.concat([frame.select("a", "b", "label") for frame in frames])
    return read_labels([SLUGS / "articles.jsonl", SEMEVAL / "articles.jsonl"], pairs).split()


def train(folder):
    from polywire.training.stories.bi_encoder import train_bi_encoder
    from polywire.training.stories.cross_encoder import train_cross_encoder

    logging.basicConfig()
    logging.getLogger("polywire").setLevel(logging.INFO)
    encoder, verifier = folder / "encoder", folder / "verifier"
    if not (encoder / "README.md").exists():
        start = time.process_time()
        train_bi_encoder(*training_parts(), story_encoder(BASE), encoder, SETTINGS)
        print(f"bi-encoder: {time.process_time() - start:.0f} s of CPU", flush=True)
    start = time.process_time()
    train_cross_encoder(*training_parts(), str(encoder), verifier, SETTINGS)
    print(f"cross-encoder: {time.process_time() - start:.0f} s of CPU", flush=True)


if __name__ == "__main__":
    {"train": train}[sys.argv[1]](Path(sys.argv[2]))
