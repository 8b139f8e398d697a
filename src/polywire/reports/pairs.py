"""The errors of a pair evaluation on one page: how many, at which threshold, and which."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from polywire.briefs.headlines import shortened
from polywire.records import Article
from polywire.reports.page import render_page

MISTAKES_SHOWN = 25
_POINTS_DRAWN = 400
_OPENING_CHARACTERS = 280


@dataclass(frozen=True, slots=True)
class Mistake:
    first: Article
    second: Article
    score: float | None


@dataclass(frozen=True, slots=True)
class Point:
    precision: float
    recall: float
    f1: float
    threshold: float | None = None


@dataclass(frozen=True)
class Tradeoff:
    """Precision against recall, over all thresholds."""

    precision: NDArray[np.floating]
    recall: NDArray[np.floating]
    average_precision: float
    best: Point

    @property
    def points(self) -> str:
        """For a polyline in a square of 100."""
        kept = np.unique(np.linspace(0, len(self.recall) - 1, _POINTS_DRAWN).astype(int))
        places = [
            (0.0, self.precision[0]),
            *zip(self.recall[kept], self.precision[kept], strict=True),
        ]
        return " ".join(f"{100 * x:.1f},{100 - 100 * y:.1f}" for x, y in places)


@dataclass(frozen=True, kw_only=True)
class PairErrors:
    true_positives: int
    true_negatives: int
    false_positives: Sequence[Mistake]
    """The worst first, as are the false negatives."""
    false_negatives: Sequence[Mistake]
    reached: Point
    tradeoff: Tradeoff | None
    """None where pairs were judged by their stories, and so have no score."""


def render_pair_errors(errors: PairErrors, title: str) -> str:
    return render_page(
        "pairs.html",
        "pairs.css",
        title=title,
        errors=errors,
        shown=MISTAKES_SHOWN,
        opening=_opening,
    )


def _opening(article: Article) -> str:
    """The start of the text, where that is not already the headline."""
    text = " ".join(article.text[: 4 * _OPENING_CHARACTERS].removeprefix(article.title).split())
    return shortened(text, _OPENING_CHARACTERS)
