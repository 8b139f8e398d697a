"""Texts with one label each: a TweetEval folder, a folder of tables, or a table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polywire.errors import InputError
from polywire.progress import log
from polywire.records import UNKNOWN_LANGUAGE, Indices
from polywire.sources.cells import as_text
from polywire.sources.columns import Columns, find_name, listed
from polywire.sources.opening import read_aligned, read_lines
from polywire.sources.table import Table, read_table

_PARTS = {
    "train": "train",
    "training": "train",
    "val": "validation",
    "valid": "validation",
    "validation": "validation",
    "dev": "validation",
    "test": "test",
}
_LABEL_COLUMNS = ("label", "labels", "gold", "sentiment", "polarity", "class", "category")
# XLM-T's own release repeats every language's tweets in a folder of this name.
_ALL_LANGUAGES = "all"
# More than any published sentence classifier has; a column of ids or scores has far more.
_MOST_LABELS = 1000


@dataclass(frozen=True)
class LabelledTexts:
    labels: tuple[str, ...]
    texts: list[str]
    targets: Indices
    """For each text, its place in `labels`."""
    languages: NDArray[np.str_]
    """As the folder's name or a language column gives them. They are never guessed."""
    parts: NDArray[np.str_]
    """train, validation or test; empty where the data does not say."""

    def rows(self, *parts: str) -> Indices:
        return np.flatnonzero(np.isin(self.parts, parts))


class _Example(NamedTuple):
    text: str
    label: str
    language: str
    part: str


def read_labelled(
    paths: Sequence[Path], columns: Columns | None = None, label_column: str | None = None
) -> LabelledTexts:
    """All of `paths` as one set. Labels that differ only in letter case are one label."""
    examples = [each for path in paths for each in _read(path, columns or Columns(), label_column)]
    if not examples:
        raise InputError(f"found no labelled texts in {', '.join(map(str, paths))}")
    spellings: dict[str, str] = {}
    for label, _ in Counter(example.label for example in examples).most_common():
        spellings.setdefault(label.casefold(), label)
    if len(spellings) > _MOST_LABELS:
        raise InputError(f"found over {_MOST_LABELS} labels: name the right --label-column")
    uses = Counter(example.label.casefold() for example in examples)
    if strays := [repr(spellings[key]) for key, count in uses.items() if count == 1]:
        log.warning("labels that only one text has, perhaps by mistake: %s", ", ".join(strays[:10]))
    places = {key: place for place, key in enumerate(sorted(spellings, key=_label_order))}
    return LabelledTexts(
        tuple(spellings[key] for key in places),
        [example.text for example in examples],
        np.array([places[example.label.casefold()] for example in examples]),
        np.array([example.language for example in examples]),
        np.array([example.part for example in examples]),
    )


def _label_order(label: str) -> tuple[float, str]:
    return (int(label) if label.removeprefix("-").isdecimal() else np.inf), label


def _read(path: Path, columns: Columns, label_column: str | None) -> Iterator[_Example]:
    if not path.is_dir():
        yield from _from_table(path, columns, label_column, UNKNOWN_LANGUAGE)
        return
    folders = {path: UNKNOWN_LANGUAGE}
    if not _part_files(path):
        folders = {sub: sub.name for sub in sorted(path.iterdir()) if sub.name != _ALL_LANGUAGES}
    files = [(file, name) for folder, name in folders.items() for file in _part_files(folder)]
    if not files:
        raise InputError(
            f"{path} has neither files like train_text.txt and train_labels.txt, "
            "nor tables named train, dev or test"
        )
    for file, language in files:
        if file.name.endswith("_text.txt"):
            yield from _from_tweeteval(file, language)
        else:
            yield from _from_table(file, columns, label_column, language)


def _part_files(folder: Path) -> list[Path]:
    return [file for file in sorted(folder.glob("*")) if file.is_file() and _part_of(file)]


def _part_of(file: Path) -> str:
    return _PARTS.get(file.name.removesuffix("_text.txt").partition(".")[0].casefold(), "")


def _from_tweeteval(file: Path, language: str) -> Iterator[_Example]:
    label_file = file.with_name(file.name.replace("_text", "_labels"))
    folders = (file.parent, file.resolve().parent.parent)
    mapping = next((path for folder in folders if (path := folder / "mapping.txt").exists()), None)
    entries = [line.split(maxsplit=1) for line in read_lines(mapping)] if mapping else []
    names = {entry[0]: entry[-1].strip() for entry in entries if entry}
    for number, text, label in read_aligned(file, label_file):
        if not label:
            raise InputError(f"{label_file} has no label for line {number:,} of {file.name}")
        if names and label not in names:
            raise InputError(f"{label_file} has the label {label!r}, which {mapping} does not name")
        if text:
            yield _Example(text, names.get(label, label), language, _part_of(file))


def _from_table(
    path: Path, columns: Columns, label_column: str | None, language: str
) -> Iterator[_Example]:
    table = read_table(path, replace(columns, kind=columns.kind or "post"))
    labels = _cells(table, [label_column] if label_column else _LABEL_COLUMNS)
    if labels is None:
        wanted = repr(label_column) if label_column else "of labels: name it with --label-column"
        raise InputError(f"{path} has no column {wanted}; it has {listed(table.frame.columns)}")
    splits = _cells(table, ["split"]) or [_part_of(path)] * len(labels)
    if unknown := {split.casefold() for split in splits} - {"", *_PARTS}:
        raise InputError(f"{path}: a split is train, validation or test, not {min(unknown)!r}")
    has_languages = language == UNKNOWN_LANGUAGE and columns.match(table.frame.columns)["lang"]
    if left_out := len(table.errors) - sum(map(bool, labels)):
        log.warning("%s: left out rows without a text or a label: %d", path, left_out)
    for article, label, split in zip(table.articles, labels, splits, strict=True):
        if label:
            part = _PARTS.get(split.casefold(), "")
            yield _Example(
                article.content, label, article.lang if has_languages else language, part
            )


def _cells(table: Table, names: Sequence[str]) -> list[str] | None:
    """For each article, its cell in the first of these columns that the table has."""
    if not (name := find_name(table.frame.columns, *names)):
        return None
    return as_text(table.frame[name]).fill_null("").str.strip_chars().gather(table.rows).to_list()
