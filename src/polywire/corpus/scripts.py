"""Whether a text is written in its language's script."""

from functools import cache

import regex
from langcodes.data_dicts import LIKELY_SUBTAGS

from polywire.records import UNKNOWN_LANGUAGE

# ISO 15924 codes that stand for several of Unicode's scripts, or for a style of one.
_MIXTURES = {"Hans": "Hani", "Hant": "Hani", "Jpan": "Hani Hira Kana", "Kore": "Hang Hani"}
# Languages whose news is published in these scripts as well as in CLDR's likeliest one.
_ALSO = {
    "Latn": "sr cnr kk ber zgh tzm shi tmh iu crh kr",
    "Cyrl": "az uz bs cnr sh tk crh",
    "Arab": "az uz kk ku pa ha ms ff kr",
    "Deva": "sd ks mni sat",
    "Beng": "mni",
    "Mong": "mn",
    "Nkoo": "bm man dyu",
    "Adlm": "ff",
    "Tfng": "kab ber",
}
# Of the letters' bytes, which weigh a syllable or ideograph about as much as the letters for it.
# Headlines in any script are full of Latin names, so a third is enough.
_LEAST_SHARE = 1 / 3
_CHARACTERS_READ = 400
_NOT_PROSE = regex.compile(r"https?://\S+|[@#]\w+|\P{L}")


def in_wrong_script(text: str, language: str) -> bool:
    """Never true for a language whose script is not on record."""
    foreign = _foreign_letters(language)
    if not foreign or not foreign.search(text, 0, _CHARACTERS_READ):
        return False
    letters = _NOT_PROSE.sub("", text[:_CHARACTERS_READ])
    return len(foreign.sub("", letters).encode()) < _LEAST_SHARE * len(letters.encode())


@cache
def _foreign_letters(language: str) -> "regex.Pattern[str] | None":
    if language == UNKNOWN_LANGUAGE or language not in LIKELY_SUBTAGS:
        return None
    likeliest = LIKELY_SUBTAGS[language].split("-")[1]
    scripts = _MIXTURES.get(likeliest, likeliest).split()
    scripts += [script for script, codes in _ALSO.items() if language in codes.split()]
    try:
        return regex.compile("[^" + "".join(rf"\p{{sc={s}}}" for s in scripts) + r"\P{L}]+")
    except regex.error:  # A few of CLDR's scripts are not in Unicode.
        return None
