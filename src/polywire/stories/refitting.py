"""The same-story score as refitted to someone's labels: the default's log-odds, plus a weighted
sum of the evidence. With no weights it is the default, so a few labels move it only a little."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from polywire.records import Floats, Indices

if TYPE_CHECKING:
    from polywire.stories.score import Score

# Each kind of evidence, and by about how much it differs between pairs.
EVIDENCE = {
    "constant": 0.5,
    "default score": 2.0,
    "cosine": 0.15,
    "gist": 0.15,
    "words": 0.1,
    "names and numbers": 0.05,
    "same source": 0.5,
    "days apart": 1.0,
}
# A pair is in one language and encoded, in one and not encoded, or in two and encoded. Labels of
# one kind say little about another, so each has its own weights.
KINDS = ("within a language", "by words alone", "across languages")
_MOST_DAYS = 7

Weights = Mapping[str, Mapping[str, float]]
"""By kind of pair, and then by evidence."""


@dataclass(frozen=True)
class Refit:
    linking: Weights = field(default_factory=dict)
    named_pairs: Weights = field(default_factory=dict)
    caution: float = 0.0
    """How many more log-odds the first pass needs to join articles on their words."""
    reads_all: bool = False
    """Whether the encoder helps enough to be run on a large input in one language."""


@dataclass(frozen=True)
class Evidence:
    """What is known about some pairs."""

    default: Floats
    """Their log-odds under the default score."""
    values: Floats
    """[pairs, EVIDENCE]"""
    kinds: dict[str, NDArray[np.bool_]]
    """Which pairs are of each kind. Two languages that are not both encoded are of none."""

    @classmethod
    def of(cls, score: "Score", first: Indices, second: Indices, default: Floats) -> "Evidence":
        groups, meanings = score.groups, score.meanings
        read = np.zeros(len(first), dtype=bool)
        cosine, gist = np.zeros((2, len(first)))
        if meanings is not None:
            read = meanings.encoded[first] & meanings.encoded[second]
            cosine[read] = meanings.cosine(first[read], second[read])
            gist[read] = meanings.gists.likeness(first[read], second[read])
        columns: list[NDArray[np.floating]] = [
            np.ones(len(first)),
            default,
            cosine,
            gist,
            groups.shared_words(first, second),
            groups.shared_marks(first, second),
            groups.shared_source(first, second),
            np.nan_to_num(groups.days_apart(first, second), nan=0.5).clip(max=_MOST_DAYS),
        ]
        within = score.language[first] == score.language[second]
        kinds = dict(zip(KINDS, (within & read, within & ~read, ~within & read), strict=True))
        return cls(default, np.stack(columns, axis=1, dtype=np.float32), kinds)

    def log_odds(self, weights: Weights) -> Floats:
        found = self.default.astype(np.float32)
        for kind, by_name in weights.items():
            rows = self.kinds[kind]
            found[rows] += self.values[rows] @ np.array([by_name[name] for name in EVIDENCE])
        return found


def refitted(score: "Score", weights: Weights, first: Indices, second: Indices) -> Floats:
    """The log-odds of pairs of groups."""
    default = score(first, second)
    return Evidence.of(score, first, second, default).log_odds(weights) if weights else default
