"""The steps of an adaptation in memory: new words, then each stage of training."""

from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
import torch

from polywire.batch.vector_cache import CachingEncoder
from polywire.evaluation.bitext import Encode
from polywire.inference.encoder import Encoder
from polywire.progress import log
from polywire.training.backbone import Backbone
from polywire.training.loop import train
from polywire.training.nase.corpus import Corpus
from polywire.training.nase.decoder import TiedDecoder
from polywire.training.nase.lexicon import new_words
from polywire.training.nase.objective import Student
from polywire.training.nase.plan import Plan
from polywire.training.nase.sampling import Sampler, denoising
from polywire.training.nase.validation import Clicks, bitext_scores
from polywire.training.recipe import History, Recipe, digest
from polywire.training.settings import Settings
from polywire.training.token_batches import length_batches
from polywire.training.vocabulary import corpus_vocabulary

# Above this bitext accuracy, the encoder's own pieces beat words aligned on a small corpus.
_WELL_SERVED = 95.0
# As multiples of the layers' rate. The decoder's own weights start from nothing, and most
# embeddings are seldom updated.
_RATES = {"decoder.": 20, "backbone.transformer.embeddings.word_embeddings.": 20}
_TOKENISED_AT_ONCE = 10_000


@dataclass(frozen=True)
class Adapted:
    backbone: Backbone
    before: dict[str, float]
    after: dict[str, float]
    new_words: int
    stages: dict[str, tuple[Settings, History]]


def adapt(
    corpus: Corpus,
    held_out: Corpus,
    plan: Plan,
    settings: Settings,
    clicks: Clicks | None = None,
    checkpoint: Callable[[str], Path] | None = None,
) -> Adapted:
    """`clicks` choose the weights, or else the held-out pairs, or else the denoising loss.

    With nothing held out, the last weights are kept. Stages share `max_steps` equally.
    """
    stages = plan.stages(has_pairs=bool(corpus.bitexts))
    torch.manual_seed(settings.seed)
    base = Encoder(plan.base, pooling=plan.pooling, max_tokens=plan.max_tokens)

    def scores(encode: Encode) -> dict[str, float]:
        found = clicks.scores(encode) if clicks else {}
        return found | (bitext_scores(held_out.bitexts, encode) if held_out.bitexts else {})

    before = scores(CachingEncoder(base).encode)
    backbone = Backbone(base, plan.layers)
    low = [set(b.languages) for b in held_out.bitexts if before[f"bitext {b.name}"] < _WELL_SERVED]
    poor = [bitext for bitext in corpus.bitexts if set(bitext.languages) in low]
    added = 0
    if plan.new_words and poor:
        tokenizer, rows = new_words(poor, base.engine)
        backbone.extend_vocabulary(tokenizer, torch.from_numpy(rows))
        added = len(rows)
        log.info("added %s words from %s", f"{added:,}", ", ".join(b.name for b in poor))

    counts = _token_counts(backbone, corpus, held_out)
    settings = replace(
        settings, max_steps=settings.max_steps and -(-settings.max_steps // len(stages))
    )
    identity = {
        **asdict(plan),
        "data": digest(corpus.everything()),
        "validation": digest(chain(held_out.everything(), clicks.titles if clicks else [])),
    }
    histories = {}
    with corpus_vocabulary(backbone.transformer, counts) as vocabulary:
        frequencies = torch.tensor([float(counts[token]) for token in vocabulary.ids.tolist()])
        decoder = TiedDecoder(backbone.transformer.config, base.dimension, frequencies)
        student = Student(
            backbone, None if stages == [("contrastive",)] else decoder, plan.contrastive
        )
        for tasks in stages:
            name, sampler = "+".join(tasks), Sampler(corpus, tasks, plan.batch_size)
            log.info("%s: %s batches an epoch", name, f"{sampler.batches_per_epoch:,}")
            recipe = Recipe(
                model=student,
                batches=sampler.epoch,
                loss=student.loss,
                batches_per_epoch=sampler.batches_per_epoch,
                validate=lambda: scores(student.encode) or _denoising_loss(student, held_out, plan),
                lower_is_better=not before,
                learning_rates={part: n * settings.learning_rate for part, n in _RATES.items()},
                identity=identity,
            )
            histories[name] = train(recipe, settings, checkpoint(name) if checkpoint else None)
    first, last = histories["+".join(stages[0])], histories["+".join(stages[-1])]
    trained = {name: (settings, history) for name, history in histories.items()}
    return Adapted(backbone, before or first.before, last.after, added, trained)


def _token_counts(backbone: Backbone, *corpora: Corpus) -> Counter[int]:
    counts: Counter[int] = Counter()
    texts = (text for corpus in corpora for text in corpus.everything())
    while some := list(islice(texts, _TOKENISED_AT_ONCE)):
        counts.update(chain.from_iterable(backbone.token_ids(some)))
    return counts


def _denoising_loss(student: Student, held_out: Corpus, plan: Plan) -> dict[str, float]:
    texts, random = list(held_out.everything()), np.random.default_rng(0)
    batches = length_batches([len(text) for text in texts], plan.batch_size)
    losses = [student.loss(denoising([texts[row] for row in rows], random)) for rows in batches]
    return {"denoising loss": float(sum(losses)) / len(losses)} if losses else {}
