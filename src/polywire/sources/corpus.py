"""A corpus as batches of texts or of pairs. It needs no ids or dates, so none are read."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from polywire.records import Article
from polywire.sources.chunks import Chunk
from polywire.sources.columns import Columns
from polywire.sources.fields import extract_fields
from polywire.sources.inputs import Inputs, Source, Sources, find_sources, read_each
from polywire.sources.parallel import TextTable, pair_tables
from polywire.sources.parallel_sides import HEADER_KEYS, find_sides
from polywire.sources.table import read_table
from polywire.text.language import normalize_language

_ROWS_TRIED = 20


def read_corpus(
    inputs: Inputs | Sources, columns: Columns | None = None, sides: Sequence[str] = ()
) -> Iterator[TextTable]:
    """Tables with two sides from the parallel inputs, and with one from the others.

    `sides` names the two columns of a pair, each as NAME or NAME=LANGUAGE.
    """
    columns = columns or Columns()
    names_text = bool(columns.text or columns.title)
    expected = columns.expected | (set() if names_text else HEADER_KEYS)

    def tables(source: Source) -> Iterator[TextTable]:
        chunks = source.read(expected)
        first = next(chunks)
        if not names_text and find_sides(first, sides):
            return pair_tables(chain([first], chunks), sides)
        _check_columns(first, columns)
        return (_article_table(chunk, columns) for chunk in chain([first], chunks))

    yield from read_each(find_sources(inputs), tables)


def _check_columns(chunk: Chunk, columns: Columns) -> None:
    """Read a few rows as articles, for that reader's messages about columns."""
    problems = {row: problem for row, problem in chunk.problems.items() if row < _ROWS_TRIED}
    head = replace(chunk, frame=chunk.frame.head(_ROWS_TRIED), problems=problems)
    read_table(
        Sources([Source(lambda _expected: iter([head]))]), replace(columns, date_order="dmy")
    )


def _article_table(chunk: Chunk, columns: Columns) -> TextTable:
    values = extract_fields(chunk.frame, columns).values
    texts = [
        Article("", title, text).content if title else text
        for title, text in zip(values["title"], values["text"], strict=True)
    ]
    errors = {row: "no title or text" for row, text in enumerate(texts) if not text}
    located = {
        row: f"{chunk.locate(row)}: {why}" for row, why in {**errors, **chunk.problems}.items()
    }
    return TextTable(chunk.frame, [texts], [list(map(normalize_language, values["lang"]))], located)
