"""Whether a text is written in its language's script."""

from functools import cache

import polars as pl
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
_NOT_PROSE = r"https?://\S+|[@#]\w+"


def in_wrong_script(texts: pl.Series, language: str) -> pl.Series:
    """Never true for a language whose script is not on record."""
    wrong = pl.zeros(len(texts), pl.Boolean, eager=True)
    if not (own := _letters(language)):
        return wrong
    starts = texts.str.head(_CHARACTERS_READ)
    mixed = starts.str.contains(rf"[\p{{L}}--{own}]").arg_true()
    letters = starts.gather(mixed).str.replace_all(rf"{_NOT_PROSE}|\P{{L}}", "")
    right = letters.str.replace_all(f"[^{own}]+", "").str.len_bytes()
    return wrong.scatter(mixed, right < _LEAST_SHARE * letters.str.len_bytes())


@cache
def _letters(language: str) -> str | None:
    """A character class for polars' regular expressions."""
    if language == UNKNOWN_LANGUAGE or language not in LIKELY_SUBTAGS:
        return None
    likeliest = LIKELY_SUBTAGS[language].split("-")[1]
    scripts = _MIXTURES.get(likeliest, likeliest).split()
    scripts += [script for script, codes in _ALSO.items() if language in codes.split()]
    letters = "[" + "".join(rf"\p{{sc={script}}}" for script in scripts) + "]"
    # A few of CLDR's scripts are not in Unicode.
    return None if pl.Series([""]).str.contains(letters, strict=False).has_nulls() else letters
