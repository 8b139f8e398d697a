"""XLM-T's treatment of tweets (Barbieri, Espinosa Anke and Camacho-Collados, 2022)."""

import re
from collections.abc import Callable

from polywire.text.terms import is_unspaced

# The paper splits on spaces alone. Any white space counts here, or a link at the end of a line
# would take the next line's first word with it.
_HANDLE = re.compile(r"(?<!\S)@\S+")
_LINK = re.compile(r"(?<!\S)http\S*")
_ANY_LINK = re.compile(r"https?://|(?<!\S)http(?!\S)")
_FEWEST_WORDS = 3


def with_placeholders(text: str, keep: Callable[[str], object] = lambda _handle: False) -> str:
    """Handles become `@user`, but for those to `keep`, and links `http`. All else stays."""
    if "@" in text:
        text = _HANDLE.sub(lambda handle: handle[0] if keep(handle[0]) else "@user", text)
    return _LINK.sub("http", text) if "http" in text else text


def suits_pretraining(text: str) -> bool:
    """The corpus filter: three or more words, and no link. Any language will do."""
    words = len(text.split(maxsplit=_FEWEST_WORDS))
    # Chinese or Thai would fail a count of spaces, so there a character counts as a word.
    enough = words >= _FEWEST_WORDS or sum(map(is_unspaced, text)) >= _FEWEST_WORDS
    return enough and not _ANY_LINK.search(text)
