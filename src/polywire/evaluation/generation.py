"""Scores of generated text in each language, with intervals, and its accidental translations."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, fields

import numpy as np
import polars as pl
from numpy.typing import NDArray

from polywire.evaluation.overlap import Matches, Overlap
from polywire.generation.slips import can_tell_slips, slipped_into
from polywire.generation.tasks import Example
from polywire.records import Indices

METRICS = tuple(field.name for field in fields(Overlap))

_RESAMPLES = 1000
_Z = 1.96  # the normal quantile of a 95% interval


def score_generation(
    examples: Sequence[Example],
    systems: Mapping[str, Sequence[str]],
    *,
    baseline: str | None = None,
) -> pl.DataFrame:
    """A row for each language and system, in percent. `_low` and `_high` bound a 95% interval.

    `slipped` is the share of outputs in another language, and `false_alarms` that of references.
    With a `baseline`, overlaps are each system's gain over it, on the same resamples.
    """
    rows = []
    for lang in sorted({example.lang for example in examples}):
        places = [place for place, example in enumerate(examples) if example.lang == lang]
        own = [examples[place] for place in places]
        outputs = {name: [texts[place] for place in places] for name, texts in systems.items()}
        scores = {name: _resampled(texts, own) for name, texts in outputs.items()}
        alarms = _slip_rate([example.reference for example in own], own)["slipped"]
        for name, texts in outputs.items():
            row: dict[str, object] = {"lang": lang, "system": name, "items": len(own)}
            drawn = scores[name] - (scores[baseline] if baseline else 0)
            for metric, column in zip(METRICS, drawn.T, strict=True):
                row |= with_interval(metric, column)
            rows.append(row | _slip_rate(texts, own) | {"false_alarms": alarms})
    return pl.DataFrame(rows, infer_schema_length=None).cast({pl.Null: pl.Float64})


def resamples(groups: Sequence[str]) -> Iterator[Indices]:
    """How often each item counts: once, and then as in each bootstrap draw of whole groups."""
    numbers = {group: number for number, group in enumerate(dict.fromkeys(groups))}
    group_of = np.array([numbers[group] for group in groups])
    random, count = np.random.default_rng(0), len(numbers)
    yield np.ones(len(groups), int)
    for _ in range(_RESAMPLES):
        yield np.bincount(random.integers(count, size=count), minlength=count)[group_of]


def with_interval(name: str, drawn: NDArray[np.float64]) -> dict[str, float]:
    """A figure and its bounds, from its value under each of the `resamples`."""
    low, high = np.percentile(drawn[1:], [2.5, 97.5]).tolist()
    return {name: float(drawn[0]), f"{name}_low": low, f"{name}_high": high}


def _resampled(texts: Sequence[str], examples: Sequence[Example]) -> NDArray[np.float64]:
    """Questions about one passage are alike, so passages are what is drawn."""
    matches = Matches(texts, [example.reference for example in examples])
    draws = resamples([example.text for example in examples])
    return np.array([astuple(matches.score(times)) for times in draws])


def _slip_rate(texts: Sequence[str], examples: Sequence[Example]) -> dict[str, float | None]:
    slips = [
        slipped_into(text, example.lang, example.text) is not None
        for text, example in zip(texts, examples, strict=True)
        if can_tell_slips(example.lang, example.text)
    ]
    names = ("slipped", "slipped_low", "slipped_high")
    if 2 * len(slips) <= len(examples):
        return dict.fromkeys(names)
    return dict(zip(names, share_with_interval(sum(slips), len(slips)), strict=True))


def share_with_interval(count: int, total: int) -> tuple[float, float, float]:
    """In percent, with Wilson's interval, which unlike a bootstrap's stays open at 0 and 100."""
    middle = (count + _Z**2 / 2) / (total + _Z**2)
    reach = _Z * (count * (total - count) / total + _Z**2 / 4) ** 0.5 / (total + _Z**2)
    return 100 * count / total, max(0.0, 100 * (middle - reach)), min(100.0, 100 * (middle + reach))
