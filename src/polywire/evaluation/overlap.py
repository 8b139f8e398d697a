"""ROUGE, BLEU and chrF of written texts against references, in every script."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import regex
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from polywire.errors import InputError
from polywire.records import Indices

# Scripts written without spaces are scored by character, each with its vowel and tone marks.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
_LETTER = r"[\p{L}\p{M}\p{N}]"
_WORD = rf"[{_UNSPACED}&&{_LETTER}]\p{{M}}*|[{_LETTER}--{_UNSPACED}]+"
_WORDS = regex.compile(_WORD, regex.VERSION1)
_WORDS_AND_SIGNS = regex.compile(rf"{_WORD}|[\p{{P}}\p{{S}}]", regex.VERSION1)


@dataclass(frozen=True, slots=True)
class Overlap:
    """From 0 to 100. ROUGE is the mean F1 of the texts; BLEU and chrF are of the whole set."""

    rouge_1: float
    rouge_2: float
    rouge_l: float
    bleu: float
    chrf: float


def score_overlap(texts: Sequence[str], references: Sequence[str]) -> Overlap:
    """Score each text against its one reference. ROUGE ignores case and does not stem."""
    return Matches(texts, references).score(np.ones(len(texts), int))


class Matches:
    """What each text shares with its reference, counted once so that resampling is cheap."""

    def __init__(self, texts: Sequence[str], references: Sequence[str]) -> None:
        if len(texts) != len(references) or not texts:
            raise InputError(
                f"scoring needs one reference a text, not {len(references)} for {len(texts)}"
            )
        texts, references = (
            [unicodedata.normalize("NFKC", text) for text in side] for side in (texts, references)
        )
        pairs = [
            (_WORDS.findall(text.casefold()), _WORDS.findall(reference.casefold()))
            for text, reference in zip(texts, references, strict=True)
        ]
        spaced_texts, spaced_references = (
            [" ".join(_WORDS_AND_SIGNS.findall(text)) for text in side]
            for side in (texts, references)
        )
        self._rouge = np.array(
            [(_rouge_n(*p, n=1), _rouge_n(*p, n=2), _rouge_l(*p)) for p in pairs]
        )
        # The two halves of sacrebleu's `corpus_score`, as its own significance tests call them.
        bleu, chrf = BLEU(tokenize="none", force=True), CHRF()
        self._counted = [
            (bleu, np.array(bleu._extract_corpus_statistics(spaced_texts, [spaced_references]))),
            (chrf, np.array(chrf._extract_corpus_statistics(texts, [references]))),
        ]

    def score(self, times: Indices) -> Overlap:
        """The scores of the set in which each text counts this many times."""
        whole = (
            metric._compute_score_from_stats((times @ counts).tolist()).score
            for metric, counts in self._counted
        )
        return Overlap(*(times @ self._rouge / times.sum()).tolist(), *whole)


def _rouge_n(text: list[str], reference: list[str], n: int) -> float:
    written, wanted = (
        Counter(tuple(words[start : start + n]) for start in range(len(words) - n + 1))
        for words in (text, reference)
    )
    return _f1((written & wanted).total(), written.total(), wanted.total())


def _rouge_l(text: list[str], reference: list[str]) -> float:
    """The longest common subsequence, a row of its table at a time as bits (Hyyrö, 2004)."""
    places: dict[str, int] = {}
    for place, word in enumerate(reference):
        places[word] = places.get(word, 0) | 1 << place
    row = ones = (1 << len(reference)) - 1
    for word in text:
        matched = row & places.get(word, 0)
        row = (row + matched | row - matched) & ones
    return _f1(len(reference) - row.bit_count(), len(text), len(reference))


def _f1(shared: int, written: int, wanted: int) -> float:
    return 200 * shared / (written + wanted) if shared else 0.0
