"""The words of many texts at once, as arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import polars as pl

from polywire.records import Indices
from polywire.text.terms import RUN, words_of_run

_TEXTS_AT_ONCE = 4096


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
        starts = range(0, max(len(texts), 1), _TEXTS_AT_ONCE)
        batches = [_runs(texts[start : start + _TEXTS_AT_ONCE], start) for start in starts]
        counted = pl.concat(counts for counts, _, _ in batches).group_by("run").sum()
        distinct = counted.sort("len", "run", descending=[True, False])["run"]
        numbering = distinct.to_frame().with_row_index("number")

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
        size, part = np.array(sizes, dtype=np.intp), np.array(parts, dtype=np.int32)
        first_part, text_of, word_of = size.cumsum() - size, [], []
        for counts, text, own_run in batches:
            run = counts.join(numbering, "run", maintain_order="left")["number"].to_numpy()[own_run]
            text_of.append(np.repeat(text, size[run]))
            word_of.append(part[ranges(first_part[run], size[run])])
        return cls(len(texts), list(numbers), spellings, np.hstack(text_of), np.hstack(word_of))

    def batches(self) -> Iterator[tuple[slice, "Occurrences"]]:
        """Runs of texts, each numbered from 0. Work on one needs little memory."""
        starts = [*range(0, max(self.texts, 1), _TEXTS_AT_ONCE), self.texts]
        ends = np.searchsorted(self.text, np.array(starts, self.text.dtype))
        for (first, last), (start, end) in zip(pairwise(starts), pairwise(ends), strict=True):
            text, word = self.text[start:end] - first, self.word[start:end]
            yield slice(first, last), replace(self, texts=last - first, text=text, word=word)

    def only(self, rows: Indices) -> "Occurrences":
        """The texts at `rows`, which ascend, numbered anew."""
        renumbered = np.full(self.texts, -1, dtype=self.text.dtype)
        renumbered[rows] = np.arange(len(rows))
        text = renumbered[self.text]
        return replace(self, texts=len(rows), text=text[text >= 0], word=self.word[text >= 0])

    @property
    def position(self) -> Indices:
        """How many words of its text come before each one."""
        sizes = np.bincount(self.text, minlength=self.texts)
        return ranges(np.zeros_like(sizes), sizes)


def _runs(texts: Sequence[str], first: int) -> tuple[pl.DataFrame, Indices, Indices]:
    """The distinct runs with their counts; and for each run in order, its text and its row."""
    # A lone surrogate is not Unicode, and polars refuses it.
    column = pl.Series("run", [text.encode(errors="replace") for text in texts], pl.Binary)
    runs = column.cast(pl.String).to_frame().with_row_index("text", first).lazy()
    found = runs.with_columns(pl.col("run").str.extract_all(RUN)).explode("run").drop_nulls()
    table = found.collect()
    counts = table.group_by("run").len()
    rows = table.join(counts.with_row_index("row"), on="run", maintain_order="left")["row"]
    return counts, table["text"].cast(pl.Int32).to_numpy(), rows.to_numpy()


def ranges(starts: Indices, sizes: Indices) -> Indices:
    """`arange(start, start + size)` for each pair, end to end."""
    offsets = np.repeat(starts - (sizes.cumsum() - sizes), sizes)
    return np.asarray(offsets + np.arange(len(offsets)))
