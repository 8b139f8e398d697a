"""Scoring stories and pair judgements against labels."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from polywire.batch.given_stories import label_numbers, story_column
from polywire.batch.pairs import locate_pairs
from polywire.errors import InputError
from polywire.evaluation.clusters import Scores, bcubed
from polywire.records import Indices
from polywire.sources.cells import as_text
from polywire.sources.columns import find_name
from polywire.sources.table import Table

_YES, _NO = {"1", "1.0", "true", "yes", "same"}, {"0", "0.0", "false", "no", "different"}


def story_columns(table: Table, labels: str | None) -> tuple[str, str | None]:
    """The column of true stories, and of found ones if the table already has them.

    `stories` moves an input's `story` to `input_story`, so its output can be scored as it is.
    """
    found = story_column(table)
    others = [name for name in table.frame.columns if name != found]
    if labels:
        truth = find_name(table.frame.columns, labels)
    else:
        truth = find_name(others, "input_story") or find_name(others, "story") or found
    if truth is None:
        raise InputError(
            f"there is no column {labels or 'story'!r} of true stories: name one with --labels"
        )
    return truth, None if found == truth else found


def score_stories(table: Table, found: Indices, truth: str) -> pl.DataFrame:
    """B-cubed over the articles that have a label."""
    labelled = labelled_rows(table, truth)
    found, true = found[labelled], label_numbers(table, truth)[labelled]
    counts = {"articles": len(true), "true_stories": len(set(true)), "stories": len(set(found))}
    return pl.DataFrame([counts | _named(bcubed(found, true))])


def labelled_rows(table: Table, column: str) -> NDArray[np.bool_]:
    """Which of the table's articles have a value in `column`."""
    labels = as_text(table.frame[column]).gather(table.rows).str.strip_chars()
    labelled = (labels.fill_null("") != "").to_numpy()
    if not labelled.any():
        raise InputError(f"no article has a label in the column {column!r}")
    return labelled


def same_story(table: Table, pairs: pl.DataFrame) -> pl.DataFrame:
    """`pairs` with `same`: whether the table's own stories join both, if it has both articles."""
    if not (column := story_column(table)):
        raise InputError("the articles have no column 'story'")
    story, (first, second, _) = label_numbers(table, column), locate_pairs(table, pairs)
    same = pl.Series("same", story[first] == story[second])
    same.scatter(np.flatnonzero((first < 0) | (second < 0)), None)
    return pairs.with_columns(same).drop("score", strict=False)


def score_judgements(pairs: pl.DataFrame, by: str | None = None) -> pl.DataFrame:
    """`same` against `label`, and `score` against `overall` (1 is the same story, 4 is not).

    With `by`, each value of that column gets a row before the one for all pairs.
    """
    if by is None:
        return pl.DataFrame([_score_judgements(pairs)])
    groups = sorted(pairs.group_by(pl.col(by).fill_null("")), key=lambda group: group[0])
    parts = [*((value, part) for (value,), part in groups), ("all", pairs)]
    rows = [{"part": value, **_score_judgements(part)} for value, part in parts]
    return pl.DataFrame(rows, infer_schema_length=None)


def pair_labels(pairs: pl.DataFrame) -> pl.Series:
    """Whether each pair is one story, or null: by `label`, or else by SemEval's `overall`."""
    written = _column(pairs, "label")
    if written is None:
        if (overall := _overall(pairs)) is None:
            raise InputError("the pairs need a column 'label' (1 or 0) or 'overall' (1 to 4)")
        return pl.select(pl.when(overall <= 2).then(True).when(overall >= 3).then(False))[:, 0]
    labels = written.fill_null("").str.to_lowercase().str.replace(",", ".", literal=True)
    if strange := set(labels) - _YES - _NO - {""}:
        raise InputError(f"a label is 1, 0 or empty, not {min(strange)!r}")
    return pl.select(pl.when(labels != "").then(labels.is_in(_YES)))[:, 0]


def pair_scores(said: NDArray[np.bool_], true: NDArray[np.bool_]) -> Scores:
    """Of the same-story class."""
    hits = int((true & said).sum())
    return Scores(hits / max(int(said.sum()), 1), hits / max(int(true.sum()), 1))


@dataclass(frozen=True)
class Curve:
    """Precision and recall if every pair that scores at least a threshold is called one story."""

    thresholds: NDArray[np.floating]
    """Each distinct score, highest first."""
    precision: NDArray[np.floating]
    recall: NDArray[np.floating]

    @classmethod
    def of(cls, scores: NDArray[np.floating], true: NDArray[np.bool_]) -> "Curve":
        lowered, place = np.unique(-scores, return_inverse=True)
        hits, said = np.bincount(place, true).cumsum(), np.bincount(place).cumsum()
        return cls(-lowered, hits / said, hits / max(hits[-1], 1))

    @property
    def f1(self) -> NDArray[np.floating]:
        total = np.maximum(self.precision + self.recall, 1e-12)
        return np.asarray(2 * self.precision * self.recall / total)

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.recall, prepend=0) @ self.precision)


def _score_judgements(pairs: pl.DataFrame) -> dict[str, float]:
    pairs = pairs.drop_nulls("same")
    labels = pair_labels(pairs)
    said, true = pairs["same"].filter(labels.is_not_null()), labels.drop_nulls()
    scores = {"pairs": pairs.height} | _named(pair_scores(said.to_numpy(), true.to_numpy()))
    if (overall := _overall(pairs)) is not None and "score" in pairs:
        rated = np.stack([pairs["score"].to_numpy(), -overall.to_numpy()])
        rated = rated[:, ~np.isnan(rated[1])]
        if rated.size and np.ptp(rated, axis=1).all():
            scores["pearson"] = float(np.corrcoef(rated)[0, 1])
    return scores


def _overall(pairs: pl.DataFrame) -> pl.Series | None:
    if (ratings := _column(pairs, "overall")) is None:
        return None
    return ratings.str.replace(",", ".").cast(pl.Float64, strict=False).fill_nan(None)


def _column(pairs: pl.DataFrame, name: str) -> pl.Series | None:
    """As text, whatever the letter case of its heading."""
    heading = find_name(pairs.columns, name)
    return as_text(pairs[heading]).str.strip_chars() if heading else None


def _named(scores: Scores) -> dict[str, float]:
    return {"precision": scores.precision, "recall": scores.recall, "f1": scores.f1}
