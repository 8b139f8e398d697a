"""polywire: a multilingual news engine."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from polywire.batch.clean import clean_corpus as clean_corpus
    from polywire.batch.generate import generate as generate
    from polywire.batch.languages import cluster_languages as cluster_languages
    from polywire.batch.pairs import score_pairs as score_pairs
    from polywire.batch.ranking import rank_impressions as rank_impressions
    from polywire.batch.read import read_articles as read_articles
    from polywire.batch.recommending import recommend_articles as recommend_articles
    from polywire.batch.report import make_report as make_report
    from polywire.batch.sentiment import score_sentiment as score_sentiment
    from polywire.batch.stories import find_stories as find_stories
    from polywire.batch.summarize import summarize as summarize
    from polywire.batch.vectors import embed as embed
    from polywire.batch.vectors import find_similar as find_similar
    from polywire.errors import PolywireError as PolywireError
    from polywire.generation.generator import Generator as Generator
    from polywire.inference.encoder import Encoder as Encoder
    from polywire.newsroom.room import Newsroom as Newsroom
    from polywire.records import Article as Article
    from polywire.records import Story as Story
    from polywire.records import Tone as Tone
    from polywire.sentiment.model import ToneModel as ToneModel
    from polywire.sources.columns import Columns as Columns

# Names load on first use, so that `polywire --help` imports no numerical library.
_HOMES = {
    "Article": "records",
    "Columns": "sources.columns",
    "Encoder": "inference.encoder",
    "Generator": "generation.generator",
    "Newsroom": "newsroom.room",
    "PolywireError": "errors",
    "Story": "records",
    "Tone": "records",
    "ToneModel": "sentiment.model",
    "clean_corpus": "batch.clean",
    "cluster_languages": "batch.languages",
    "embed": "batch.vectors",
    "find_similar": "batch.vectors",
    "find_stories": "batch.stories",
    "generate": "batch.generate",
    "make_report": "batch.report",
    "rank_impressions": "batch.ranking",
    "read_articles": "batch.read",
    "recommend_articles": "batch.recommending",
    "score_sentiment": "batch.sentiment",
    "score_pairs": "batch.pairs",
    "summarize": "batch.summarize",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'polywire' has no attribute {name!r}")
    return getattr(import_module(f"polywire.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
