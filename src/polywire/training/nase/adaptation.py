"""The steps of an adaptation in memory: new words, then each stage of training."""

from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass
from itertools import chain, islice
from pathlib import Path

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
from polywire.training.nase.sampling import Sampler
from polywire.training.nase.validation import Clicks, bitext_scores, text_scores
from polywire.training.recipe import History, Recipe, digest
from polywire.training.settings import Settings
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
    stages: dict[str, History]


def adapt(
    corpus: Corpus,
    held_out: Corpus,
    plan: Plan,
    settings: Settings,
    clicks: Clicks | None = None,
    checkpoint: Callable[[str], Path] | None = None,
) -> Adapted:
    """`clicks` choose the weights, or else the held-out pairs, or else the held-out texts.

    With nothing held out, the last weights are kept.
    """
    stages = plan.stages(has_pairs=bool(corpus.bitexts), batch_size=settings.batch_size)
    torch.manual_seed(settings.seed)
    base = Encoder(plan.base, pooling=plan.pooling, max_tokens=plan.max_tokens)

    def scores(encode: Encode) -> dict[str, float]:
        found = clicks.scores(encode) if clicks else {}
        if held_out.bitexts:
            return found | bitext_scores(held_out.bitexts, encode)
        return found | (text_scores(held_out.everything(), encode) if held_out.texts else {})

    backbone = Backbone(base, plan.tuned_layers)
    before, added = {}, 0
    if plan.new_words and corpus.bitexts and held_out.bitexts:
        before = scores(CachingEncoder(base).encode)
        added = _add_words(backbone, corpus, held_out, before)

    counts = _token_counts(backbone, corpus, held_out)
    identity = {
        **asdict(plan),
        "data": digest(corpus.everything()),
        "validation": digest(chain(held_out.everything(), clicks.titles if clicks else [])),
    }
    histories, is_validated = {}, clicks or held_out.bitexts or held_out.texts
    with corpus_vocabulary(backbone.transformer, counts) as vocabulary:
        frequencies = torch.tensor([float(counts[token]) for token in vocabulary.ids.tolist()])
        decoder = TiedDecoder(backbone.transformer.config, base.dimension, frequencies)
        student = Student(
            backbone, None if stages == [("contrastive",)] else decoder, plan.contrastive
        )
        for tasks in stages:
            name, sampler = "+".join(tasks), Sampler(corpus, tasks, settings.batch_size)
            log.info("%s: %s batches an epoch", name, f"{sampler.batches_per_epoch:,}")
            recipe = Recipe(
                model=student,
                batches=sampler.epoch,
                loss=student.loss,
                batches_per_epoch=sampler.batches_per_epoch,
                validate=(lambda: scores(student.encode)) if is_validated else None,
                learning_rates={part: n * settings.learning_rate for part, n in _RATES.items()},
                identity=identity,
            )
            histories[name] = train(recipe, settings, checkpoint(name) if checkpoint else None)
    first, last = histories["+".join(stages[0])], histories["+".join(stages[-1])]
    # With new words, training's first validation is no longer that of the base.
    return Adapted(backbone, before if added else first.before, last.after, added, histories)


def _add_words(backbone: Backbone, corpus: Corpus, held_out: Corpus, base: dict[str, float]) -> int:
    """From the pairs of languages in which the `base` scores are poor. Returns their number."""
    low = [set(b.languages) for b in held_out.bitexts if base[f"bitext {b.name}"] < _WELL_SERVED]
    poor = [bitext for bitext in corpus.bitexts if set(bitext.languages) in low]
    if not poor:
        return 0
    tokenizer, rows = new_words(poor, backbone.encoder.engine)
    backbone.extend_vocabulary(tokenizer, torch.from_numpy(rows))
    log.info("added %s words from %s", f"{len(rows):,}", ", ".join(b.name for b in poor))
    return len(rows)


def _token_counts(backbone: Backbone, *corpora: Corpus) -> Counter[int]:
    counts: Counter[int] = Counter()
    texts = (text for corpus in corpora for text in corpus.everything())
    while some := list(islice(texts, _TOKENISED_AT_ONCE)):
        counts.update(chain.from_iterable(backbone.token_ids(some)))
    return counts
