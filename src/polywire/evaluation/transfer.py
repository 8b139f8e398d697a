"""One log's articles in other languages, for zero-shot transfer."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from polywire.errors import InputError
from polywire.recommend.lists import Flags
from polywire.recommend.news import News
from polywire.records import UNKNOWN_LANGUAGE, Article, Indices
from polywire.sources.clicks.reading import read_news
from polywire.sources.inputs import Inputs
from polywire.text.language import normalize_language


@dataclass(frozen=True)
class Edition:
    """The articles in one language or a mix of two."""

    language: str
    news: News
    is_translation: bool = False


def editions(
    news: News, candidates: Indices, translations: Mapping[str, Inputs], log_name: str
) -> Iterator[Edition]:
    """The original `en` and, for each translation `zh`, three more.

    In `zh` everything is translated. In `en>zh` only the candidates are, and in `en+zh` half of
    all articles, so that histories and candidates are both mixed.
    """
    languages = Counter(lang for lang in news.languages if lang != UNKNOWN_LANGUAGE)
    home = max(languages, key=languages.__getitem__, default=UNKNOWN_LANGUAGE)
    # Every file is read first, so that a wrong one fails before any is encoded.
    translated = [_read(code, file, news, log_name) for code, file in translations.items()]
    yield Edition(home, news)
    offered = np.bincount(candidates, minlength=len(news)) > 0
    half = np.random.default_rng(0).random(len(news)) < 0.5
    for code, articles in zip(translations, translated, strict=True):
        yield Edition(code, news.worded_as(articles), is_translation=True)
        yield Edition(f"{home}>{code}", _partly(news, articles, offered))
        yield Edition(f"{home}+{code}", _partly(news, articles, half))


def _read(code: str, file: Inputs, news: News, log_name: str) -> list[Article]:
    lang = normalize_language(code)
    if lang == UNKNOWN_LANGUAGE:
        raise InputError(f"{code!r} is not a language's code or name")
    found = read_news(file).select([article.id for article in news.articles], log_name)
    return [replace(article, lang=lang) for article in found.articles]


def _partly(news: News, translations: list[Article], chosen: Flags) -> News:
    triples = zip(news.articles, translations, chosen, strict=True)
    return news.worded_as([other if swap else own for own, other, swap in triples])
