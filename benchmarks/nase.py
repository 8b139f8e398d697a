"""Adaptation on MAFAND. Usage: python benchmarks/nase.py FOLDER {adapt,variants}…

`adapt` trains MiniLM on four languages into FOLDER, and scores it on MAFAND's test sets and NTREX.
`variants` trains each objective for the same number of steps.
"""

import sys
import time
from dataclasses import replace
from pathlib import Path

import torch
from harness import DATA

from polywire.batch.vector_cache import CachingEncoder
from polywire.evaluation.bitext import score_bitexts
from polywire.inference.encoder import Encoder
from polywire.sources.parallel import Bitext, aligned_sources, read_bitexts
from polywire.training.backbone import Backbone
from polywire.training.nase.adaptation import adapt
from polywire.training.nase.corpus import Corpus
from polywire.training.nase.objective import Student
from polywire.training.nase.plan import Plan
from polywire.training.nase.recipe import train_nase
from polywire.training.nase.validation import Clicks, bitext_scores
from polywire.training.settings import Settings

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LACKING = ("en-lug", "en-pcm", "en-twi", "fr-bam")
COVERED = ("deu", "fra", "spa", "rus", "arb", "zho-CN")
VARIANTS = {
    "DAE": Plan(variant="dae"),
    "MT": Plan(variant="mt"),
    "DAE+MT": Plan(variant="dae+mt"),
    "DAE then MT": Plan(variant="dae-then-mt"),
    "MT with the contrastive term": Plan(variant="mt", contrastive=1.0),
    "contrastive term alone": Plan(variant="contrastive"),
}


def mafand(part: str, pairs: tuple[str, ...] = LACKING, most: int | None = None) -> list[Bitext]:
    found = read_bitexts([DATA / "parallel/mafand" / pair / f"{part}.json" for pair in pairs])
    return [replace(bitext, pairs=bitext.pairs[:most]) for bitext in found]


def training_corpus(pairs: tuple[str, ...] = LACKING) -> Corpus:
    """Some test sentences also occur in the training sets."""
    return Corpus(bitexts=mafand("train", pairs)).without(Corpus(bitexts=mafand("test", pairs)))


def ntrex(most: int) -> list[Bitext]:
    names = ["src.eng", *(f"ref.{code}" for code in COVERED)]
    paths = [DATA / f"parallel/ntrex/newstest2019-{name}.txt" for name in names]
    return [replace(b, pairs=b.pairs[:most]) for b in read_bitexts(aligned_sources(paths))]


def adapt_minilm(folder: Path) -> None:
    model = folder / "minilm-mafand"
    if not (model / "modules.json").exists():
        start = time.process_time()
        settings = Settings(learning_rate=1e-4, epochs=1, max_steps=40)
        validation = mafand("dev", most=100)
        scores = train_nase(
            training_corpus(), model, Plan(base=MINILM), settings, validation=validation
        )
        print(scores, f"{time.process_time() - start:.0f} s of CPU", flush=True)
    for bitexts in (ntrex(500), mafand("test")):
        for name in (MINILM, model):
            print(name, score_bitexts(bitexts, CachingEncoder(Encoder(name)).encode), flush=True)


def compare_variants(_folder: Path) -> None:
    pairs = ("en-lug", "en-twi")
    corpus, tests = training_corpus(pairs), mafand("test", pairs, 200)
    mind = DATA / "clicks/mind/dev"
    clicks = Clicks.read(mind / "news.tsv", mind / "behaviors.tsv", most=100)

    def report(name: str, backbone: Backbone, seconds: float) -> None:
        encode = Student(backbone, None, 0).eval().encode
        with torch.no_grad(), torch.autocast("cpu", torch.bfloat16):
            scores = bitext_scores(tests, encode) | clicks.scores(encode)
        figures = ", ".join(f"{score} {value:.1f}" for score, value in scores.items())
        print(f"{name}: {figures}; {seconds:.0f} s of CPU", flush=True)

    report(f"base, {len(clicks.labelled)} impressions", Backbone(Encoder(MINILM)), 0)
    for name, plan in VARIANTS.items():
        start = time.process_time()
        plan = replace(plan, base=MINILM, new_words=False)
        steps = 30 // len(plan.stages(has_pairs=True, batch_size=8))
        settings = Settings(learning_rate=1e-4, epochs=1, max_steps=steps, batch_size=8)
        backbone = adapt(corpus, Corpus(), plan, settings).backbone
        report(name, backbone, time.process_time() - start)


if __name__ == "__main__":
    for job in sys.argv[2:]:
        {"adapt": adapt_minilm, "variants": compare_variants}[job](Path(sys.argv[1]))
