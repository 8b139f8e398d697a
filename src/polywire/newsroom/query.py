"""Reading a search query. Every string is one: there is no such thing as a syntax error."""

import re
from dataclasses import dataclass

from polywire.errors import InputError
from polywire.store.words import Phrase
from polywire.text.terms import is_unspaced, words

MAX_CHARACTERS = 2000
# Beyond this a query is a passage, which meaning serves better than words that must all be there.
_MOST_PHRASES = 32
_PIECE = re.compile(r'["“„«]([^"“”„«»]*)["”“»]|([^\s"“”„«»]+)')


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    """What the encoder reads."""
    alternatives: list[list[Phrase]]
    """An item has the words if it has every phrase of one alternative."""
    required: list[list[Phrase]]
    """The same for quoted phrases alone. If there are any, no result lacks them."""


def parse_query(typed: str) -> Query:
    if len(typed) > MAX_CHARACTERS:
        raise InputError(f"a query may have at most {MAX_CHARACTERS} characters")
    plain: list[str] = []
    groups: list[list[tuple[Phrase, bool]]] = [[]]
    for quoted, bare in _PIECE.findall(typed.encode(errors="replace").decode()):
        if bare == "OR":
            groups.append([])
        elif bare != "AND":
            plain.append(quoted or bare)
            if cut := tuple(words(quoted or bare)):
                # Unspaced scripts are indexed in pairs, and one character starts many.
                open_ended = bare.endswith("*") or (len(cut[-1]) == 1 and is_unspaced(cut[-1]))
                groups[-1].append((Phrase(cut, open_ended), bool(quoted)))
    groups = [group[:_MOST_PHRASES] for group in groups if group][:_MOST_PHRASES]
    required = [[phrase for phrase, in_quotes in group if in_quotes] for group in groups]
    return Query(
        text=" ".join(plain).strip(),
        alternatives=[[phrase for phrase, _ in group] for group in groups],
        required=required if all(required) else [],
    )
