"""Parallel text: tables with a text and its translation in each row, or line-aligned files."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

import polars as pl

from polywire.errors import InputError
from polywire.progress import log
from polywire.records import UNKNOWN_LANGUAGE
from polywire.sources.chunks import Chunk, Record, chunk_records
from polywire.sources.inputs import Inputs, Source, Sources, find_sources
from polywire.sources.opening import STANDARD_INPUT, read_aligned
from polywire.sources.parallel_sides import HEADER_KEYS, Side, find_sides, language_of_name
from polywire.text.language import detect_languages, normalize_language

# A language that the detector lacks gets many different answers, and none of them should stick.
_AGREEING_SHARE = 0.8
_DETECTED_TEXTS = 300


@dataclass(frozen=True)
class TextTable:
    """A batch of rows with one side, or with two if they are pairs."""

    frame: pl.DataFrame
    texts: list[list[str]]
    languages: list[list[str]]
    errors: dict[int, str]
    """Why a row cannot be used, by its index."""


@dataclass(frozen=True)
class Bitext:
    """Texts in one language, and their translations into another."""

    languages: tuple[str, str]
    pairs: list[tuple[str, str]]

    @property
    def name(self) -> str:
        return "-".join(self.languages)


def read_bitexts(inputs: Inputs | Sources, sides: Sequence[str] = ()) -> list[Bitext]:
    """The pairs of parallel tables, by their two languages."""

    def tables() -> Iterator[TextTable]:
        for source in find_sources(inputs):
            chunks = source.read(HEADER_KEYS)
            first = next(chunks)
            if not find_sides(first, sides):
                raise InputError(
                    f"{first.name} does not seem to hold pairs: name its two columns with "
                    "--sides, or pass line-aligned files with --aligned"
                )
            yield from pair_tables(chain([first], chunks), sides)

    return gather_bitexts(tables())


def gather_bitexts(tables: Iterable[TextTable]) -> list[Bitext]:
    groups: dict[tuple[str, str], list[tuple[str, str]]] = {}
    errors: list[str] = []
    for table in tables:
        errors += table.errors.values()
        rows = zip(*table.texts, *table.languages, strict=True)
        for row, (one, other, first, second) in enumerate(rows):
            if row not in table.errors:
                groups.setdefault((first, second), []).append((one, other))
    if errors:
        log.warning("%s (rows passed over: %d)", errors[0], len(errors))
    return [Bitext(languages, pairs) for languages, pairs in groups.items()]


def aligned_sources(paths: Sequence[Path]) -> Sources:
    """Text files whose lines translate each other, as tables of the first and each other."""
    if len(paths) < 2 or STANDARD_INPUT in paths:
        raise InputError("--aligned takes two or more text files, one for each language")
    return Sources(Source(partial(_aligned_chunks, paths[0], path)) for path in paths[1:])


def _aligned_chunks(first: Path, second: Path, _expected: Collection[str]) -> Iterator[Chunk]:
    labels = {"src_lang": _file_language(first), "tgt_lang": _file_language(second)}
    records = (
        Record(number, {"src": one, "tgt": other} | labels)
        for number, one, other in read_aligned(first, second)
    )
    return chunk_records(str(second), "line", records, ["src", "tgt", *labels])


def _file_language(path: Path) -> str | None:
    """From a name such as `train.lug` or `news.zho-CN.txt`."""
    last = re.sub(r"(\.txt)?(\.gz)?$", "", path.name.lower()).rpartition(".")[2]
    code = UNKNOWN_LANGUAGE if last in ("src", "tgt", "trg") else language_of_name(last)
    return None if code == UNKNOWN_LANGUAGE else code


def pair_tables(chunks: Iterable[Chunk], named: Sequence[str]) -> Iterator[TextTable]:
    usual: dict[Side, str] = {}
    sides: list[Side] = []
    for chunk in chunks:
        sides = find_sides(chunk, named) or sides
        columns = []
        for side in sides:
            values = side.values(chunk.frame)
            if side not in usual:
                is_named = side.language != UNKNOWN_LANGUAGE
                usual[side] = side.language if is_named else _usual_language(values["text"])
            codes = [normalize_language(code or usual[side]) for code in values["lang"]]
            columns.append(zip(values["text"], codes, strict=True))
        table = TextTable(chunk.frame, [[], []], [[], []], {})
        for row, cells in enumerate(zip(*columns, strict=True)):
            filled = [cell for cell in cells if cell[0]]
            if len(filled) > 2:
                listed = ", ".join(code for _, code in filled[:12])
                raise InputError(
                    f"{chunk.locate(row)} has many languages ({listed}): choose two with --sides"
                )
            for number, (text, code) in enumerate(filled if len(filled) == 2 else cells[:2]):
                table.texts[number].append(text)
                table.languages[number].append(code)
            problem = chunk.problems.get(row) or ("a side has no text" if len(filled) < 2 else None)
            if problem:
                table.errors[row] = f"{chunk.locate(row)}: {problem}"
        yield table


def _usual_language(texts: list[str]) -> str:
    found = detect_languages([text for text in texts if text][:_DETECTED_TEXTS])
    for code, count in Counter(found).most_common(1):
        if count >= _AGREEING_SHARE * len(found):
            return code
    return UNKNOWN_LANGUAGE
