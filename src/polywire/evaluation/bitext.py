"""Bitext retrieval: how often a text's nearest neighbour in the other language translates it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import polars as pl

from polywire.errors import InputError
from polywire.records import Floats
from polywire.sources.parallel import Bitext

Encode: TypeAlias = Callable[[Sequence[str]], Floats]
"""Texts to unit rows."""

_PRODUCTS_AT_ONCE = 2**24


def score_bitexts(bitexts: Sequence[Bitext], encode: Encode) -> pl.DataFrame:
    """Top-1 accuracy by cosine in percent: a row for each pair of languages, and their mean."""
    if not bitexts:
        raise InputError("there are no pairs to score")
    rows = []
    for bitext in map(unambiguous, bitexts):
        if len(bitext.pairs) < 2:
            raise InputError(f"{bitext.name} needs at least two different pairs to be scored")
        first, second = (encode(texts) for texts in zip(*bitext.pairs, strict=True))
        forward, backward = _accuracy(first, second), _accuracy(second, first)
        rows.append((bitext.name, len(first), forward, backward, (forward + backward) / 2))
    names = ["languages", "pairs", "forward", "backward", "accuracy"]
    scores = pl.DataFrame(rows, schema=names, orient="row")
    mean = scores.select(pl.lit("mean").alias("languages"), pl.sum("pairs"), pl.mean(*names[2:]))
    return scores if len(rows) == 1 else pl.concat([scores, mean])


def unambiguous(bitext: Bitext) -> Bitext:
    """Without the pairs that repeat an earlier text, for which two answers would be right."""
    firsts: set[str] = set()
    seconds: set[str] = set()
    pairs = []
    for first, second in bitext.pairs:
        if first not in firsts and second not in seconds:
            pairs.append((first, second))
        firsts.add(first)
        seconds.add(second)
    return replace(bitext, pairs=pairs)


def _accuracy(queries: Floats, answers: Floats) -> float:
    size = max(1, _PRODUCTS_AT_ONCE // len(answers))
    blocks = (queries[start : start + size] for start in range(0, len(queries), size))
    nearest = np.concatenate([(block @ answers.T).argmax(axis=1) for block in blocks])
    return 100 * float(np.mean(nearest == np.arange(len(queries))))
