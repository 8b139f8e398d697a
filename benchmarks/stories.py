"""`polywire stories` under its defaults: quality on the test sets, and speed against the peer.

python benchmarks/stories.py quality
python benchmarks/stories.py speed
"""

import hashlib
import random
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from harness import DATA, cold_vectors

import polywire
from polywire.batch.stories import link_table
from polywire.evaluation.clusters import bcubed
from polywire.evaluation.stories import same_story, score_judgements
from polywire.inference.encoder import DEFAULT_MODEL
from polywire.sources.table import read_frame, read_table
from polywire.stories.encoding import STORY_TOKENS, story_encoder

PEER_SAMPLE = 64


def is_held_out(pair):
    """Half of SemEval-2022, by a hash of the pair's id. The other half chose the constants."""
    name = pair.get("semeval_pair") or f"{pair['a']}_{pair['b']}"
    return hashlib.sha256(name.encode()).digest()[0] % 2 == 1


def semeval_pairs(name, *, held_out):
    pairs = read_frame(DATA / f"pairs/{name}/pairs.jsonl").to_dicts()
    half = pl.DataFrame([pair for pair in pairs if is_held_out(pair) == held_out])
    return DATA / f"pairs/{name}/articles.jsonl", half


def quality():
    fast, exact = story_encoder(), story_encoder(fast=False)
    runs = [(name, "fast", fast) for name in ("allsides-test", "ecbplus", "ntrex-mixed")]
    for name, mode, encoder in [*runs, ("ntrex-mixed", "exact", exact)]:
        table = read_table(DATA / f"stories/{name}.jsonl")
        scores = bcubed(link_table(table, encoder).story, table.frame["story"].to_list())
        figures = f"{scores.f1:.3f} (precision {scores.precision:.3f}, recall {scores.recall:.3f})"
        print(f"{name}, {mode}: B-cubed F1 {figures}", flush=True)
    for name in ("semeval22", "semeval22-mixed"):
        scored = polywire.score_pairs(*semeval_pairs(name, held_out=True))
        print(name, "held out:", score_judgements(scored).to_dicts()[0], flush=True)


def speed():
    from sentence_transformers import SentenceTransformer
    from sklearn.cluster import AgglomerativeClustering

    peer = SentenceTransformer(DEFAULT_MODEL, device="cpu")
    peer.max_seq_length = STORY_TOKENS
    linkage = AgglomerativeClustering(
        None, metric="cosine", linkage="average", distance_threshold=0.35
    )
    for name in ("telegram-stream", "allsides-train"):
        path = DATA / f"stories/{name}.jsonl"
        texts = [article.content for article in read_table(path).articles]
        # The peer's start-up is not counted, and its encoding is timed on samples.
        vectors = np.random.default_rng(0).normal(size=(len(texts), 768))
        linking = seconds(linkage.fit, vectors)
        ours, theirs = [], []
        with tempfile.TemporaryDirectory() as folder:
            output = Path(folder) / "stories.jsonl"
            command = [sys.executable, "-m", "polywire", "-q", "stories", path, "-o", output]
            for turn in range(3):
                sample = random.Random(turn).sample(texts, PEER_SAMPLE)
                theirs.append(seconds(peer.encode, sample) * len(texts) / PEER_SAMPLE + linking)
                with cold_vectors() as environment:
                    ours.append(seconds(partial(subprocess.check_call, env=environment), command))
            mine, other = np.median(ours), np.median(theirs)
            print(f"{name}: {mine:.1f} s against {other:.0f} s, {other / mine:.0f}x", flush=True)
            if name == "telegram-stream":
                pairs = read_frame(DATA / "pairs/telegram-stream.jsonl", ("a", "b"))
                print(score_judgements(same_story(read_table(output), pairs), "kind"), flush=True)


def seconds(job, argument):
    start = time.perf_counter()
    job(argument)
    return time.perf_counter() - start


if __name__ == "__main__":
    {"quality": quality, "speed": speed}[sys.argv[1]]()
