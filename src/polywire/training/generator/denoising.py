"""Stage 1: T5's span corruption on plain text in every language, behind language tags."""

from collections.abc import Iterator, Sequence

import numpy as np

from polywire.errors import ModelError
from polywire.generation.prompts import TAGS
from polywire.generation.tasks import Example
from polywire.records import Indices
from polywire.training.generator.data import ByLanguage, hold_out
from polywire.training.generator.student import Pair, Student
from polywire.training.recipe import Recipe

# As in T5 (Raffel et al., 2020).
_NOISE_SHARE, _MEAN_SPAN = 0.15, 3
# A window is drawn from this many of a text's first tokens.
_TOKENS_READ = 4096

Draw = tuple[list[Example], int]
"""Texts, and the seed of their windows and spans."""


def denoising_recipe(student: Student, texts: ByLanguage, batch_size: int) -> Recipe[Draw]:
    tokens, sentinels = student.tokens, student.tokens.sentinels()
    if not sentinels:
        raise ModelError("denoising needs a tokenizer with <extra_id_N> tokens")
    kept, held = hold_out(texts)
    groups = list(kept.values())

    def batches(random: np.random.Generator) -> Iterator[Draw]:
        # Languages are drawn evenly, however much text each has.
        while True:
            chosen = [groups[i] for i in random.integers(len(groups), size=batch_size)]
            yield [g[random.integers(len(g))] for g in chosen], int(random.integers(2**32))

    def pairs(examples: Sequence[Example], seed: int) -> list[Pair]:
        random, made = np.random.default_rng(seed), []
        for example in examples:
            tags = tokens.prompt(TAGS.format(lang=example.lang).strip())
            ids = tokens.text(example.text, _TOKENS_READ)
            room = student.max_input_tokens - len(tags) - 1
            start = random.integers(max(0, len(ids) - room) + 1)
            source, target = corrupt(ids[start : start + room], sentinels, random)
            made.append(([*tags, *source, tokens.end], [*target, tokens.end]))
        return made

    held_pairs = pairs(held, seed=0)
    return Recipe(
        model=student.model,
        batches=batches,
        loss=lambda draw: student.loss(pairs(*draw)),
        validate=(lambda: student.held_out_loss(held_pairs)) if held else None,
        lower_is_better=True,
    )


def corrupt(ids: list[int], sentinels: Sequence[int], random: np.random.Generator) -> Pair:
    """The ids with a sentinel in place of each random span, and each span behind its own."""
    if len(ids) < 2:
        return ids, []
    noise = max(1, round(_NOISE_SHARE * len(ids)))
    spans = min(max(1, round(noise / _MEAN_SPAN)), len(sentinels))
    source: list[int] = []
    target: list[int] = []
    place = 0
    lengths = zip(
        _parts(len(ids) - noise, spans, random), _parts(noise, spans, random), strict=True
    )
    for sentinel, (kept, hidden) in zip(sentinels, lengths, strict=False):
        source += [*ids[place : place + kept], sentinel]
        target += [sentinel, *ids[place + kept : place + kept + hidden]]
        place += kept + hidden
    return source, target


def _parts(total: int, count: int, random: np.random.Generator) -> Indices:
    """`count` random positive lengths that sum to `total`."""
    cuts = np.sort(random.choice(total - 1, count - 1, replace=False)) + 1
    return np.diff(cuts, prepend=0, append=total)
