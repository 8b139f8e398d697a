"""What is kept of a text to find its near duplicates later: a few keys, and a MinHash signature."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from polywire.corpus.word_hashes import hash_words
from polywire.text.counts import Occurrences
from polywire.text.minhash import Shingles

Keys: TypeAlias = NDArray[np.uint64]
Signatures: TypeAlias = NDArray[np.uint8]

# PolyNews's settings.
SHINGLE_WORDS, SIGNATURE_SIZE, NEAR_DUPLICATE = 5, 256, 0.9
# Two standard errors lower, or half of the pairs at the threshold would be missed.
LEAST_ESTIMATE = (
    NEAR_DUPLICATE - 2 * (NEAR_DUPLICATE * (1 - NEAR_DUPLICATE) / SIGNATURE_SIZE) ** 0.5
)
# The arrays of this many stay in a core's cache.
_CHARACTERS_AT_ONCE = 400_000
_ODD = np.uint64(0xD6E8FEB86659FD93)
_EMPTY = np.iinfo(np.uint32).max


def sketch(texts: Sequence[str]) -> tuple[Keys, Signatures]:
    """A row of each for each text, whatever else is in the batch. A key of 0 matches nothing."""
    done = np.cumsum([len(text) + SIGNATURE_SIZE for text in texts]) // _CHARACTERS_AT_ONCE
    cuts = [0, *np.flatnonzero(np.diff(done)) + 1, len(texts)]
    keys, signatures = zip(*(_sketch(texts[a:b]) for a, b in pairwise(cuts)), strict=True)
    return np.concatenate(keys), np.concatenate(signatures)


def _sketch(texts: Sequence[str]) -> tuple[Keys, Signatures]:
    found = hash_words(texts)
    bands = Shingles(found).bands()
    # Those bands suit a lower similarity. Two together let far fewer look-alikes through.
    return (bands * _ODD + np.roll(bands, 1, axis=0)).T, _signatures(found)


def similarities(first: Signatures, second: Signatures) -> NDArray[np.float64]:
    """The estimated Jaccard similarity of each pair of rows."""
    filled = np.count_nonzero(first | second, axis=1)
    return np.asarray((filled - np.count_nonzero(first != second, axis=1)) / np.maximum(filled, 1))


def _signatures(found: Occurrences) -> Signatures:
    """One-permutation hashing (Li, Owen and Zhang): the least hash in each of 256 bins.

    It is as exact as 256 permutations for the work of one. A byte of each is kept; 0 is empty.
    """
    words, count = found.word.view(np.uint64), max(0, len(found.word) - SHINGLE_WORDS + 1)
    hashes = np.zeros(count, np.uint64)
    for offset in range(SHINGLE_WORDS):
        hashes += words[offset : offset + count]
        hashes *= _ODD
    whole = found.text[:count] == found.text[SHINGLE_WORDS - 1 :]
    bins = found.text[:count] * SIGNATURE_SIZE + (hashes >> np.uint64(56)).view(np.intp)
    least = np.full(found.texts * SIGNATURE_SIZE, _EMPTY, np.uint32)
    np.minimum.at(least, bins[whole], (hashes[whole] >> np.uint64(24)).astype(np.uint32))
    signatures: Signatures = np.maximum(least.astype(np.uint8), 1) * (least != _EMPTY)
    return signatures.reshape(found.texts, SIGNATURE_SIZE)
