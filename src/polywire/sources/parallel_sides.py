"""Which two columns of a table hold a text and its translation, and in which languages."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import polars as pl

from polywire.errors import InputError
from polywire.records import UNKNOWN_LANGUAGE
from polywire.sources.chunks import Chunk
from polywire.sources.columns import Columns, find_name, listed, name_key
from polywire.sources.fields import cleaned
from polywire.text.language import language_name, normalize_language, read_languages

# PolyNewsParallel's names come first.
_USUAL = [
    ("src", "tgt"),
    ("src", "trg"),
    ("srctext", "tgttext"),
    ("sourcetext", "targettext"),
    ("sourcesentence", "targetsentence"),
    ("source", "target"),
]
# Where Hugging Face's translation sets keep an object with a text for each language.
_NESTED = "translation"
# "id" is Indonesian too.
_NOT_LANGUAGES = {"id", "idx", "no", "nr", "num", "row", "key", "url", "doc", "ref", "src", "tag"}
_CODE = re.compile(r"[a-z]{2,3}([-_]([a-z]{2}|[a-z]{4}))?", re.IGNORECASE)
HEADER_KEYS = {name for names in _USUAL for name in names} | {"en", "eng", "english", "fr", "fra"}


@dataclass(frozen=True)
class Side:
    column: str
    """As `translation.lug` for a field of an object."""
    language: str = UNKNOWN_LANGUAGE
    language_column: str | None = None

    def values(self, frame: pl.DataFrame) -> dict[str, list[str]]:
        """Each row's `text`, cleaned as an article's is, and `lang` as written."""
        columns = _columns(frame)
        wanted = {"text": self.column, "lang": self.language_column}
        blank = [""] * frame.height
        return {
            field: cleaned(columns[name]) if name in columns else blank
            for field, name in wanted.items()
        }


def find_sides(chunk: Chunk, named: Sequence[str] = ()) -> list[Side]:
    """None of an ordinary table, and over two of one that joins several pairs of languages."""
    columns = _columns(chunk.frame)
    if named:
        if len(named) != 2 or named[0] == named[1]:
            raise InputError("--sides takes two columns, as in en,lug or left=en,right=lug")
        return [_named(chunk, written) for written in named]
    matched = Columns().match(columns)
    if matched["text"] or matched["title"]:
        return []
    for pair in _USUAL:
        first, second = (find_name(columns, name) for name in pair)
        if first and second:
            return [_side(first, columns), _side(second, columns)]
    texts = [name for name, column in columns.items() if column.dtype in (pl.String, pl.Null)]
    nested = [name for name in texts if name.startswith(f"{_NESTED}.")]
    unreserved = (name for name in texts if name_key(name) not in _NOT_LANGUAGES)
    sides = [_side(name, columns) for name in nested or unreserved]
    known = [side for side in sides if side.language != UNKNOWN_LANGUAGE]
    return known if len(known) >= 2 else sides if len(nested) == 2 else []


def language_of_name(name: str) -> str:
    """The language that a column or file is named after: `lug`, `zho-CN`, `Luganda`."""
    code = normalize_language(name)
    spellings = (language_name(code).casefold(), *(["luganda"] if code == "lg" else []))
    return code if _CODE.fullmatch(name) or name.casefold() in spellings else UNKNOWN_LANGUAGE


def _named(chunk: Chunk, written: str) -> Side:
    name, _, language = written.partition("=")
    names = _columns(chunk.frame)
    if not (column := find_name(names, name, _NESTED + name)):
        raise InputError(f"{chunk.name} has no column {name!r}; it has {listed(names)}")
    return Side(column, read_languages(language)[0]) if language else _side(column, names)


def _side(column: str, names: Collection[str]) -> Side:
    key = name_key(column)
    stem = key.removesuffix("text").removesuffix("sentence")
    labels = find_name(names, f"{stem}lang", f"{stem}language")
    if any(key in pair for pair in _USUAL):
        return Side(column, UNKNOWN_LANGUAGE, labels)
    return Side(column, language_of_name(column.removeprefix(f"{_NESTED}.")), labels)


def _columns(frame: pl.DataFrame) -> dict[str, pl.Series]:
    columns = {column.name: column for column in frame}
    if _NESTED in columns and columns[_NESTED].dtype == pl.Struct:
        fields = columns.pop(_NESTED).struct.unnest()
        columns |= {f"{_NESTED}.{field.name}": field for field in fields}
    return columns
