"""Trained story models against their untrained base, on pairs kept out of training.

python benchmarks/story_models.py train FOLDER
python benchmarks/story_models.py encoders FOLDER
python benchmarks/story_models.py verify FOLDER
python benchmarks/story_models.py refit FOLDER
"""

import logging
import sys
import tempfile
import time
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from harness import DATA
from sklearn.linear_model import LogisticRegression
from stories import is_held_out

from polywire.batch.vector_cache import CachingEncoder
from polywire.evaluation.clusters import bcubed
from polywire.evaluation.stories import Curve, pair_scores
from polywire.sources.table import read_frame
from polywire.stories.encoding import story_encoder
from polywire.stories.linking import link_stories
from polywire.stories.pairing import score_pairs
from polywire.stories.saved_score import open_encoder
from polywire.stories.verifier import Verifier
from polywire.stories.verifying import verified_pairs
from polywire.training.settings import Settings
from polywire.training.stories.labels import read_labels
from polywire.training.stories.recalibrating import refit_alone

BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SLUGS, SEMEVAL = DATA / "pairs/dialogue2021-slugs", DATA / "pairs/semeval22"
SETTINGS = Settings(learning_rate=8e-5, epochs=1, batch_size=16, warmup=0.1)
VERIFIER_STEPS = 240
FEW_LABELS = 300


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
    train_cross_encoder(
        *training_parts(), str(encoder), verifier, replace(SETTINGS, max_steps=VERIFIER_STEPS)
    )
    print(f"cross-encoder: {time.process_time() - start:.0f} s of CPU", flush=True)


class RememberingVerifier(Verifier):
    """Reads a pair once, however many of the runs below ask about it."""

    def __init__(self, model):
        super().__init__(model)
        self.verdicts, self.questions = {}, 0

    def log_odds(self, first, second):
        pairs = [frozenset(pair) for pair in zip(first, second, strict=True)]
        new = [row for row, pair in enumerate(pairs) if pair not in self.verdicts]
        found = super().log_odds([first[row] for row in new], [second[row] for row in new])
        self.verdicts.update(zip([pairs[row] for row in new], found, strict=True))
        self.questions += len(pairs)
        return np.array([self.verdicts[pair] for pair in pairs], dtype=np.float32)


def test_sets():
    """Each set's name, its pairs that were held out of training, and its test pairs."""
    held_out = training_parts()[1]
    is_slug = np.array([bool(article.source) for article in held_out.articles])
    private = read_labels(SLUGS / "articles.jsonl", SLUGS / "private.jsonl")
    yield "dialogue2021-slugs", held_out.only(is_slug), private
    half = read_labels(SEMEVAL / "articles.jsonl", semeval_half(held_out=True))
    yield "semeval22", held_out.only(~is_slug), half


def by_cosine(encoder, held_out, test):
    """Log-odds from the cosine alone, with its threshold fitted on the held-out pairs."""

    def cosines(labels):
        vectors = encoder.encode(labels.texts)
        return np.vecdot(vectors[labels.first], vectors[labels.second])[:, None]

    fitted = LogisticRegression(C=1e4).fit(cosines(held_out), held_out.same)
    return fitted.decision_function(cosines(test))


def show(name, test, scores, verifier=None):
    """`scores` are above zero for one story."""
    line = f"  {name}: F1 {100 * pair_scores(scores > 0, test.same).f1:.1f}"
    if scores.dtype != bool:
        curve = Curve.of(scores, test.same)
        line += f", best F1 {100 * curve.f1.max():.1f}, AP {100 * curve.average_precision:.1f}"
    if verifier:
        line += f", {verifier.questions / len(test.articles):.2f} calls an article"
        verifier.questions = 0
    print(line, flush=True)


def show_commands(name, test, encoder, verifier=None):
    scores = score_pairs(test.articles, test.first, test.second, encoder, verifier=verifier)
    show(f"pairs, {name}", test, scores - 0.5, verifier)
    story = link_stories(test.articles, encoder, verifier=verifier).story
    show(f"stories, {name}", test, story[test.first] == story[test.second], verifier)


def refitted(labels, encoder, parent):
    folder = Path(tempfile.mkdtemp(prefix="score-", dir=parent))
    refit_alone(labels, encoder, folder)
    return CachingEncoder(open_encoder(folder))


def encoders(folder):
    base, trained = (CachingEncoder(story_encoder(name)) for name in (BASE, folder / "encoder"))
    for name, held_out, test in test_sets():
        print(f"{name}: {len(test)} pairs of {len(test.articles)} articles, {len(held_out)} held")
        show("base, cosine", test, by_cosine(base, held_out, test))
        show("bi-encoder, cosine", test, by_cosine(trained, held_out, test))
        show_commands("base", test, base)
        show_commands("bi-encoder", test, refitted(held_out, trained, folder))


def verify(folder):
    trained = CachingEncoder(story_encoder(folder / "encoder"))
    verifier = RememberingVerifier(folder / "verifier")
    for name, held_out, test in test_sets():
        print(name)
        show("bi-encoder, cosine", test, own := by_cosine(trained, held_out, test))
        ends = ([test.articles[row] for row in rows] for rows in (test.first, test.second))
        show("cross-encoder", test, verifier.log_odds(*ends), verifier)
        cascade = verified_pairs(own, test.articles, test.first, test.second, verifier, 0)
        show("cascade", test, cascade, verifier)
        encoder = refitted(held_out, trained, folder)
        show_commands("bi-encoder", test, encoder)
        show_commands("verified", test, encoder, verifier)


def refit(folder):
    """The default encoder, with its score refitted to a few hundred labels."""
    encoder = CachingEncoder(story_encoder())
    pairs = read_frame(SLUGS / "train.jsonl").sample(FEW_LABELS, seed=0)
    labels = read_labels(SLUGS / "articles.jsonl", pairs)
    test = read_labels(SLUGS / "articles.jsonl", SLUGS / "private.jsonl")
    print(f"dialogue2021-slugs, {len(labels)} pairs")
    show_commands("default", test, encoder)
    show_commands("refitted", test, refitted(labels, encoder, folder))

    whole = read_labels(DATA / "stories/allsides-train.jsonl")
    labels = whole.only(whole.story < FEW_LABELS // 3)  # A story has three articles.
    test = read_labels(DATA / "stories/allsides-test.jsonl")
    for name, each in (("default", encoder), ("refitted", refitted(labels, encoder, folder))):
        f1 = bcubed(link_stories(test.articles, each).story, test.story).f1
        print(f"allsides-test, {name}: B-cubed F1 {100 * f1:.1f}", flush=True)


if __name__ == "__main__":
    stage, place = sys.argv[1], Path(sys.argv[2])
    place.mkdir(parents=True, exist_ok=True)
    {"train": train, "encoders": encoders, "verify": verify, "refit": refit}[stage](place)
