"""The recipe's examples by language, and the part that is held out."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from polywire.generation.tasks import Example
from polywire.progress import log
from polywire.records import UNKNOWN_LANGUAGE
from polywire.text.language import language_name

ByLanguage: TypeAlias = Mapping[str, Sequence[Example]]

_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.05, 100
# A detector mislabels about one text in a hundred, and such strays are not a requested language.
_STRAY_SHARE, _MOST_STRAYS = 0.01, 20


def by_language(examples: Iterable[Example]) -> dict[str, list[Example]]:
    groups: dict[str, list[Example]] = {}
    for example in examples:
        groups.setdefault(example.lang, []).append(example)
    fewest = min(_MOST_STRAYS, _STRAY_SHARE * sum(map(len, groups.values())))
    strays = [lang for lang in groups if len(groups[lang]) < fewest or lang == UNKNOWN_LANGUAGE]
    if strays:
        counts = ", ".join(f"{len(groups[lang])} in {language_name(lang)}" for lang in strays)
        log.warning("left out, as too few or of no known language: %s", counts)
    return {lang: groups[lang] for lang in sorted(groups) if lang not in strays}


def hold_out(groups: ByLanguage) -> tuple[ByLanguage, list[Example]]:
    """Examples to train on and to validate on. Questions about one passage stay together."""
    kept, held = {}, []
    for lang, examples in groups.items():
        texts = sorted({e.text for e in examples}, key=lambda t: (zlib.crc32(t.encode()), t))
        apart = set(texts[: min(_MOST_HELD_OUT, int(_HELD_OUT_SHARE * len(texts)))])
        kept[lang] = [example for example in examples if example.text not in apart]
        held += [example for example in examples if example.text in apart][:_MOST_HELD_OUT]
    return kept, held
