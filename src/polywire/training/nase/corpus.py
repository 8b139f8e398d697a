"""The texts and pairs of an adaptation, and the part of them that is held out."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from polywire.errors import InputError
from polywire.evaluation.bitext import unambiguous
from polywire.records import UNKNOWN_LANGUAGE
from polywire.sources.columns import Columns
from polywire.sources.corpus import read_corpus
from polywire.sources.inputs import Inputs, Sources
from polywire.sources.parallel import Bitext, TextTable, gather_bitexts
from polywire.text.language import detect_language
from polywire.text.sentences import split_sentences

_HELD_OUT_SHARE = 0.1
_MOST_HELD_OUT = 250
_FEWEST_HELD_OUT = 2


@dataclass(frozen=True)
class Corpus:
    texts: dict[str, list[str]] = field(default_factory=dict)
    """Sentences without a translation, by language."""
    bitexts: list[Bitext] = field(default_factory=list)

    def sides(self) -> dict[str, list[str]]:
        """Both sides of the pairs, by language."""
        found: dict[str, list[str]] = {}
        for bitext in self.bitexts:
            for language, texts in zip(bitext.languages, zip(*bitext.pairs), strict=False):  # noqa: B905
                found.setdefault(language, []).extend(texts)
        return found

    def everything(self) -> Iterator[str]:
        for texts in (*self.texts.values(), *self.sides().values()):
            yield from texts

    def without(self, other: "Corpus") -> "Corpus":
        """Less every text and pair that repeats a text of `other`."""
        taken = set(other.everything())
        texts = {code: [t for t in own if t not in taken] for code, own in self.texts.items()}
        bitexts = [
            replace(bitext, pairs=[pair for pair in bitext.pairs if taken.isdisjoint(pair)])
            for bitext in self.bitexts
        ]
        return Corpus(
            {code: own for code, own in texts.items() if own}, [b for b in bitexts if b.pairs]
        )

    def held_out(self) -> "Corpus":
        """Some pairs, or without any some texts. Their hashes choose them, so every run agrees."""
        bitexts = [
            replace(bitext, pairs=sorted(bitext.pairs, key=lambda pair: _hash(pair[0]))[:count])
            for bitext in map(unambiguous, self.bitexts)
            if (count := _held_out_count(len(bitext.pairs)))
        ]
        if bitexts:
            return Corpus(bitexts=bitexts)
        texts = {
            code: sorted(set(own), key=_hash)[:count]
            for code, own in self.texts.items()
            if (count := _held_out_count(len(own)))
        }
        if self.bitexts or not texts:
            fewest = round(_FEWEST_HELD_OUT / _HELD_OUT_SHARE)
            kind = "pairs" if self.bitexts else "sentences"
            raise InputError(f"the corpus is too small: a language needs {fewest} {kind}")
        return Corpus(texts)


def load_corpus(
    inputs: Inputs | Sources, columns: Columns | None = None, sides: Sequence[str] = ()
) -> Corpus:
    """Each input may be parallel or not. Articles are split into sentences."""
    texts: dict[str, list[str]] = {}

    def pair_tables() -> Iterator[TextTable]:
        for table in read_corpus(inputs, columns, sides):
            if len(table.texts) == 2:
                yield table
                continue
            for row, (text, code) in enumerate(zip(*table.texts, *table.languages, strict=True)):
                if row not in table.errors:
                    language = detect_language(text) if code == UNKNOWN_LANGUAGE else code
                    texts.setdefault(language, []).extend(split_sentences(text, language))

    return Corpus(texts, gather_bitexts(pair_tables()))


def _held_out_count(size: int) -> int:
    count = min(int(_HELD_OUT_SHARE * size), _MOST_HELD_OUT)
    return count if count >= _FEWEST_HELD_OUT else 0


def _hash(text: str) -> tuple[int, str]:
    return zlib.crc32(text.encode()), text
