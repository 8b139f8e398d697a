"""Damage to a text, in any script: words deleted at random, or a cut through its middle."""

import numpy as np
import regex

# TSDAE's best share, which NaSE keeps.
DELETED = 0.6
_IDEOGRAPHS = r"\p{Han}\p{Hiragana}\p{Katakana}"
_UNSPACED_LETTERS = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
# Where no space marks words, a run of about a word's length stands in. \X keeps marks on letters.
_WORD = regex.compile(
    rf"(?:(?=[{_IDEOGRAPHS}])\X){{1,2}}\s*"
    rf"|(?:(?=[{_UNSPACED_LETTERS}])\X){{1,4}}\s*"
    rf"|[^\s፡{_IDEOGRAPHS}{_UNSPACED_LETTERS}]+[\s፡]*"
)


def halves(text: str) -> tuple[str, str]:
    words = _WORD.findall(text)
    return "".join(words[: len(words) // 2]).strip(), "".join(words[len(words) // 2 :]).strip()


def delete_words(text: str, random: np.random.Generator) -> str:
    """What is left in order, and always at least one word."""
    words = _WORD.findall(text) or [text]
    draws = random.random(len(words))
    kept = (draws >= DELETED) | (draws == draws.max())
    return "".join(word for word, keep in zip(words, kept, strict=True) if keep).strip()
