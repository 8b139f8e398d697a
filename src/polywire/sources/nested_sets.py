"""Published generation sets whose files do not hold one example a row."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from polywire.errors import InputError
from polywire.sources.chunks import Chunk, Record, chunk_records
from polywire.sources.inputs import Inputs, find_sources
from polywire.sources.opening import read_aligned

# TyDiQA mixes its languages in one file, and starts each id with the language's name.
_TYDI_ID = re.compile(r"([a-z]{4,})--?\d+-\d+")


def flat_chunks(inputs: Inputs, expected: set[str]) -> Iterator[list[Chunk]]:
    """Each input's rows, with one example in each."""
    if isinstance(inputs, list) and inputs and all(isinstance(item, Path) for item in inputs):
        for path in inputs:
            yield from flat_chunks(path, expected)
    elif isinstance(inputs, str | Path) and Path(inputs).suffix == ".src":
        yield list(_line_pairs(Path(inputs)))
    else:
        for source in find_sources(inputs):
            yield [_flat(chunk) for chunk in source.read(expected | {"paragraphs"})]


def _flat(chunk: Chunk) -> Chunk:
    rows = _flattened(chunk.frame, chunk.name)
    if rows is chunk.frame:
        return chunk
    chunk.check_rows()
    return Chunk(chunk.name, rows, range(1, rows.height + 1), "example")


def _flattened(frame: pl.DataFrame, name: str) -> pl.DataFrame:
    """A row for each question of a SQuAD file, or each section of WikiLingua's articles."""
    paragraphs, article = map(frame.schema.get, ("paragraphs", "article"))
    try:
        if isinstance(paragraphs, pl.List) and isinstance(paragraphs.inner, pl.Struct):
            questions = pl.DataFrame(list(_questions(frame)), infer_schema_length=None)
            return questions.drop("lang") if questions["lang"].is_null().all() else questions
        if isinstance(article, pl.Struct) and "document" in article.to_schema():
            sections = frame["article"].struct.unnest()
            return sections.select("document", "summary").explode("document", "summary")
    except (KeyError, TypeError, pl.exceptions.PolarsError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{name} looks like SQuAD or WikiLingua, but is not: {cause}") from error
    return frame


def _questions(frame: pl.DataFrame) -> Iterator[dict[str, Any]]:
    for paragraphs in frame["paragraphs"].to_list():
        for paragraph in paragraphs:
            for entry in paragraph["qas"]:
                answers = entry["answers"]
                language = _TYDI_ID.fullmatch(str(entry.get("id")))
                yield {
                    "id": entry.get("id"),
                    "lang": language and language[1],
                    "context": paragraph["context"],
                    "answer": answers[0]["text"] if answers else None,
                    "question": entry["question"],
                }


def _line_pairs(sources: Path) -> Iterator[Chunk]:
    """WikiLingua's `x.src`, with its summaries on the same lines of `x.tgt`."""
    records = (
        Record(number, {"text": text, "reference": reference})
        for number, text, reference in read_aligned(sources, sources.with_suffix(".tgt"))
    )
    return chunk_records(str(sources), "line", records, ["text", "reference"])
