"""Accidental translation: output that is not in the language of its input."""

import unicodedata
from collections import Counter

from polywire.records import UNKNOWN_LANGUAGE
from polywire.text.language import detect_language

# CLD2 takes the members of a group for each other, and calls Nigerian Pidgin English.
_LOOK_ALIKES = "en,pcm,sco id,ms bs,hr,sr da,nn,no rn,rw cs,sk es,gl gl,pt ss,xh,zu ak,tw"
_GROUPS = [set(group.split(",")) for group in _LOOK_ALIKES.split()]
# Japanese is written in three scripts, and a headline may use any one of them.
_KANA = {"HIRAGANA": "CJK", "KATAKANA": "CJK"}
_CHARACTERS_READ = 500


def look_alike(first: str, second: str) -> bool:
    return first == second or any({first, second} <= group for group in _GROUPS)


def slipped_into(output: str, lang: str, source: str) -> str | None:
    """The other language that `output` is clearly in, if any: "und" if only its script tells."""
    if lang == UNKNOWN_LANGUAGE:
        return None
    written, read = _scripts(output), _scripts(source)
    if written and read and read.most_common(1)[0][0] not in written:
        found = detect_language(output)
        return None if look_alike(found, lang) else found
    found = detect_language(output, hint=lang)
    if found == UNKNOWN_LANGUAGE or look_alike(found, lang):
        return None
    # A language that the detector lacks gets a neighbour's name, in the source as in the output.
    return None if found == detect_language(source) else found


def can_tell_slips(lang: str, source: str) -> bool:
    """False where English output would pass unnoticed, because the source is taken for English."""
    return lang == "en" or (lang != UNKNOWN_LANGUAGE and detect_language(source) != "en")


def _scripts(text: str) -> Counter[str]:
    """How many letters are in each script, with which a letter's Unicode name begins."""
    letters = filter(str.isalpha, unicodedata.normalize("NFKC", text[:_CHARACTERS_READ]))
    names = (unicodedata.name(letter, "").partition(" ")[0] for letter in letters)
    return Counter(_KANA.get(name, name) for name in names)
