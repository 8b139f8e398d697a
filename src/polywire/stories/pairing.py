"""The same-story score for pairs that the user names."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from polywire.inference.centring import centre
from polywire.inference.encoder import Encoder
from polywire.records import Article, Floats, Indices
from polywire.stories.calibration import calibrate
from polywire.stories.encoding import story_text
from polywire.stories.gists import Gists
from polywire.stories.linking import shift_for
from polywire.stories.meanings import Meanings
from polywire.stories.originals import Originals
from polywire.stories.reading import Encode
from polywire.stories.refitting import Evidence
from polywire.stories.saved_score import refit_of
from polywire.stories.score import Score, circumstances
from polywire.stories.tight_groups import TightGroups
from polywire.stories.verifier import Verifier
from polywire.stories.verifying import verified_pairs
from polywire.text.matrices import numbered, row_products, unit_rows

_GIST_WORDS = 200


def score_pairs(
    articles: Sequence[Article],
    first: Indices,
    second: Indices,
    encoder: Encoder,
    *,
    breadth: float = 0.0,
    verifier: Verifier | None = None,
) -> Floats:
    """The probability that each pair reports one event. All the articles serve as context.

    A `verifier` is asked about the pairs in doubt.
    """
    shift = shift_for(breadth) / 2
    if not len(first):
        return np.zeros(0, dtype=np.float32)
    originals = Originals.among(articles)
    first, second = originals.of_article[first], originals.of_article[second]

    def encode(wanted: Indices) -> Floats:
        return encoder.encode([story_text(originals.articles[original]) for original in wanted])

    evidence = pair_evidence(originals, first, second, encoder, encode)
    log_odds = evidence.log_odds(refit_of(encoder).named_pairs)
    log_odds[first == second] = np.inf
    if verifier:
        log_odds = verified_pairs(log_odds, originals.articles, first, second, verifier, shift)
    return np.asarray(expit(log_odds + shift), dtype=np.float32)


def pair_evidence(
    originals: Originals, first: Indices, second: Indices, encoder: Encoder, encode: Encode
) -> Evidence:
    """For pairs of originals."""
    tight = TightGroups.among(originals)
    languages = [article.lang for article in originals.articles]
    language = numbered(languages)

    read = np.unique([first, second])
    group = tight.of_original[read]
    weights = (originals.variety / np.bincount(group)[group]).astype(np.float32)
    vectors = np.zeros((len(languages), encoder.dimension), dtype=np.float32)
    vectors[read] = centre(
        encode(read), [languages[original] for original in read], encoder, weights
    )
    gists = Gists.of(originals.each.words, originals.spellings, language, encoder, _GIST_WORDS)
    meanings = Meanings.of(vectors, gists, language, calibrate(encoder))

    score = Score(originals.each, language, tight.crowding[tight.of_original], meanings)
    in_a_stream = score.adapted(len(read))(first, second)
    whole_texts = unit_rows(originals.each.words[:, : len(originals.spellings)])
    shared = np.sqrt(row_products(whole_texts, first, second))
    # Linking judges near neighbours, and leans on headlines. Pairs that were picked in other ways
    # are told apart better by their whole texts. Fitted on half of SemEval-2022 and on a stream.
    gist, cosine = gists.likeness(first, second), meanings.cosine(first, second)
    within = 0.07 * in_a_stream + 1.5 * gist + 0.6 * cosine + 4.8 * shared - 3.25
    across = 0.2 * in_a_stream + 2 * gist - 0.5
    log_odds = np.where(language[first] == language[second], within, across)
    log_odds += 0.3 * circumstances(originals.each, first, second)
    return Evidence.of(score, first, second, log_odds)
