"""Cleaning files, a batch at a time: read, inspect each batch, then decide on duplicates."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np
import polars as pl

from polywire.batch.workers import Workers
from polywire.corpus.duplicates import NO_ROW, Duplicates
from polywire.corpus.inspection import Inspection, Rules, Texts, Verdict, inspect
from polywire.corpus.mislabelled import is_detectable
from polywire.errors import InputError
from polywire.progress import log, progress
from polywire.records import UNKNOWN_LANGUAGE
from polywire.sources.cells import stack
from polywire.sources.columns import Columns
from polywire.sources.corpus import read_corpus
from polywire.sources.inputs import Inputs, Sources
from polywire.sources.table import add_columns
from polywire.text.language import read_languages

_REASONS = [verdict.name.lower().replace("_", " ") for verdict in Verdict]


@dataclass(frozen=True)
class Cleaned:
    kept: pl.DataFrame
    dropped: pl.DataFrame
    """With `row` (from 1, over all inputs), `reason` and `duplicate_of_row`."""
    report: pl.DataFrame
    """For each language or pair, how many rows each step dropped."""


@dataclass(frozen=True)
class Rows:
    """A batch as it was read."""

    frame: pl.DataFrame
    sides: list[Texts]
    adds_lang: bool
    """Whether the output needs a `lang` column, for the frame has none that is used."""


def clean_corpus(
    inputs: Inputs,
    *,
    lang: str | None = None,
    sides: Sequence[str] = (),
    min_length: int = Rules.min_length,
    skip: Sequence[str] = (),
    columns: Columns | None = None,
    cluster: str | None = None,
) -> Cleaned:
    """Drop duplicates, near duplicates, short texts and those in the wrong language or script.

    `lang` is the language that every text should be in, and `sides` names the two columns of
    parallel text. `skip` lists steps to leave out: script, language or near.
    """
    cleaner = Cleaner(Rules(min_length, skip))
    with Workers(cluster) as workers:
        parts = list(cleaner.clean(read_rows(inputs, columns, lang, sides), workers))
    kept, dropped = (stack(frames) for frames in zip(*parts, strict=True))
    return Cleaned(kept, dropped, cleaner.report())


def read_rows(
    inputs: Inputs | Sources, columns: Columns | None, lang: str | None, sides: Sequence[str]
) -> Iterator[Rows]:
    expected = read_languages(lang)
    if len(expected) > 1:
        raise InputError("--lang takes one language; for pairs use --sides, as in src=en,tgt=lug")
    columns = columns or Columns()
    for table in read_corpus(inputs, columns, sides):
        frame, is_parallel = table.frame, len(table.texts) == 2
        if expected and is_parallel:
            raise InputError("name the languages of pairs with --sides, as in src=en,tgt=lug")
        for texts, row in product(table.texts, table.errors):
            texts[row] = ""
        languages = [[*expected] * frame.height] if expected else table.languages
        is_labelled = is_parallel or columns.lang or columns.match(frame.columns)["lang"]
        yield Rows(
            frame, list(map(Texts, table.texts, languages)), bool(expected or not is_labelled)
        )


class Cleaner:
    """One run over a corpus."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._duplicates = Duplicates()
        self._counts: Counter[tuple[str, int]] = Counter()
        self._languages = {UNKNOWN_LANGUAGE}

    def clean(
        self, batches: Iterator[Rows], workers: Workers
    ) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
        """Each batch's kept and dropped rows."""
        with progress("Cleaning", None, "rows") as advance:
            shards = ((rows, rows.sides) for rows in batches)
            for rows, inspection in workers.run(partial(inspect, rules=self.rules), shards):
                yield self.split(rows, inspection)
                advance(rows.frame.height)

    def split(self, rows: Rows, inspection: Inspection) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The next batch's kept and dropped rows."""
        verdicts, originals = self._duplicates.decide(inspection)
        dropped = np.flatnonzero(verdicts != Verdict.KEPT)
        notes = [
            pl.Series("row", self._counts.total() + dropped + 1),
            pl.Series("reason", _REASONS).gather(verdicts[dropped]),
            pl.Series("duplicate_of_row", originals[dropped]).replace(NO_ROW, None) + 1,
        ]
        self._counts.update(zip(inspection.languages, verdicts.tolist(), strict=True))
        self._note_languages(rows)
        added = [pl.Series("lang", inspection.languages, pl.String)] if rows.adds_lang else []
        frame = add_columns(rows.frame, added)
        return frame.filter(verdicts == Verdict.KEPT), add_columns(frame[dropped], notes)

    def report(self) -> pl.DataFrame:
        """Largest language first, and then the total."""
        order = [*list(Verdict)[1:], Verdict.KEPT]
        groups = dict.fromkeys(group for group, _ in self._counts)
        counts = {group: [self._counts[group, verdict] for verdict in order] for group in groups}
        largest_first = sorted(counts, key=lambda group: -sum(counts[group]))
        rows = [[group, sum(counts[group]), *counts[group]] for group in largest_first]
        names = ["rows", *(_REASONS[verdict] for verdict in order)]
        schema = {"lang": pl.String} | dict.fromkeys(names, pl.Int64)
        report = pl.DataFrame(rows, schema, orient="row")
        total = report.select(pl.lit("all").alias("lang"), pl.sum(*names))
        return report if len(rows) == 1 else pl.concat([report, total])

    def _note_languages(self, rows: Rows) -> None:
        for language in sorted({code for side in rows.sides for code in side.languages}):
            if language not in self._languages and not is_detectable(language):
                log.info("the detector does not know %s: only its script is checked", language)
            self._languages.add(language)
