"""`polywire generate`: a table back with a summary, a headline or a question in each row."""

import os
from dataclasses import replace
from functools import partial

import polars as pl

from polywire.batch.workers import Workers
from polywire.generation.generator import Generated, Generator
from polywire.generation.tasks import Example, Task
from polywire.progress import log, progress
from polywire.sources.columns import Columns
from polywire.sources.generation_sets import ExampleColumns, read_examples
from polywire.sources.table import Inputs

# About a minute's work, which a kill can lose.
SHARD_EXAMPLES = 512


def generate(
    inputs: Inputs,
    task: Task,
    model: str | os.PathLike[str] | Generator,
    *,
    lang: str | None = None,
    answer_column: str | None = None,
    columns: Columns | None = None,
) -> pl.DataFrame:
    """Add `lang`, `generated`, and `slipped_into` where that is in another language.

    `lang` is the language of every row, where it is not to be read or detected.
    """
    generator = model if isinstance(model, Generator) else Generator(model)
    generator.template(task)
    chosen = ExampleColumns(columns or Columns(), answer=answer_column, lang=lang)
    table, examples = read_examples(inputs, task, chosen)

    errors, articles, usable = list(table.errors), [], []
    for row, article, example in zip(table.rows, table.articles, examples, strict=True):
        errors[row] = _lack(example, task)
        if not errors[row]:
            articles.append(article)
            usable.append(example)
    if lacking := len(examples) - len(usable):
        log.warning("rows with a part missing, as their `error` says: %d", lacking)

    written = _write(generator, task, usable)
    if slips := sum(output.slipped_into is not None for output in written):
        log.warning("outputs in another language, as their `slipped_into` says: %d", slips)
    return replace(table, articles=articles, errors=errors).with_results(
        lang=pl.Series([example.lang for example in usable], dtype=pl.String),
        generated=pl.Series([output.text for output in written], dtype=pl.String),
        slipped_into=pl.Series([output.slipped_into for output in written], dtype=pl.String),
    )


def _write(generator: Generator, task: Task, examples: list[Example]) -> list[Generated]:
    distinct, written = list(dict.fromkeys(examples)), dict[Example, Generated]()
    starts = range(0, len(distinct), SHARD_EXAMPLES)
    parts = [distinct[start : start + SHARD_EXAMPLES] for start in starts]
    work = partial(Generator.generate, generator, task)
    with Workers() as workers, progress("In all", len(distinct)) as advance:
        for part, outputs in workers.run(work, zip(parts, parts, strict=True)):
            written.update(zip(part, outputs, strict=True))
            advance(len(part))
    return [written[example] for example in examples]


def _lack(example: Example, task: Task) -> str | None:
    if not example.text:
        return "no text to write from, only a title"
    return "no answer to ask for" if task == "question" and not example.answer else None
