"""From articles to stories. Files, evaluation and the live newsroom all come through here."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from polywire.errors import InputError
from polywire.inference.encoder import Encoder
from polywire.records import Article, Floats, Indices
from polywire.stories.encoding import story_text
from polywire.stories.linkage import MOST_PAIRS, average_linkage, distinct_pairs, member_pairs
from polywire.stories.matches import match_scores
from polywire.stories.originals import Originals
from polywire.stories.reading import score_for
from polywire.stories.refitting import refitted
from polywire.stories.saved_score import refit_of
from polywire.stories.score import Score
from polywire.stories.tight_groups import TightGroups
from polywire.stories.verifier import Verifier
from polywire.stories.verifying import DOUBT, Doubts, Judge
from polywire.text.matrices import numbered, summed

_LOG_ODDS_A_BREADTH = 2.5
# Log-odds are averaged through tanh, so that one extreme pair cannot outvote the rest.
_SATURATION = 5.5


@dataclass(frozen=True)
class Linking:
    """One entry an article."""

    story: Indices
    """From 0, the biggest story first."""
    duplicate_of: Indices
    """The index of the article that this one copies, or -1."""
    match: Floats
    """The mean probability that this article and another of its story report one event."""

    @classmethod
    def of_nothing(cls) -> "Linking":
        return cls(np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0, np.float32))


def link_stories(
    articles: Sequence[Article],
    encoder: Encoder,
    *,
    vectors: Floats | None = None,
    known: Indices | None = None,
    breadth: float = 0.0,
    verifier: Verifier | None = None,
) -> Linking:
    """Group articles by event, within and across languages.

    `vectors` are the encoder's for each `story_text`, if they are already made; otherwise only the
    articles that need it are encoded. `known` holds the story that each article is already in, or
    -1: such stories may merge but never split. `breadth` runs from -1 (narrow) to 1 (broad).
    A `verifier` is asked about what is in doubt, within its calls for each article not yet `known`.
    """
    shift = shift_for(breadth)
    if not articles:
        return Linking.of_nothing()
    originals = Originals.among(articles)
    known = np.full(len(articles), -1) if known is None else known

    def encode(wanted: Indices) -> Floats:
        if vectors is not None:
            return vectors[originals.rows[wanted]]
        return encoder.encode([story_text(originals.articles[original]) for original in wanted])

    bound = _bound_by(known, originals.of_article)
    start = numbered(zip(bound.tolist(), (a.lang for a in originals.articles), strict=True))
    refit = refit_of(encoder)
    tight = TightGroups.among(originals, start, shift - refit.caution)
    score = score_for(originals, tight, encoder, encode, read_all=vectors is not None)
    group = tight.of_original[originals.of_article]
    judge: Judge = partial(refitted, score, refit.linking)
    start = _bound_by(known, group)
    if verifier:
        start = link_groups(tight, score, judge, shift - DOUBT, start)
        is_fresh = np.bincount(originals.of_article, known >= 0) == 0
        doubts = Doubts(
            cluster=start,
            size=tight.groups.size,
            leaders=[originals.articles[leader] for leader in tight.leader],
            fresh=np.bincount(tight.of_original[is_fresh], minlength=len(start)),
        )
        judge = doubts.settled(judge, score.seen(*candidate_pairs(tight, score)), verifier, shift)
    story = link_groups(tight, score, judge, shift, start)
    match = match_scores(tight, story, lambda a, b: expit(judge(a, b) + shift))
    return Linking(biggest_first(story[group]), originals.duplicate_of, match[originals.of_article])


def shift_for(breadth: float) -> float:
    if not -1 <= breadth <= 1:
        raise InputError(f"breadth runs from -1 (narrow) to 1 (broad), not {breadth}")
    return _LOG_ODDS_A_BREADTH * breadth


def biggest_first(story: Indices) -> Indices:
    """The same stories, numbered by size and then by their first article."""
    in_order = numbered(story.tolist())
    return np.argsort(np.argsort(-np.bincount(in_order), kind="stable"))[in_order]


def link_groups(
    tight: TightGroups, score: Score, judge: Judge, shift: float = 0.0, start: Indices | None = None
) -> Indices:
    """Each group's story. `score` proposes pairs, and `judge` gives their log-odds."""
    size = tight.groups.size

    def totals(cluster: Indices, left: Indices, right: Indices) -> Floats:
        first, second, owner = member_pairs(cluster, left, right, MOST_PAIRS)
        votes = np.tanh((judge(first, second) + shift) / _SATURATION)
        weights, whole = size[first] * size[second], np.bincount(cluster, size)
        mean = np.bincount(owner, votes * weights) / np.bincount(owner, weights)
        return np.asarray(mean * whole[left] * whole[right], dtype=np.float32)

    return average_linkage(size, candidate_pairs(tight, score), totals, start)


def candidate_pairs(tight: TightGroups, score: Score) -> tuple[Indices, Indices]:
    pairs = [tight.pairs] if score.meanings is None else [tight.pairs, score.meanings.pairs]
    return distinct_pairs(*np.hstack(pairs))


def _bound_by(known: Indices, unit: Indices) -> Indices:
    """A label for each unit of articles, equal for units that hold articles of one known story."""
    units, rows = int(unit.max()) + 1, np.flatnonzero(known >= 0)
    stories = units + numbered(known[rows].tolist())
    links = summed(unit[rows], stories, 1, (units + len(rows), units + len(rows)))
    return np.asarray(connected_components(links, directed=False)[1][:units])
