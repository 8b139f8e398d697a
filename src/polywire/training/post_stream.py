"""A corpus of any size as a stream of shuffled batches, filtered as XLM-T's was."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from polywire.errors import InputError
from polywire.sources.columns import Columns
from polywire.sources.opening import STANDARD_INPUT
from polywire.sources.table import read_batches
from polywire.text.posts import suits_pretraining, with_placeholders
from polywire.training.recipe import digest
from polywire.training.token_batches import bucketed_batches

# This many texts are held and shuffled at a time: about 50 MB of tweets.
TEXTS_IN_MEMORY = 200_000
_HELD_OUT_SHARE = 0.05
_MOST_HELD_OUT = 2000


class PostStream:
    """Reads the opening of the corpus at once, and the rest only as training reaches it."""

    def __init__(self, paths: Sequence[Path], columns: Columns | None = None) -> None:
        if STANDARD_INPUT in paths:
            raise InputError("the corpus is read again for every epoch, so it must be a file")
        self.paths = list(paths)
        self._columns = replace(columns or Columns(), kind="post")
        texts = list(islice(self._texts(self.paths), TEXTS_IN_MEMORY + 1))
        distinct = sorted(set(texts), key=lambda text: (zlib.crc32(text.encode()), text))
        if len(distinct) < 2:
            raise InputError("the corpus needs at least two texts of three words, without a link")
        share = int(np.ceil(_HELD_OUT_SHARE * len(distinct)))
        self.held_out = distinct[: min(share, _MOST_HELD_OUT)]
        self._held_out = set(self.held_out)
        self.opening = [text for text in texts if text not in self._held_out]
        self.count = len(self.opening) if len(texts) <= TEXTS_IN_MEMORY else None
        """The number of training texts if `opening` has them all, and else None."""
        self.digest = digest([*texts, *(str(path.stat().st_size) for path in self.paths)])

    def batches(self, size: int, random: np.random.Generator) -> Iterator[list[str]]:
        """One epoch, without the held-out texts or any copy of them."""
        stream = iter(self.opening)
        if self.count is None:
            paths = [self.paths[number] for number in random.permutation(len(self.paths))]
            stream = (text for text in self._texts(paths) if text not in self._held_out)
        while pool := list(islice(stream, TEXTS_IN_MEMORY)):
            for rows in bucketed_batches(np.array([len(text) for text in pool]), size, random):
                yield [pool[row] for row in rows]

    def _texts(self, paths: list[Path]) -> Iterator[str]:
        for table in read_batches(paths, self._columns):
            for article in table.articles:
                if suits_pretraining(article.content):
                    yield with_placeholders(article.content)
