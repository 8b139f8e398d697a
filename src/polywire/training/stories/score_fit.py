"""Fitting the same-story score to labels. This needs no torch, and takes seconds."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from polywire.evaluation.stories import pair_scores
from polywire.inference.encoder import Encoder
from polywire.records import Floats, Indices
from polywire.stories.linking import candidate_pairs, link_groups
from polywire.stories.originals import Originals
from polywire.stories.pairing import pair_evidence
from polywire.stories.reading import score_for
from polywire.stories.refitting import EVIDENCE, KINDS, Evidence, Refit, Weights, refitted
from polywire.stories.tight_groups import TightGroups
from polywire.text.matrices import numbered, row_products, summed
from polywire.training.stories.labels import FEWEST_PAIRS, Labels

_FOLDS = 5
# The prior on a weight: by how many log-odds a usual difference in its evidence moves the score.
_PRIOR_SPREAD = 1.0
_CAUTIONS = (0.0, 2.0, 4.0, 8.0)
# What the first pass joins is never split again, so it must be this right about labelled pairs.
_FIRST_PASS_PRECISION = 0.9
# The encoder costs a hundred times as much as words, so it must take this much off their loss.
_WORTH_READING = 0.05

Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Fit:
    refit: Refit
    before: dict[str, float]
    """F1 on the labelled pairs with the default score, as `pairs` and as `stories` judge them."""
    after: dict[str, float]
    """The same with `refit`, cross-validated."""


@dataclass(frozen=True)
class _Outcome:
    weights: Weights
    before: float
    after: float


def fit_score(labels: Labels, encoder: Encoder) -> Fit:
    """A command keeps the default score unless the refitted one beats it in cross-validation."""
    labels.check("the input")
    problem = _Problem(labels, encoder)
    named, (linking, refit) = problem.named_pairs(), problem.linking()
    return Fit(
        replace(refit if linking.weights else Refit(), named_pairs=named.weights),
        {"pairs": named.before, "stories": linking.before},
        {"pairs": named.after, "stories": linking.after},
    )


def fit_weights(evidence: Evidence, targets: Floats, rows: Flags) -> Weights:
    """Logistic regression on some rows, for each kind of pair, shrunk toward the default score."""
    weights = {}
    for kind, is_of_kind in evidence.kinds.items():
        own = rows & is_of_kind
        if own.sum() >= FEWEST_PAIRS:
            found = _regress(evidence.values[own], evidence.default[own], targets[own])
            weights[kind] = dict(zip(EVIDENCE, found.tolist(), strict=True))
    return weights


class _Problem:
    def __init__(self, labels: Labels, encoder: Encoder) -> None:
        self._labels, self._encoder = labels, encoder
        self._originals = originals = Originals.among(labels.articles)
        self._vectors = encoder.encode([labels.texts[row] for row in originals.rows])
        self._ends = originals.of_article[labels.first], originals.of_article[labels.second]
        # A story stays within one fold, so that its other pairs cannot give it away.
        story = numbered(labels.story.tolist())
        self._fold = np.random.default_rng(0).permutation(story.max() + 1)[story] % _FOLDS

    def named_pairs(self) -> _Outcome:
        first, second = self._ends
        evidence = pair_evidence(self._originals, first, second, self._encoder, self._encode)
        targets, fold = self._labels.same.astype(np.float32), self._fold[self._labels.first]

        def judged(weights: Weights) -> Flags:
            return np.asarray((evidence.log_odds(weights) > 0) | (first == second))

        def fit(without: int) -> Weights:
            return fit_weights(evidence, targets, (first != second) & (fold != without))

        return self._validated(fit, judged, judged({}))

    def linking(self) -> tuple[_Outcome, Refit]:
        default = TightGroups.among(self._originals)
        caution, tight = self._first_pass(default)
        score_of = partial(
            score_for, self._originals, encoder=self._encoder, encode=self._encode, read_all=True
        )
        score = score_of(tight=tight)
        first, second, targets, fold = self._group_pairs(tight, candidate_pairs(tight, score))
        read = Evidence.of(score, first, second, score(first, second))
        by_words = replace(score, meanings=None)
        unread = Evidence.of(by_words, first, second, by_words(first, second))

        def fit(without: int) -> Weights:
            rows = fold != without
            return {**fit_weights(unread, targets, rows), **fit_weights(read, targets, rows)}

        def judged(weights: Weights) -> Flags:
            story = link_groups(tight, score, partial(refitted, score, weights))
            return self._joined(story[tight.of_original])

        usual = score if tight is default else score_of(tight=default)
        before = self._joined(link_groups(default, usual, usual)[default.of_original])
        outcome = self._validated(fit, judged, before)
        within = read.kinds[KINDS[0]]
        with_encoder, without = (
            _log_loss(evidence.log_odds(outcome.weights)[within], targets[within])
            for evidence in (read, unread)
        )
        reads_all = with_encoder < (1 - _WORTH_READING) * without
        return outcome, Refit(linking=outcome.weights, caution=caution, reads_all=reads_all)

    def _validated(
        self, fit: Callable[[int], Weights], judged: Callable[[Weights], Flags], default: Flags
    ) -> _Outcome:
        """`fit` leaves one fold out, and `judged` says which labelled pairs are one story."""
        said, fold = default.copy(), self._fold[self._labels.first]
        for number in range(_FOLDS):
            said[fold == number] = judged(fit(number))[fold == number]
        before, after = (pair_scores(each, self._labels.same).f1 for each in (default, said))
        return _Outcome(fit(-1), before, after) if after > before else _Outcome({}, before, before)

    def _first_pass(self, tight: TightGroups) -> tuple[float, TightGroups]:
        for caution in _CAUTIONS:
            if caution:
                tight = TightGroups.among(self._originals, shift=-caution)
            joined = self._joined(tight.of_original) & np.not_equal(*self._ends)
            if self._labels.same[joined].sum() >= _FIRST_PASS_PRECISION * joined.sum():
                break
        return caution, tight

    def _group_pairs(
        self, tight: TightGroups, candidates: tuple[Indices, Indices]
    ) -> tuple[Indices, Indices, Floats, Indices]:
        """Pairs of groups that the labels speak of, how far each is one story, and its fold."""
        labels, group = self._labels, tight.of_original[self._originals.of_article]
        if not labels.is_complete:
            apart = group[labels.first] != group[labels.second]
            first, second = labels.first[apart], labels.second[apart]
            return (
                group[first],
                group[second],
                labels.same[apart].astype(np.float32),
                self._fold[first],
            )
        shape = len(tight.groups), int(labels.story.max()) + 1
        shares = summed(group, labels.story, 1 / np.bincount(group)[group], shape)
        fold = self._fold[self._originals.rows[tight.leader]]
        return *candidates, row_products(shares, *candidates), fold[candidates[0]]

    def _joined(self, story: Indices) -> Flags:
        """Given each original's story: which labelled pairs are in one."""
        return np.asarray(story[self._ends[0]] == story[self._ends[1]])

    def _encode(self, wanted: Indices) -> Floats:
        return self._vectors[wanted]


def _regress(values: Floats, offsets: Floats, targets: Floats) -> NDArray[np.float64]:
    # Centred and scaled, so that one prior suits all weights. The constant comes first.
    centres, scales = values.mean(axis=0, dtype=np.float64), np.array(list(EVIDENCE.values()))
    centres[0] = 0
    design = (values - centres) / scales

    def objective(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        log_odds, pull = offsets + design @ weights, weights / _PRIOR_SPREAD**2
        gradient = (expit(log_odds) - targets) @ design + pull
        return _log_loss(log_odds, targets) + float(pull @ weights) / 2, gradient

    weights = minimize(objective, np.zeros(len(scales)), jac=True, method="L-BFGS-B").x / scales
    weights[0] -= weights @ centres
    return np.asarray(weights)


def _log_loss(log_odds: NDArray[np.floating], targets: Floats) -> float:
    return float((np.logaddexp(0, log_odds) - targets * log_odds).sum())
