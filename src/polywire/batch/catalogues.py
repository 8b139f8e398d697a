"""Choosing a ranker's encoder, and encoding a log's articles with it."""

import os
from collections.abc import Sequence
from typing import TypedDict, Unpack

import numpy as np

from polywire.batch.vector_cache import cached_vectors
from polywire.inference.centring import centre
from polywire.inference.encoder import Encoder
from polywire.recommend.catalogue import Catalogue
from polywire.recommend.news import News
from polywire.records import Floats
from polywire.sources.clicks.log import ImpressionLog, Log
from polywire.sources.clicks.reading import NewsFile
from polywire.sources.ranker_folder import NamedRanker
from polywire.stories.encoding import story_encoder, story_text


class EncoderOptions(TypedDict, total=False):
    encoder: str | os.PathLike[str] | None
    """A hub name or a folder. Left out, it is a trained ranker's own, or else LaBSE."""
    pooling: str | None
    precision: str
    device: str


def open_encoder(ranker: NamedRanker | None = None, **options: Unpack[EncoderOptions]) -> Encoder:
    """It reads what the newsroom's reads. Merging a headline's few tokens would cost 0.5 AUC."""
    for unknown in options.keys() - EncoderOptions.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {unknown!r}")
    model, pooling = options.get("encoder"), options.get("pooling")
    if ranker and ranker.trained_on:
        own = ranker.trained_on
        # A ranker that carries its tuned encoder has no use for the one that it started from.
        is_own = not model or ranker.carries_encoder
        model, pooling = (own.model, own.pooling) if is_own else (model, pooling or own.pooling)
    precision, device = options.get("precision", "auto"), options.get("device", "cpu")
    encoder = story_encoder(model, fast=False, pooling=pooling, precision=precision, device=device)
    if ranker:
        ranker.check(encoder)
    return encoder


def news_of(log: Log, file: NewsFile) -> News:
    """The log's articles in its numbering. A site can also recommend what nobody has clicked."""
    ids = log.article_ids
    if isinstance(log, ImpressionLog):
        return file.select(ids, log.name)
    file.select(ids, log.name)
    return file.select(list(dict.fromkeys([*ids, *(a.id for a in file.news.articles)])), log.name)


def make_catalogue(news: News, encoder: Encoder, *, headlines: bool = False) -> Catalogue:
    texts = [story_text(article) for article in news.articles]
    raw, vectors = _encoded(texts, news.languages, encoder)
    titles = [article.title or text for article, text in zip(news.articles, texts, strict=True)]
    alone = _encoded(titles, news.languages, encoder)[1] if headlines else vectors
    return Catalogue(news, raw, vectors, alone)


def _encoded(texts: list[str], languages: Sequence[str], encoder: Encoder) -> tuple[Floats, Floats]:
    rows = [row for row, text in enumerate(texts) if text]
    raw, centred = np.zeros((2, len(texts), encoder.dimension), np.float32)
    if rows:
        raw[rows] = found = cached_vectors(encoder, [texts[row] for row in rows])
        centred[rows] = centre(found, [languages[row] for row in rows], encoder)
    return raw, centred
