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
from polywire.stories.score import Score, circumstances
from polywire.stories.tight_groups import TightGroups
from polywire.text.matrices import numbered, row_products, unit_rows

_GIST_WORDS = 200


def score_pairs(
    articles: Sequence[Article],
    first: Indices,
    second: Indices,
    encoder: Encoder,
    *,
    breadth: float = 0.0,
) -> Floats:
    """The probability that each pair reports one event. All the articles serve as context."""
    shift = shift_for(breadth)
    if not len(first):
        return np.zeros(0, dtype=np.float32)
    originals = Originals.among(articles)
    first, second = originals.of_article[first], originals.of_article[second]
    tight = TightGroups.among(originals)
    languages = [article.lang for article in originals.articles]
    language = numbered(languages)

    read = np.unique([first, second])
    group = tight.of_original[read]
    weights = (originals.variety / np.bincount(group)[group]).astype(np.float32)
    raw = encoder.encode([story_text(originals.articles[original]) for original in read])
    vectors = np.zeros((len(languages), encoder.dimension), dtype=np.float32)
    vectors[read] = centre(raw, [languages[original] for original in read], encoder, weights)
    gists = Gists.of(originals.each.words, originals.spellings, language, encoder, _GIST_WORDS)
    meanings = Meanings.of(vectors, gists, language, calibrate(encoder))

    score = Score(originals.each, language, tight.crowding[tight.of_original], meanings)
    in_a_stream = score.adapted(len(read))(first, second)
    whole_texts = unit_rows(originals.each.words[:, : len(originals.spellings)])
    shared = np.sqrt(row_products(whole_texts, first, second))
    # Linking judges near neighbours, and leans on headlines. Pairs that were picked in other ways
    # are told apart better by their whole texts. Fitted on half of SemEval-2022 and on a stream.
    log_odds = 0.2 * in_a_stream + 2 * gists.likeness(first, second) - 2.15
    log_odds += np.where(language[first] == language[second], 2.7 * shared, 1.4)
    log_odds += 0.3 * circumstances(originals.each, first, second) + shift / 2
    return np.where(first == second, 1, expit(log_odds)).astype(np.float32)
