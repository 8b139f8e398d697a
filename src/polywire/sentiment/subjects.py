"""Finding where a text mentions a subject, by any of its names."""

import unicodedata
from collections.abc import Iterable

import regex

from polywire.errors import InputError
from polywire.text.terms import is_unspaced

# "US" and "WHO" are ordinary words in small letters. Longer acronyms are often written "Nato".
_LONGEST_EXACT_ACRONYM = 3
_LETTER = (
    r"[[\p{L}\p{M}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}"
    r"\p{Myanmar}]]"
)
# Arabic and Hebrew join "and", "in", "to" and the like to the front of a name.
_JOINED_PARTICLES = "[وفبلكובלמהשכ]{0,2}"
# A Russian or Ukrainian name trades its own ending for that of its case.
_CYRILLIC_STEM = regex.compile(r"(\p{Cyrillic}{4,}?)(?:ий|ый|ая|[аяйь])?")
_CASE_ENDING = "(?:[аяуюеиыіїйь]|[оеєыи]м|[оеи]й|[оеє]ю|ого|ому|ый|ая|ую)?"
_WITHOUT_ACCENTS = {
    code: unicodedata.normalize("NFD", chr(code))[0]
    for code in (*range(0xC0, 0x250), *range(0x1E00, 0x1F00))
} | str.maketrans("’ёЁıłŁøØđĐ", "'еЕilLoOdD")


class Subject:
    """Names match whole words, whatever their case and accents. `*` stands for any ending."""

    def __init__(self, names: Iterable[str]) -> None:
        patterns = []
        for name in sorted(names, key=len, reverse=True):
            plain = unicodedata.normalize("NFC", name).translate(_WITHOUT_ACCENTS).strip()
            if not plain.replace("*", "").strip():
                raise InputError("a name of the subject is empty")
            patterns.append(_pattern(plain))
        self._names = regex.compile("|".join(patterns), regex.V1)

    def spans(self, text: str) -> list[tuple[int, int]]:
        """The start and end of each mention in `text`, which is in composed form (NFC)."""
        return [found.span() for found in self._names.finditer(text.translate(_WITHOUT_ACCENTS))]


def _pattern(name: str) -> str:
    is_acronym = name.isupper() and sum(map(str.isalpha, name)) <= _LONGEST_EXACT_ACRONYM
    body = r"[\s_]*".join(map(_word_pattern, name.split()))
    start = "" if is_unspaced(name[0]) else f"(?<!{_LETTER}){_JOINED_PARTICLES}"
    end = "" if is_unspaced(name[-1]) else f"(?!{_LETTER})"
    return f"{start}(?{'' if is_acronym else 'i'}:{body}){end}"


def _word_pattern(word: str) -> str:
    if word.endswith("*"):
        return regex.escape(word.rstrip("*")) + f"{_LETTER}*"
    if stem := _CYRILLIC_STEM.fullmatch(word):
        return stem[1] + _CASE_ENDING
    return regex.escape(word)
