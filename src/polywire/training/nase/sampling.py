"""Batches of one language or pair each, drawn so that small ones are not drowned."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from polywire.records import Indices
from polywire.training.nase.corpus import Corpus
from polywire.training.nase.noise import delete_words
from polywire.training.nase.plan import Task
from polywire.training.token_batches import bucketed_batches

# NaSE draws a language in proportion to this power of its size.
SMOOTHING = 1 / 3


class Batch(NamedTuple):
    task: Task
    inputs: list[str]
    targets: list[str]


class Sampler:
    """The batches of one stage. Denoising alone reads the texts, if there are any."""

    def __init__(self, corpus: Corpus, tasks: Sequence[Task], size: int) -> None:
        self._tasks, self._size = tasks, size
        self._groups = [bitext.pairs for bitext in corpus.bitexts]
        if tuple(tasks) == ("dae",):
            texts = corpus.texts or corpus.sides()
            self._groups = [[(text, text) for text in own] for own in texts.values()]
        self._sizes = np.array([len(group) for group in self._groups])
        self.batches_per_epoch = -(-int(self._sizes.sum()) // size)

    def epoch(self, random: np.random.Generator) -> Iterator[Batch]:
        shares = self._sizes**SMOOTHING / (self._sizes**SMOOTHING).sum()
        streams = [self._rows(group, random) for group in self._groups]
        for group in random.choice(len(shares), self.batches_per_epoch, p=shares):
            pairs = [self._groups[group][row] for row in next(streams[group])]
            inputs, targets = ([pair[side] for pair in pairs] for side in random.permutation(2))
            task = self._tasks[int(random.integers(len(self._tasks)))]
            if task == "dae":
                inputs = [delete_words(text, random) for text in targets]
            yield Batch(task, inputs, targets)

    def _rows(self, pairs: list[tuple[str, str]], random: np.random.Generator) -> Iterator[Indices]:
        lengths = np.array([len(first) + len(second) for first, second in pairs])
        while True:
            yield from bucketed_batches(lengths, self._size, random)
