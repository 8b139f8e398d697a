"""Deciding which articles the transformer reads. It costs a hundred times more than their words,
and within one language it adds little, so it is spent on finding matches across languages."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from polywire.inference.centring import centre
from polywire.inference.encoder import Encoder
from polywire.records import Floats, Indices
from polywire.stories import neighbours
from polywire.stories.calibration import calibrate
from polywire.stories.gists import Gists
from polywire.stories.meanings import Meanings
from polywire.stories.originals import Originals
from polywire.stories.saved_score import refit_of
from polywire.stories.score import Score, prospects
from polywire.stories.tight_groups import TightGroups
from polywire.text.matrices import numbered, summed

# This many take two seconds, so a small input is read whole.
_SMALL_INPUT = 256
_ROUND = 256
# Reading stops once a round finds a new match abroad for fewer of its groups than this.
_LEAST_YIELD = 0.06
_SHORTLIST = 8
_GIST_WORDS = 48

Encode = Callable[[Indices], Floats]
"""The encoder's vectors for some originals."""


def score_for(
    originals: Originals, tight: TightGroups, encoder: Encoder, encode: Encode, *, read_all: bool
) -> Score:
    """The score between tight groups, with as many of them encoded as is worth the time."""
    language = numbered(tight.languages)
    score = Score(tight.groups, language, tight.crowding)
    count = len(language)
    read_leaders = count <= _SMALL_INPUT or refit_of(encoder).reads_all
    if count == 1 or not (read_all or read_leaders or language.any()):
        return score
    gists = Gists.of(tight.groups.words, originals.spellings, language, encoder, _GIST_WORDS)

    def knowing(read: Indices, vectors: Floats) -> Score:
        group = tight.of_original[read]
        # Each group counts once toward the means, or a big story would become its language's mean.
        weights = (1 / np.bincount(group)[group]).astype(np.float32)
        languages = [originals.articles[original].lang for original in read]
        centred = centre(vectors, languages, encoder, weights * originals.variety)
        means = summed(group, np.arange(len(read)), weights, (count, len(read))) @ centred
        return replace(score, meanings=Meanings.of(means, gists, language, calibrate(encoder)))

    if read_all or read_leaders:
        read = np.arange(len(tight.of_original)) if read_all else tight.leader
        return knowing(read, encode(read)).adapted(count)

    queue, likely = _by_prospect(tight, gists, language)
    rounds: list[Floats] = []
    done, matched, size = 0, 0, min(likely, _ROUND)
    while done < count:
        rounds.append(encode(tight.leader[queue[done : done + size]]))
        done += len(rounds[-1])
        score = knowing(tight.leader[queue[:done]], np.concatenate(rounds))
        before, matched = matched, len(np.unique(score.matches_abroad()))
        if matched - before < _LEAST_YIELD * size:
            break
        size = max(min(2 * size, _ROUND), done // 4)
    return score.adapted(count)


def _by_prospect(tight: TightGroups, gists: Gists, language: Indices) -> tuple[Indices, int]:
    """The groups, likeliest to match abroad first, and how many could be in a mutual best pair."""
    best = np.full(len(language), -np.inf)
    weight = np.log(tight.groups.size)
    for code in np.unique(language):
        own, foreign = np.flatnonzero(language == code), np.flatnonzero(language != code)
        places, _ = neighbours.by_vectors(gists.vectors[own], gists.vectors[foreign], _SHORTLIST)
        first, second = np.repeat(own, places.shape[1]), foreign[places.ravel()]
        # Big stories are the likeliest to be reported abroad, and matter most.
        promise = prospects(tight.groups, gists, first, second) + weight[first] + weight[second]
        np.maximum.at(best, first, promise)
        np.maximum.at(best, second, promise)
    outside_the_main_language = len(language) - int(np.bincount(language).max())
    return np.argsort(-best, kind="stable"), 4 * outside_the_main_language
