"""A second opinion on a headline's language, from its articles and prepositions.

CLD2 reads runs of letters, so a few names or loan words make it call about one French, Spanish,
Italian or Portuguese headline in ten English.
"""

import re
from collections import Counter

# None of another language's is also a common English word.
_SMALL_WORDS = {
    "en": "the of to in and for on with at by from is are was has have as after over it its not",
    "fr": """le la les l d un une des du de à au aux et en pour par sur dans avec est sont qui que
        qu se ne pas sa ses ce cette il ont été après contre""",
    "es": """el la los las un una de del al y en por para con que se su sus es está fue ha más
        tras sobre lo como""",
    "it": """il lo la le gli l un una di del della dei delle dell al alla all nel nella e è che per
        con su sul da dal si non ha sono dopo più""",
    "pt": """o os um uma de da dos das em na nas nos ao à e é que se por para com não foi são
        após mais pelo pela sobre""",
    "de": """der die das den dem des ein eine einen und ist sind im für von mit auf zu zum zur nach
        bei über sich nicht wird vor aus gegen""",
    "nl": "de het een en van op voor niet bij naar dat zijn aan wordt uit om",
}
_LANGUAGES_OF: dict[str, list[str]] = {}
for _code, _words in _SMALL_WORDS.items():
    for _word in _words.split():
        _LANGUAGES_OF.setdefault(_word, []).append(_code)
_WORD = re.compile(r"[\w\u0300-\u036f]+")


def language_by_small_words(text: str, least: int) -> str | None:
    """The language that has the most of them here, if that is `least` more than English has."""
    first, *rest = _WORD.findall(text) or [""]
    # In mid-sentence, La and Del are parts of names.
    votes = Counter(code for word in {first.lower(), *rest} for code in _LANGUAGES_OF.get(word, ()))
    best = max(_SMALL_WORDS, key=votes.__getitem__)
    return best if votes[best] >= votes["en"] + least else None
