"""Cutting texts into the pieces that a model reads, so that nothing is left unread."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from tokenizers import Tokenizer

from polywire.records import UNKNOWN_LANGUAGE, Article
from polywire.sentiment.subjects import Subject
from polywire.text.language import detect_language
from polywire.text.posts import with_placeholders
from polywire.text.sentences import split_sentences

# A text with more characters for each token that would fit is not worth trying whole.
_MOST_CHARACTERS_A_TOKEN = 20


@dataclass(frozen=True, slots=True)
class Piece:
    ids: list[int]
    """With the model's first and last token."""
    marks: list[bool]
    """Which of them name the subject."""

    @property
    def type_ids(self) -> list[int]:
        return [0] * len(self.ids)

    def __len__(self) -> int:
        return len(self.ids)


class Cutter:
    """Makes pieces of at most `max_tokens`. A text without words has none."""

    def __init__(self, tokenizer_for: Callable[[list[str]], Tokenizer], max_tokens: int) -> None:
        self._tokenizer_for = tokenizer_for
        self._first, self._last = tokenizer_for([]).encode("").ids
        self._room = max_tokens - 2

    def whole(self, articles: Sequence[Article]) -> list[list[Piece]]:
        """One piece for a text that fits, and runs of whole sentences for one that does not."""
        texts = [with_placeholders(_encodable(article.content)) for article in articles]
        longest = self._room * _MOST_CHARACTERS_A_TOKEN
        tried = self._ids([text if len(text) <= longest and _shows(text) else "" for text in texts])
        return [
            self._packed([ids])
            if len(text) <= longest and len(ids) <= self._room
            else self._packed(self._ids(list(filter(_shows, _sentences(text, article.lang)))))
            for article, text, ids in zip(articles, texts, tried, strict=True)
        ]

    def about(self, article: Article, subject: Subject) -> tuple[list[str], list[Piece]]:
        """The sentences that mention the subject, and their pieces."""
        content = unicodedata.normalize("NFC", _encodable(article.content))
        evidence: list[str] = []
        pieces: list[Piece] = []
        # An article often opens by repeating its headline.
        for sentence in dict.fromkeys(_sentences(content, article.lang)):
            text = with_placeholders(sentence, keep=subject.spans)
            if spans := subject.spans(text):
                evidence.append(sentence)
                pieces += (piece for piece in self.marked(text, spans) if any(piece.marks))
        return evidence, pieces

    def marked(self, text: str, spans: Sequence[tuple[int, int]]) -> Iterator[Piece]:
        """The pieces of a sentence, with the tokens in these spans of characters marked."""
        encoding = self._tokenizer_for([text]).encode(text, add_special_tokens=False)
        inside = {place for start, end in spans for place in range(start, end)}
        marks = [not inside.isdisjoint(range(*offsets)) for offsets in encoding.offsets]
        ids = encoding.ids
        for start in range(0, len(ids), self._room):
            part = slice(start, start + self._room)
            yield Piece([self._first, *ids[part], self._last], [False, *marks[part], False])

    def _ids(self, texts: list[str]) -> list[list[int]]:
        encodings = self._tokenizer_for(texts).encode_batch_fast(texts, add_special_tokens=False)
        return [encoding.ids for encoding in encodings]

    def _packed(self, sentences: list[list[int]]) -> list[Piece]:
        runs: list[list[int]] = []
        for ids in sentences:
            if runs and len(runs[-1]) + len(ids) <= self._room:
                runs[-1] += ids
            else:
                runs += (ids[at : at + self._room] for at in range(0, len(ids), self._room))
        return [Piece([self._first, *run, self._last], [False] * (len(run) + 2)) for run in runs]


def _sentences(text: str, lang: str) -> list[str]:
    return split_sentences(text, detect_language(text) if lang == UNKNOWN_LANGUAGE else lang)


def _encodable(text: str) -> str:
    """A lone surrogate is not Unicode, and the tokenizer refuses it."""
    return text.encode(errors="replace").decode()


def _shows(text: str) -> bool:
    """Whether there is more than spaces and invisible marks, of which XLM-R makes tokens too."""
    return any(character.isprintable() and not character.isspace() for character in text)
