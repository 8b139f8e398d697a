"""Which language a text is in, and one code for each language however it is named."""

import re
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache

import pycld2

from polywire.errors import InputError
from polywire.records import UNKNOWN_LANGUAGE
from polywire.text.small_words import language_by_small_words

# Time grows with length, so the start of a text is tried first, and more only if it leaves doubt.
_FIRST_CHARACTERS = 200
_MOST_CHARACTERS = 1500
# Links and handles are in Latin letters whatever the language.
_NOT_LANGUAGE = re.compile(r"https?://\S+|@\w+")
_CYRILLIC = re.compile("[а-яА-Я]")
# CLD2 misses about one Russian headline in ten, calling it unknown or a neighbouring language.
# For each such answer: letters that point to Russian instead, and letters that rule Russian out.
_RUSSIAN_SIGNS = {
    UNKNOWN_LANGUAGE: ("[а-я]{3}", "[ђ-џґ-ӿ]"),
    "sr": ("[йщъыьэюяё]", "[ђјљњћџ]"),
    "mk": ("[йщъыьэюяё]", "[ѓѕјљњќџ]"),
    "uk": ("[ъыэё]", "[ґєії]"),
    "be": ("[ищъ]", "[іў]"),
    "bg": ("[ыэё]", "ѝ"),
}
# Codes that CLD2 spells the old way, and close variants that it cannot tell apart.
_PREFERRED = {"iw": "he", "jw": "jv", "nb": "no", "fil": "tl", "zh-Hant": "zh"}
# CLD2's "unknown" and Pig Latin; ISO's "several", "uncoded" and "no language"; X's "emoji only".
_NO_LANGUAGE = {"un", "xx", "xxx", "zzp", "mul", "mis", "zxx", "art"}
_CODE = re.compile(r"[a-z]{2,3}(?:[-_][a-z0-9]+)*", re.IGNORECASE)


def detect_language(text: str, hint: str = UNKNOWN_LANGUAGE) -> str:
    """The code of a text's language, or "und". A `hint` decides where the text leaves doubt."""
    code, reliable = _guess(text[:_FIRST_CHARACTERS])
    if not reliable and len(text) > _FIRST_CHARACTERS:
        code, reliable = _guess(text[:_MOST_CHARACTERS])
    if not reliable:
        if hint != UNKNOWN_LANGUAGE:
            return hint
        sample = text[:_MOST_CHARACTERS]
        lean = {"hintLanguageHTTPHeaders": "ru"} if _CYRILLIC.search(sample) else {}
        code, _ = _guess(sample, bestEffort=True, **lean)
    if len(text) <= _FIRST_CHARACTERS and (code == "en" or not reliable):
        least = 2 if code == "en" else 3
        code = language_by_small_words(_NOT_LANGUAGE.sub(" ", text), least) or code
    if code in _RUSSIAN_SIGNS:
        sample = text[:_MOST_CHARACTERS].lower()
        russian, other = _RUSSIAN_SIGNS[code]
        if re.search(russian, sample) and not re.search(other, sample):
            return "ru"
    return code


def detect_languages(texts: Sequence[str]) -> list[str]:
    """Many texts' languages. CLD2 releases the GIL, so a second thread halves the time."""
    half = len(texts) // 2
    with ThreadPoolExecutor(1) as helper:
        first = helper.submit(list, map(detect_language, texts[:half]))
        second = list(map(detect_language, texts[half:]))
        return [*first.result(), *second]


def _guess(sample: str, **options: object) -> tuple[str, bool]:
    if "@" in sample or "://" in sample:
        sample = _NOT_LANGUAGE.sub(" ", sample)
    try:
        reliable, _, guesses = pycld2.detect(sample, isPlainText=True, **options)
    except (pycld2.error, ValueError):
        # CLD2 rejects control characters. They are rare, and looking for them first is slow.
        sample = "".join(c if c.isprintable() else " " for c in sample)
        reliable, _, guesses = pycld2.detect(sample, isPlainText=True, **options)
    return _settle(guesses[0][1]), reliable


@cache
def _settle(code: str) -> str:
    if code in _NO_LANGUAGE or code.startswith("xx-"):
        return UNKNOWN_LANGUAGE
    return _PREFERRED.get(code, code)


@lru_cache(maxsize=4096)
def normalize_language(code_or_name: str) -> str:
    """The shortest ISO 639 code for "pt-BR", "deu", "ENGLISH" or "Français"; otherwise "und"."""
    written = code_or_name.strip()
    if not written:
        return UNKNOWN_LANGUAGE
    if code := _detector_codes().get(written.casefold()):
        return _settle(code)
    import langcodes

    try:
        if _CODE.fullmatch(written):
            language = langcodes.Language.get(re.split("[-_]", written)[0])
        else:
            language = langcodes.find(written)
    except (LookupError, ValueError):
        return UNKNOWN_LANGUAGE
    code = language.prefer_macrolanguage().language
    # qaa to qtz are for private use: X marks posts of only hashtags or links with them.
    if code is None or not language.is_valid() or (len(code) == 3 and "qaa" <= code <= "qtz"):
        return UNKNOWN_LANGUAGE
    return _settle(code)


def read_languages(given: str | Iterable[str] | None) -> tuple[str, ...]:
    """The codes of languages that a user named, as a list or with commas: "de,French"."""
    lists = (given,) if isinstance(given, str) else given or ()
    names = [name for written in lists for name in written.split(",")]
    for name in names:
        if normalize_language(name) == UNKNOWN_LANGUAGE != name:
            raise InputError(f"{name!r} is not a language's code or name")
    return tuple(map(normalize_language, names))


@cache
def _detector_codes() -> dict[str, str]:
    """CLD2's own codes and names, which GDELT's exports use too."""
    detected = set(pycld2.DETECTED_LANGUAGES)
    return {
        spelling.casefold(): code
        for name, code in pycld2.LANGUAGES
        if name in detected
        for spelling in (name, code)
    }


@lru_cache(maxsize=4096)
def language_name(code: str) -> str:
    """The language's name in English."""
    import langcodes

    code = normalize_language(code)
    return "Unknown" if code == UNKNOWN_LANGUAGE else langcodes.Language.get(code).language_name()
