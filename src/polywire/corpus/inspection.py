"""All that cleaning can learn about rows from those rows alone. This is the costly part."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from polywire.corpus.mislabelled import doubtful, in_wrong_language, is_detectable
from polywire.corpus.scripts import in_wrong_script
from polywire.corpus.sketches import Keys, Signatures, sketch
from polywire.errors import InputError
from polywire.records import UNKNOWN_LANGUAGE
from polywire.text.language import detect_language

_SKIPPABLE = ("script", "language", "near")
_IDEOGRAPH, _SYLLABLE = r"\p{Han}", r"[\p{Hangul}\p{Hiragana}\p{Katakana}\p{Ethiopic}]"


class Verdict(IntEnum):
    """In the order of the steps. A row is charged to the first that drops it."""

    KEPT = 0
    UNREADABLE = 1
    DUPLICATE = 2
    WRONG_SCRIPT = 3
    WRONG_LANGUAGE = 4
    SHORT = 5
    NEAR_DUPLICATE = 6


@dataclass(frozen=True)
class Rules:
    min_length: int = 20
    """In characters, of which an ideograph counts as three and a syllable sign as two."""
    skip: Sequence[str] = ()

    def __post_init__(self) -> None:
        for step in set(self.skip) - set(_SKIPPABLE):
            raise InputError(f"the steps to skip are {', '.join(_SKIPPABLE)}, not {step!r}")


class Texts(NamedTuple):
    """One side of some rows. A row that could not be read has an empty text."""

    texts: Sequence[str]
    languages: Sequence[str]
    """What each text is said to be in; "und" is not checked."""


@dataclass(frozen=True)
class Inspection:
    verdicts: NDArray[np.int8]
    """Before duplicates are looked for."""
    languages: list[str]
    """Each row's, as said or else as detected; of a pair, both with a hyphen."""
    hashes: Keys
    keys: Keys
    signatures: Signatures
    """These two have a row for each row that is kept so far, or none if that step is skipped."""


def inspect(sides: Sequence[Texts], rules: Rules) -> Inspection:
    """A pure function of a batch with one side, or two for parallel text."""
    columns = [pl.Series(side.texts, dtype=pl.String) for side in sides]
    labels = [pl.Series(side.languages, dtype=pl.String) for side in sides]
    faults = [_faults(*side, rules) for side in zip(columns, labels, strict=True)]
    verdicts = np.min(faults, axis=0) % len(Verdict)
    rows = pl.DataFrame({str(n): column for n, column in enumerate([*columns, *labels])})
    passed = rows.filter((verdicts == Verdict.KEPT) & ("near" not in rules.skip))
    joined = passed.select(pl.concat_str(passed.columns[: len(sides)], separator="\n"))
    keys, signatures = sketch(joined.to_series().to_list())
    return Inspection(verdicts, _languages(sides), rows.hash_rows().to_numpy(), keys, signatures)


def _languages(sides: Sequence[Texts]) -> list[str]:
    if len(sides) > 1:
        return list(map("-".join, zip(*(side.languages for side in sides), strict=True)))
    rows = zip(*sides[0], strict=True)
    return [detect_language(text) if code == UNKNOWN_LANGUAGE else code for text, code in rows]


def _faults(texts: pl.Series, languages: pl.Series, rules: Rules) -> NDArray[np.int8]:
    """Each text's first fault, or one more than the last verdict."""
    faults = np.full(len(texts), len(Verdict), np.int8)
    faults[_is_short(texts, rules.min_length)] = Verdict.SHORT
    for language in languages.unique():
        rows = (languages == language).arg_true().to_numpy()
        own = texts.gather(rows).to_list()
        checks_language = "language" not in rules.skip and is_detectable(language)
        for place in doubtful(own, language):
            if "script" not in rules.skip and in_wrong_script(own[place], language):
                faults[rows[place]] = Verdict.WRONG_SCRIPT
            elif checks_language and in_wrong_language(own[place], language):
                faults[rows[place]] = Verdict.WRONG_LANGUAGE
    faults[(texts == "").to_numpy()] = Verdict.UNREADABLE
    return faults


def _is_short(texts: pl.Series, least: int) -> NDArray[np.bool_]:
    """A text without a letter is short too."""
    lengths = texts.str.len_chars().to_numpy(writable=True)
    few = np.flatnonzero(lengths < least)
    count = texts.gather(few).str.count_matches
    lengths[few] += (2 * count(_IDEOGRAPH) + count(_SYLLABLE)).to_numpy()
    return np.asarray((lengths < least) | ~texts.str.contains(r"\p{L}").to_numpy())
