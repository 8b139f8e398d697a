"""Examples for a generator: XL-Sum, WikiLingua, SQuAD-format sets and plain tables."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import polars as pl

from polywire.errors import InputError
from polywire.generation.slips import look_alike
from polywire.generation.tasks import Example, Task, check_task
from polywire.progress import log
from polywire.records import UNKNOWN_LANGUAGE, Article
from polywire.sources.cells import as_text
from polywire.sources.chunks import Chunk
from polywire.sources.columns import Columns, find_name, listed, name_key
from polywire.sources.fields import cleaned
from polywire.sources.inputs import Source, Sources
from polywire.sources.nested_sets import flat_chunks
from polywire.sources.table import Inputs, Table, read_table
from polywire.text.language import normalize_language

_REFERENCES: dict[Task, tuple[str, ...]] = {
    "summary": ("reference", "target", "summary", "highlights", "abstract"),
    "headline": ("reference", "target", "headline", "title"),
    "question": ("reference", "target", "question"),
}
_ANSWERS = ("answer", "answers", "answer_text")
# XL-Sum's names that are not the usual ones.
_SET_NAMES = {"pidgin": "pcm", "kirundi": "rn"}
# The detector is right about 94% of single sentences, and a file's name adds to its evidence.
_AGREEING_SHARE = 0.9


@dataclass(frozen=True)
class ExampleColumns:
    """How to read examples. Whatever is not named here is recognised by its usual names."""

    article: Columns = field(default_factory=Columns)
    reference: str | None = None
    answer: str | None = None
    lang: str | None = None
    """The language of every row."""


def read_examples(
    inputs: Inputs, task: Task, columns: ExampleColumns
) -> tuple[Table, list[Example]]:
    """A table to write for, and an example for each of its articles."""
    table = read_table(Sources(map(_source, _files(inputs, task, columns))), columns.article)
    return table, _examples(table, task, columns, _languages(table, columns))


def read_labelled(
    inputs: Inputs, task: Task, columns: ExampleColumns | None = None
) -> list[Example]:
    """Every example that has a text and a reference. The files may differ in format."""
    found = labelled_rows(inputs, task, columns or ExampleColumns())
    return [example for _, examples in found for example in examples]


def labelled_rows(
    inputs: Inputs, task: Task, columns: ExampleColumns
) -> Iterator[tuple[pl.DataFrame, list[Example]]]:
    """Each file's whole examples, beside the rows that they came from."""
    for chunks in _files(inputs, task, columns):
        name = chunks[0].name
        names = list(dict.fromkeys(column for chunk in chunks for column in chunk.frame.columns))
        role = f"{task} column (see --task and --reference-column)"
        reference = find_column(names, columns.reference, _REFERENCES[task], role, name)
        article = replace(columns.article, text=_text_column(names, columns, reference, name))
        table = read_table(Sources([_source(chunks)]), article)
        references = cleaned(table.frame[reference].gather(table.rows))
        examples = _examples(table, task, columns, _languages(table, columns, name))
        whole = {
            row: replace(example, reference=" ".join(written.split()))
            for row, example, written in zip(table.rows, examples, references, strict=True)
            if example.text and written and (example.answer or task != "question")
        }
        if not whole:
            raise InputError(f"{name} has no row with all that a {task} needs")
        if missing := table.frame.height - len(whole):
            log.warning("%s: left out for a missing part: %d of its rows", name, missing)
        yield table.frame[list(whole)], list(whole.values())


def read_unlabelled(inputs: Inputs, columns: Columns | None = None) -> list[Example]:
    """Plain text in any language, from any table of articles."""
    chosen, examples = ExampleColumns(columns or Columns()), list[Example]()
    for chunks in _files(inputs, "summary", chosen):
        table = read_table(Sources([_source(chunks)]), columns)
        texts = (article.content for article in table.articles)
        examples += map(Example, texts, _languages(table, chosen, table.name))
    return examples


def find_column(
    names: Sequence[str], named: str | None, usual: Sequence[str], role: str, file: str
) -> str:
    if found := find_name(names, *([named] if named else usual)):
        return found
    missing = f"column {named!r}" if named else role
    raise InputError(f"{file} has no {missing}; it has {listed(names)}")


def _files(inputs: Inputs, task: Task, columns: ExampleColumns) -> Iterator[list[Chunk]]:
    check_task(task)
    own = (*_REFERENCES[task], *_ANSWERS, columns.reference, columns.answer)
    return flat_chunks(inputs, columns.article.expected | {name_key(name) for name in own if name})


def _source(chunks: list[Chunk]) -> Source:
    return Source(lambda _expected: iter(chunks))


def _examples(
    table: Table, task: Task, columns: ExampleColumns, languages: list[str]
) -> list[Example]:
    answers = [""] * len(table.articles)
    if task == "question":
        role = "answer column (name it with --answer-column)"
        column = find_column(table.frame.columns, columns.answer, _ANSWERS, role, table.name)
        cells = table.frame[column].gather(table.rows)
        cells = cells if cells.dtype.is_nested() else as_text(cells)
        answers = list(map(_first_answer, cells.to_list()))
    texts = (article.text for article in table.articles)
    return list(map(Example, texts, languages, answers))


def _text_column(names: Sequence[str], columns: ExampleColumns, reference: str, file: str) -> str:
    """One column, so that a row with no text never falls back on its own reference."""
    usual = [name for name in Columns().match(names)["text"] if name != reference]
    # In GEM's layout, "source" is the input and not its publisher.
    usual += ["source"] * (name_key(reference) == "target")
    role = "text column (name it with --text-column)"
    return find_column(names, columns.article.text, usual, role, file)


def _first_answer(cell: Any) -> str:
    """The text in "a", ["a", "b"], {"text": ["a"]} or [{"text": "a"}]."""
    while isinstance(cell, list | dict):
        cell = cell.get("text") if isinstance(cell, dict) else next(iter(cell), None)
    return "" if cell is None else " ".join(str(cell).split())


def _languages(table: Table, columns: ExampleColumns, file: str = "") -> list[str]:
    """As given for all rows, or in a column, or in a set's `file` name, or else detected."""
    everywhere = None
    if columns.lang:
        everywhere = normalize_language(columns.lang)
        if everywhere == UNKNOWN_LANGUAGE:
            raise InputError(f"{columns.lang!r} is not a language")
    elif not columns.article.match(table.frame.columns)["lang"]:
        everywhere = _named_by_path(Path(file), table.articles)
    return [everywhere or article.lang for article in table.articles]


def _named_by_path(path: Path, articles: Sequence[Article]) -> str | None:
    """The language in a name such as xquad.de.json or pcm/dev.tsv, if the text bears it out."""
    detected = Counter(article.lang for article in articles)
    for word in re.findall(r"[a-z]{2,}", f"{path.name} {path.parent.name}".lower()):
        named = _SET_NAMES.get(word) or normalize_language(word)
        agreeing = sum(count for lang, count in detected.items() if look_alike(lang, named))
        if named != UNKNOWN_LANGUAGE and agreeing > _AGREEING_SHARE * len(articles):
            return named
    return None
