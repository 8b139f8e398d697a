"""Whether a text is in another language than it is said to be."""

from functools import cache

import pycld2

from polywire.records import UNKNOWN_LANGUAGE
from polywire.text.language import detect_language, normalize_language

# CLD2 often takes one of a group for another.
_ALIKE = [{"bs", "hr", "sr", "sr-ME"}, {"id", "ms"}, {"no", "nn"}, {"rw", "rn"}, {"ak", "tw"}]
_CHARACTERS_READ = 1500
# A text may quote at length, or be half names.
_LEAST_PERCENT = 30


def is_detectable(language: str) -> bool:
    return language in _detector_codes()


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
    codes = {normalize_language(code): code for name, code in pycld2.LANGUAGES if name in detected}
    codes.pop(UNKNOWN_LANGUAGE, None)
    return codes
