"""Removing what all texts of a language have in common, so that what is left is their subject."""

from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.resources import files

import numpy as np

from polywire.inference.encoder import Encoder
from polywire.inference.pooling import unit
from polywire.inference.probes import probe_texts
from polywire.records import UNKNOWN_LANGUAGE, Floats

# The mean of a few texts is noise, or their shared subject. A prior counts as this many texts.
_PRIOR_TEXTS = 40


def centre(
    vectors: Floats, languages: Sequence[str], encoder: Encoder, weights: Floats | None = None
) -> Floats:
    """Unit rows, each without its language's mean, as estimated from these rows and a prior.

    `weights` says how much each row counts toward the means.
    """
    counts = np.ones(len(vectors), dtype=np.float32) if weights is None else weights
    priors = language_priors(encoder)
    codes, language_of = np.unique(np.asarray(languages, dtype=str), return_inverse=True)
    rest = np.array(vectors, dtype=np.float32)
    rows = [language_of == number for number in range(len(codes))]
    for code, members in zip(codes, rows, strict=True):
        rest[members] -= priors.get(code, priors[UNKNOWN_LANGUAGE])
    rest -= counts @ rest / (counts.sum() + _PRIOR_TEXTS)
    for members in rows:
        rest[members] -= counts[members] @ rest[members] / (counts[members].sum() + _PRIOR_TEXTS)
    return unit(rest)


def is_labse(encoder: Encoder) -> bool:
    """Whether what was measured on LaBSE holds for this encoder, under whatever name or folder."""
    return encoder.space == _shipped()[0]


@lru_cache(maxsize=4)
def language_priors(encoder: Encoder) -> dict[str, Floats]:
    """The mean vector of news in each language; `und` serves every other."""
    if is_labse(encoder):
        return _shipped()[1]
    return {UNKNOWN_LANGUAGE: encoder.encode(probe_texts()).mean(axis=0)}


@cache
def _shipped() -> tuple[str, dict[str, Floats]]:
    with (
        files(__package__).joinpath("language_means.npz").open("rb") as file,
        np.load(file) as kept,
    ):
        means = kept["means"].astype(np.float32)
        return str(kept["space"]), dict(zip(kept["languages"].tolist(), means, strict=True))
