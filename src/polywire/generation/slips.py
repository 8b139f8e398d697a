"""Accidental translation: output that is not in the language of its input."""

from polywire.records import UNKNOWN_LANGUAGE
from polywire.text.language import detect_language

# CLD2 takes the members of a group for each other, and calls Nigerian Pidgin English.
_LOOK_ALIKES = "en,pcm,sco id,ms bs,hr,sr da,nn,no rn,rw cs,sk es,gl gl,pt ss,xh,zu ak,tw"
_GROUPS = [set(group.split(",")) for group in _LOOK_ALIKES.split()]


def look_alike(first: str, second: str) -> bool:
    return first == second or any({first, second} <= group for group in _GROUPS)


def slipped_into(output: str, lang: str, source: str) -> str | None:
    """The other language that `output` is clearly in, if any."""
    if lang == UNKNOWN_LANGUAGE:
        return None
    found = detect_language(output, hint=lang)
    if found == UNKNOWN_LANGUAGE or look_alike(found, lang):
        return None
    # A language that the detector lacks gets a neighbour's name, in the source as in the output.
    return None if found == detect_language(source) else found


def can_tell_slips(lang: str, source: str) -> bool:
    """False where English output would pass unnoticed, because the source is taken for English."""
    return lang == "en" or (lang != UNKNOWN_LANGUAGE and detect_language(source) != "en")
