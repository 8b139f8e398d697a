"""A hash for each word of many texts, from their code points, with no string made for any word."""

import zlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import regex
from numpy.typing import NDArray

from polywire.text.counts import Occurrences
from polywire.text.terms import is_unspaced, words_of_run

_GAP, _IGNORED, _LETTER, _ALONE = range(4)
_IN_WORDS = regex.compile(r"[\p{L}\p{M}\p{Nd}\u00ad\u200c\u200d]").match
_BASE = 0x9E3779B1
# `_entry` of every code point, filled in as they are met.
_UNSEEN = 2**32 - 1
_ENTRIES = np.full(0x110000, _UNSEEN, np.uint32)


def hash_words(texts: Sequence[str]) -> Occurrences:
    """Words are folded as in `words`. In a script without spaces, each character is one."""
    entries = _entries(np.frombuffer(" ".join(["", *texts, ""]).encode("utf-32-le"), np.uint32))
    text_starts = np.cumsum([1, *(len(text) + 1 for text in texts)])
    if len(ignored := np.flatnonzero(entries == _IGNORED)):
        entries = np.delete(entries, ignored)
        text_starts -= np.searchsorted(ignored, text_starts)

    kinds = entries.astype(np.uint8) & 3
    joined = (kinds[1:] == _LETTER) & (kinds[:-1] == _LETTER)
    starts = np.flatnonzero((kinds[1:] != _GAP) & ~joined) + 1
    # A polynomial over the whole batch, from which each word's place is then divided out.
    # Gaps are 0, so a word's sum may run on to the next word.
    rising, falling = _powers(len(entries).bit_length())
    sums = np.add.reduceat(entries * rising[: len(entries)], starts, dtype=np.uint32)
    hashes = sums * falling[starts]
    text = np.repeat(np.arange(len(texts)), np.diff(np.searchsorted(starts, text_starts)))
    return Occurrences(len(texts), [], [], text, hashes.astype(np.intp))


def _entries(codes: NDArray[np.uint32]) -> NDArray[np.uint32]:
    entries = _ENTRIES.take(codes)
    if entries.max() < _UNSEEN:
        return entries
    for code in np.unique(codes[entries == _UNSEEN]).tolist():
        _ENTRIES[code] = _entry(code)
    return _ENTRIES.take(codes)


def _entry(code: int) -> int:
    """A hash of the folded character, with its kind in the last two bits."""
    if not _IN_WORDS(character := chr(code)):
        return _GAP
    if not (folded := "".join(words_of_run(character))):
        return _IGNORED
    return zlib.crc32(folded.encode()) & ~3 | (_ALONE if is_unspaced(character) else _LETTER)


@lru_cache(maxsize=4)
def _powers(bits: int) -> np.ndarray:
    """The first 2**bits powers of the base, and of its inverse, modulo 2**32."""
    bases = np.array([[_BASE], [pow(_BASE, -1, 2**32)]], np.uint32)
    return np.cumprod(np.broadcast_to(bases, (2, 2**bits)), axis=1, dtype=np.uint32)
