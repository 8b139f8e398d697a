"""Which labelled pairs were judged wrongly."""

import numpy as np
import polars as pl

from polywire.errors import InputError
from polywire.evaluation.stories import Curve, pair_labels, pair_scores
from polywire.reports.pairs import Mistake, PairErrors, Point, Tradeoff
from polywire.sources.table import Table


def find_errors(table: Table, pairs: pl.DataFrame) -> PairErrors:
    """`pairs` has `a`, `b`, its labels, `same` and perhaps `score`."""
    pairs = pairs.filter(pairs["same"].is_not_null() & pair_labels(pairs).is_not_null())
    if not pairs.height:
        raise InputError("no pair has a label, so there are no errors to show")
    true, said = pair_labels(pairs).to_numpy(), pairs["same"].to_numpy()
    scores = pairs["score"].to_numpy() if "score" in pairs else None
    articles = {article.id: article for article in table.articles}
    surest_first = np.argsort(
        np.zeros(len(true)) if scores is None else -abs(scores - 0.5), kind="stable"
    )

    def mistakes(label: bool) -> list[Mistake]:
        rows = surest_first[((true == label) & (said != label))[surest_first]].tolist()
        return [
            Mistake(articles[pair["a"]], articles[pair["b"]], pair.get("score"))
            for pair in pairs[rows].iter_rows(named=True)
        ]

    reached = pair_scores(said, true)
    return PairErrors(
        true_positives=int((true & said).sum()),
        true_negatives=int((~true & ~said).sum()),
        false_positives=mistakes(False),
        false_negatives=mistakes(True),
        reached=Point(reached.precision, reached.recall, reached.f1),
        tradeoff=None if scores is None else _tradeoff(Curve.of(scores, true)),
    )


def _tradeoff(curve: Curve) -> Tradeoff:
    at = curve.f1.argmax()
    best = Point(curve.precision[at], curve.recall[at], curve.f1[at], curve.thresholds[at])
    return Tradeoff(curve.precision, curve.recall, curve.average_precision, best)
