"""Whether a text is in another language than it is said to be."""

from collections.abc import Sequence
from functools import cache

import pycld2

from polywire.records import UNKNOWN_LANGUAGE
from polywire.text.language import detect_language, normalize_language

# CLD2 often takes one of a group for another.
_ALIKE = [{"bs", "hr", "sr", "sr-ME"}, {"id", "ms"}, {"no", "nn"}, {"rw", "rn"}, {"ak", "tw"}]
_OPENING, _CHARACTERS_READ = 120, 1500
# A text may quote at length, or be half names.
_LEAST_PERCENT = 30


def is_detectable(language: str) -> bool:
    return language in _detector_codes()


def doubtful(texts: Sequence[str], language: str) -> list[int]:
    """The texts whose opening the detector does not confirm at a glance: usually few."""
    if not (code := _detector_codes().get(language)):
        return list(range(len(texts)))
    rows = []
    for row, text in enumerate(texts):
        try:
            sure, _, guesses = pycld2.detect(text[:_OPENING], isPlainText=True)
        except (pycld2.error, ValueError):  # A control character.
            sure = False
        if not sure or guesses[0][1] != code:
            rows.append(row)
    return rows


def in_wrong_language(text: str, language: str) -> bool:
    """Only if the detector is sure, even after it is told to expect `language`, which it knows."""
    found = detect_language(text, hint=language)
    if found == language or any({found, language} <= group for group in _ALIKE):
        return False
    sample = "".join(c if c.isprintable() else " " for c in text[:_CHARACTERS_READ])
    sure, _, guesses = pycld2.detect(
        sample, isPlainText=True, hintLanguage=_detector_codes()[language]
    )
    share = sum(percent for _, code, percent, _ in guesses if normalize_language(code) == language)
    return bool(sure) and share < _LEAST_PERCENT


@cache
def _detector_codes() -> dict[str, str]:
    """CLD2's code for each language that it can find."""
    detected = set(pycld2.DETECTED_LANGUAGES)
    known = [code for name, code in pycld2.LANGUAGES if name in detected]
    codes = {normalize_language(code): code for code in sorted(known, key=len, reverse=True)}
    codes.pop(UNKNOWN_LANGUAGE, None)
    return codes
