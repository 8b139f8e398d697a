"""Words, in every script. A newsroom's search index stores them: a change needs a migration."""

import unicodedata
from functools import lru_cache

import regex

# Written without spaces or, in Korean, with particles joined to the word. ー lengthens a kana.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_LETTER = r"\p{L}\p{M}"
# In a syntax that Python's regex and polars share. Soft hyphens and joiners do not end a word.
RUN = (
    rf"[[{_UNSPACED}]&&[{_LETTER}]]+"
    r"|\d+(?:[.,]\d+)*"
    rf"|[\p{{L}}--[{_UNSPACED}]][[{_LETTER}\u00ad\u200c\u200d]--[{_UNSPACED}]]*"
)
_RUNS = regex.compile(RUN, regex.V1)
_IS_UNSPACED = regex.compile(f"[{_UNSPACED}]").match
_THOUSANDS = regex.compile(r"[.,](?=\d{3}(?!\d))")
# Marks that one writer of a word sets and the next leaves out: Arabic vowels and stretching,
# Hebrew points, Russian stress, the dot that case-folding leaves of İ, and invisible joiners.
_OPTIONAL = dict.fromkeys(
    [0x640, *range(0x64B, 0x653), *range(0x5B0, 0x5BE), 0x301, 0x307, 0xAD, 0x200C, 0x200D]
) | {ord("ё"): "е"}


def words(text: str) -> list[str]:
    """Case-folded words and numbers in order. Unspaced scripts give overlapping character pairs."""
    return [word for run in _RUNS.findall(text) for word in words_of_run(run)]


def is_unspaced(word: str) -> bool:
    return _IS_UNSPACED(word) is not None


@lru_cache(maxsize=2**16)
def words_of_run(run: str) -> tuple[str, ...]:
    """The words in one match of `RUN`."""
    if run.isascii() and run.isalpha():
        return (run.lower(),)
    if run[0].isdecimal():
        digits = "".join(str(unicodedata.decimal(c, ".")) for c in _THOUSANDS.sub("", run))
        return (digits,)
    word = unicodedata.normalize("NFKC", run).casefold().translate(_OPTIONAL)
    if len(word) > 1 and is_unspaced(word):
        return tuple(word[start : start + 2] for start in range(len(word) - 1))
    return tuple(word.split())
