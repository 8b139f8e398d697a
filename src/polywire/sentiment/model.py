"""Texts to tone, by the built-in head or any sequence classifier."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from polywire.errors import InputError
from polywire.inference.classifier import Classifier
from polywire.inference.encoder import Encoder
from polywire.inference.portable import Portable
from polywire.progress import progress
from polywire.records import Article, Floats, Tone
from polywire.sentiment.built_in import BuiltInHead
from polywire.sentiment.pieces import Cutter, Piece
from polywire.sentiment.subjects import Subject
from polywire.text.posts import with_placeholders

# Enough for the engine to fill its batches with texts of one length; tokens then take 50 MB.
_CHARACTERS_AT_ONCE = 1_000_000
_TEXTS_AT_ONCE = 8192


@dataclass(frozen=True, slots=True)
class _Reading:
    tone: Tone | None = None
    only_piece: tuple[int, Floats] | None = None
    """For a text read in one piece, its number of tokens and the first one's final state."""


class ToneModel(Portable):
    """The built-in sentiment model, or the classifier that `model` names. Threads may share one.

    An `encoder` that is already loaded lends its engine to the built-in model, if it has the same
    weights. It never changes the tone.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        *,
        encoder: Encoder | None = None,
        precision: str = "auto",
        device: str = "cpu",
    ) -> None:
        self._reader = (
            BuiltInHead(encoder, precision=precision, device=device)
            if model is None
            else Classifier(os.fspath(model), precision=precision, device=device)
        )
        self._encoder = encoder
        self._cutter = Cutter(self._reader.engine.tokenizer_for, self._reader.max_tokens)
        self.labels = self._reader.labels
        self.fingerprint = self._reader.fingerprint

    def score(
        self, texts: Iterable[str | Article], about: str | Iterable[str] = ()
    ) -> list[Tone | None]:
        """Each text's tone: the mean over its pieces, by their length. An empty text has none.

        `about` names a subject, in a list or between commas. Then only the sentences that mention
        it count, and a text without any has no tone.
        """
        names = about.split(",") if isinstance(about, str) else list(about)
        subject = Subject(names) if names else None
        return [reading.tone for reading in self._read(_articles(texts), subject)]

    def embed_and_score(self, texts: Iterable[str]) -> tuple[Floats, list[Tone | None]]:
        """`encoder.encode(texts)` and `score(texts)`, in one pass where the tokens are the same."""
        if (encoder := self._encoder) is None:
            raise InputError("embedding needs an encoder: ToneModel(encoder=Encoder())")
        articles = _articles(texts)
        shares = encoder.engine is self._reader.engine and encoder.pooling.first_only
        shares = shares and not (encoder.fast or encoder.engine.manifest["default_prompt"])
        tones, shared = [], {}
        for row, reading in enumerate(self._read(articles, None)):
            tones.append(reading.tone)
            if shares and reading.only_piece:
                tokens, state = reading.only_piece
                text = articles[row].content
                if tokens <= encoder.max_tokens and with_placeholders(text) == text:
                    shared[row] = state
        vectors = np.empty((len(articles), encoder.dimension), dtype=np.float32)
        if shared:
            states = np.stack(list(shared.values()))
            vectors[list(shared)] = encoder.pooling.project(states, encoder.engine.tensors)
        others = [row for row in range(len(articles)) if row not in shared]
        vectors[others] = encoder.encode(articles[row].content for row in others)
        return vectors, tones

    def _read(self, articles: Sequence[Article], subject: Subject | None) -> Iterator[_Reading]:
        with progress("Scoring tone", len(articles)) as advance:
            for batch in _batches(articles):
                if subject:
                    cut = [self._cutter.about(article, subject) for article in batch]
                else:
                    cut = [([], pieces) for pieces in self._cutter.whole(batch)]
                # Retweets and syndicated paragraphs are read once.
                distinct = {_key(piece): piece for _, pieces in cut for piece in pieces}
                if not distinct:
                    yield from (_Reading() for _ in batch)
                    advance(len(batch))
                    continue
                share = _Share(advance, len(batch), len(distinct))
                probabilities, states = self._reader.read(list(distinct.values()), share.advance)
                places = {key: place for place, key in enumerate(distinct)}
                for evidence, pieces in cut:
                    rows = [places[_key(piece)] for piece in pieces]
                    yield self._reading(pieces, probabilities[rows], states[rows], evidence)

    def _reading(
        self, pieces: list[Piece], probabilities: Floats, states: Floats, evidence: list[str]
    ) -> _Reading:
        if not pieces:
            return _Reading()
        lengths = np.array([len(piece) - 2 for piece in pieces])
        mean = (lengths / lengths.sum()) @ probabilities
        named = dict(zip(self.labels, mean.round(6).tolist(), strict=True))
        tone = Tone(self.labels[mean.argmax()], named, tuple(evidence))
        return _Reading(tone, (len(pieces[0]), states[0]) if len(pieces) == 1 else None)


@dataclass
class _Share:
    """Moves a bar of texts as their pieces are read."""

    move: Callable[[int], object]
    texts: int
    pieces: int
    done: int = 0

    def advance(self, pieces: int) -> None:
        before, self.done = self.done, self.done + pieces
        self.move(self.done * self.texts // self.pieces - before * self.texts // self.pieces)


def _key(piece: Piece) -> tuple[int, ...]:
    return (*piece.ids, *piece.marks)


def _articles(texts: Iterable[str | Article]) -> list[Article]:
    if isinstance(texts, str):
        raise InputError("tone takes a list of texts, not one string")
    articles = [Article("", text=text) if isinstance(text, str) else text for text in texts]
    if not all(isinstance(article, Article) for article in articles):
        raise InputError("tone takes strings and Articles only; is a text missing?")
    return articles


def _batches(articles: Sequence[Article]) -> Iterator[Sequence[Article]]:
    start = characters = 0
    for end, article in enumerate(articles, 1):
        characters += len(article.title) + len(article.text)
        if characters >= _CHARACTERS_AT_ONCE or end in (start + _TEXTS_AT_ONCE, len(articles)):
            yield articles[start:end]
            start, characters = end, 0
