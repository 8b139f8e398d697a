"""What the built-in head learns from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from polywire.records import Article, Floats
from polywire.sentiment.pieces import Cutter, Piece


@dataclass(frozen=True, slots=True)
class Example:
    text: str
    label: str
    corpus: str
    language: str
    held_out: bool
    subject: tuple[int, int] | None = None
    """The characters that name whom the label is toward."""
    share: float = 1.0
    """Its chance of being taught in an epoch."""


def first_pieces(examples: Sequence[Example], cutter: Cutter) -> list[tuple[Example, Piece]]:
    """Each example with its first piece, or the first that names its subject, if it has one."""
    whole = cutter.whole([Article("", text=example.text) for example in examples])
    found = []
    for example, pieces in zip(examples, whole, strict=True):
        if example.subject:
            pieces = [p for p in cutter.marked(example.text, [example.subject]) if any(p.marks)]
        found += [(example, piece) for piece in pieces[:1]]
    return found


def balancing_weights(examples: Sequence[Example]) -> Floats:
    """Weights that lean toward a language's rare labels, so that no language implies a tone."""
    groups = [(example.corpus, example.language) for example in examples]
    labelled = [(group, example.label) for group, example in zip(groups, examples, strict=True)]
    sizes, counts = Counter(groups), Counter(labelled)
    weights = np.array([sizes[key[0]] / counts[key] for key in labelled], dtype=np.float32)
    return np.asarray(weights / weights.mean())
