"""How common a word is in its language, known before any input is seen."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from polywire.records import Floats
from polywire.text.terms import is_unspaced

_ARTICLE_WORDS = 150
# wordfreq's short lists end at one word in a million.
_UNLISTED = 5e-7
# For a language with no list: the shorter a word, the commoner (Zipf's law of abbreviation).
_BY_LENGTH = {1: 3e-3, 2: 3e-3, 3: 5e-4, 4: 1e-4, 5: 3e-5}
_LIST_NAMES = {"no": "nb", "tl": "fil", "hr": "sh", "bs": "sh", "sr": "sh"}


def share_of_articles(words: Sequence[str], language: str) -> Floats:
    """The share of articles in `language` that can be expected to hold each word."""
    if listed := _frequencies(language):
        frequency = [listed.get(word) or _guess(word, _UNLISTED) for word in words]
    else:
        frequency = [_guess(word, _by_length(word)) for word in words]
    return -np.expm1(-_ARTICLE_WORDS * np.array(frequency, dtype=np.float32))


def _guess(word: str, otherwise: float) -> float:
    """The lists hold no numbers of several digits."""
    return _BY_LENGTH.get(len(word) + 2, _UNLISTED) if word[0].isdigit() else otherwise


def _by_length(word: str) -> float:
    return 1e-4 if is_unspaced(word) else _BY_LENGTH.get(len(word), 1e-5)


@cache
def _frequencies(language: str) -> dict[str, float]:
    import wordfreq

    name = _LIST_NAMES.get(language, language)
    # Asked for a language that it lacks, wordfreq answers with the nearest one that it has.
    if name not in wordfreq.available_languages("small"):
        return {}
    return wordfreq.get_frequency_dict(name, "small")
