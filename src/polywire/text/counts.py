"""The words of many texts at once, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from polywire.records import Indices
from polywire.text.terms import RUN, words_of_run


@dataclass(frozen=True)
class Occurrences:
    """One entry for each word of each text, in order: what `words` gives, text by text."""

    texts: int
    vocabulary: list[str]
    spellings: list[str]
    """How each word of the vocabulary is most often written."""
    text: Indices
    word: Indices

    @classmethod
    def find(cls, texts: Sequence[str]) -> "Occurrences":
        # A lone surrogate is not Unicode, and polars refuses it.
        column = pl.Series("run", [text.encode(errors="replace") for text in texts], pl.Binary)
        runs = column.cast(pl.String).to_frame().with_row_index("text").lazy()
        found = runs.with_columns(pl.col("run").str.extract_all(RUN)).explode("run").drop_nulls()
        table = found.collect()
        distinct = table.group_by("run").len().sort("len", "run", descending=[True, False])["run"]
        numbering = distinct.to_frame().with_row_index("number")
        run = table.join(numbering, on="run", maintain_order="left")["number"].to_numpy()

        numbers: dict[str, int] = {}
        spellings: list[str] = []
        parts, sizes = [], []
        for written in distinct.to_list():
            in_run = words_of_run(written)
            for word in in_run:
                if word not in numbers:
                    numbers[word] = len(numbers)
                    spellings.append(written if len(in_run) == 1 else word)
                parts.append(numbers[word])
            sizes.append(len(in_run))
        size = np.array(sizes, dtype=np.intp)
        word_of = np.array(parts, dtype=np.intp)[ranges((size.cumsum() - size)[run], size[run])]
        text = np.repeat(table["text"].to_numpy().astype(np.intp), size[run])
        return cls(len(texts), list(numbers), spellings, text, word_of)

    def only(self, rows: Indices) -> "Occurrences":
        """The texts at `rows`, which ascend, numbered anew."""
        renumbered = np.full(self.texts, -1)
        renumbered[rows] = np.arange(len(rows))
        text = renumbered[self.text]
        return replace(self, texts=len(rows), text=text[text >= 0], word=self.word[text >= 0])

    @property
    def position(self) -> Indices:
        """How many words of its text come before each one."""
        sizes = np.bincount(self.text, minlength=self.texts)
        return ranges(np.zeros_like(sizes), sizes)


def ranges(starts: Indices, sizes: Indices) -> Indices:
    """`arange(start, start + size)` for each pair, end to end."""
    offsets = np.repeat(starts - (sizes.cumsum() - sizes), sizes)
    return offsets + np.arange(len(offsets))
