"""`polywire eval generation`: run generators on a labelled set, or take its own outputs."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from polywire.errors import InputError
from polywire.evaluation.generation import score_generation
from polywire.evaluation.ratings import DEFAULT_ITEMS, REFERENCE, check_sheet, write_sheet
from polywire.generation.tasks import Example, Task
from polywire.progress import log
from polywire.sources.cells import as_text
from polywire.sources.generation_sets import ExampleColumns, find_column, labelled_rows
from polywire.sources.table import Inputs

if TYPE_CHECKING:
    from polywire.generation.generator import Generator


def evaluate_generation(
    inputs: Inputs,
    task: Task,
    generators: "Mapping[str, Generator] | None" = None,
    *,
    columns: ExampleColumns | None = None,
    limit: int | None = None,
    sheet: Path | None = None,
    sheet_items: int = DEFAULT_ITEMS,
) -> pl.DataFrame:
    """Score named generators, or with none a `generated` column, on `limit` items a language."""
    if sheet:
        check_sheet(sheet)
    if generators and REFERENCE in generators:
        raise InputError(f"a model cannot be named {REFERENCE}: write ./{REFERENCE}")
    for generator in (generators or {}).values():
        generator.template(task)
    examples: list[Example] = []
    given: list[str] = []
    for frame, found in labelled_rows(inputs, task, columns or ExampleColumns()):
        examples += found
        if not generators:
            role = "`generated` column to score, and no --model is named"
            column = find_column(frame.columns, None, ["generated"], role, "the input")
            given += as_text(frame[column]).fill_null("").to_list()

    places = _spread(examples, limit or len(examples))
    examples = [examples[place] for place in places]
    systems = {} if generators else {"generated": [given[place] for place in places]}
    for name, generator in (generators or {}).items():
        log.info("generating with %s", name)
        systems[name] = [output.text for output in generator.generate(task, examples)]
    if sheet:
        write_sheet(sheet, examples, systems, sheet_items)
    return score_generation(examples, systems)


def _spread(examples: list[Example], limit: int) -> list[int]:
    """At most `limit` places for each language, evenly spaced, since sets are sorted by topic."""
    places: dict[str, list[int]] = {}
    for place, example in enumerate(examples):
        places.setdefault(example.lang, []).append(place)
    return [
        own[step * len(own) // count]
        for own in places.values()
        for count in [min(limit, len(own))]
        for step in range(count)
    ]
