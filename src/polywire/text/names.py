"""Names reduced to their consonants, so that Koeman meets Куман and Trump meets ترامب."""

import re
from collections.abc import Sequence

from anyascii import anyascii

_LETTERS_KEPT = 4
# In order: spellings of one sound become one letter, and what transliterations disagree on goes.
_RULES = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in [
        (r"[^a-z\n]", ""),
        (r"dzh|dj|zh|j", "g"),
        (r"kh", "h"),
        (r"ph", "f"),
        (r"sch|sh|tch|ch|c(?=[eiy])|ts|z", "s"),
        (r"[cq]", "k"),
        (r"x", "ks"),
        (r"p", "b"),
        (r"w", "v"),
        (r"(?<=.)[aeiouyhv]+", ""),
        (r"^[eiouy]", "a"),
        (r"(.)\1+", r"\1"),
    ]
]


def skeletons(names: Sequence[str]) -> list[str]:
    """Each name's first consonants in Latin letters. Endings, which inflect, are left off."""
    text = "\n".join(map(anyascii, names)).lower()
    for pattern, replacement in _RULES:
        text = pattern.sub(replacement, text)
    return [line[:_LETTERS_KEPT] for line in text.split("\n")] if names else []
