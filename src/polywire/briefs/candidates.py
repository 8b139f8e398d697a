"""The sentences of an article that a brief could use."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import regex

from polywire.briefs.furniture import is_furniture, without_dateline
from polywire.briefs.reference import hides_its_speaker, leans_on_previous
from polywire.records import Article
from polywire.text.sentences import paragraphs, split_paragraph
from polywire.text.terms import words

# Cutting words short is the one stemmer that works in every language with endings.
_STEM_LETTERS = 5
# Under this, a sentence is a caption, a date or an exclamation.
_FEWEST_STEMS = 5
# A dateline may come after a byline and a photo credit.
_DATELINE_PARAGRAPHS = 4
# Anything longer is a table or a list run together. It also bounds the work on a whole book.
LONGEST_SENTENCE = 800

_FULL_STOP = regex.compile(
    r"(?<=(?:\p{Sentence_Terminal}(?<!\.\.)|፡፡|::)[\p{Pe}\p{Quotation_Mark} ]{0,4})"
)
_LANGUAGES_WITHOUT_FULL_STOP = frozenset({"th", "lo", "bo", "dz"})
_PAIRS = ("()", "«»", "「」", "（）")


@dataclass(frozen=True, slots=True, eq=False)
class Candidate:
    text: str
    article: Article
    position: int
    """Among the article's sentences, counting from its first whole one."""
    stems: frozenset[str]
    whole: bool
    """False for a subheading, a caption, or a sentence or quotation that is cut off."""
    leans: bool
    """True if it makes sense only after the sentence before it."""


def stems_of(text: str) -> frozenset[str]:
    return frozenset().union(*map(_stems_between_spaces, text.split()))


@lru_cache(maxsize=2**17)
def _stems_between_spaces(token: str) -> tuple[str, ...]:
    return tuple(word[:_STEM_LETTERS] for word in words(token))


def candidates(article: Article, most: int) -> list[Candidate]:
    """The article's first `most` sentences of news."""
    found: list[Candidate] = []
    position = 0
    for text in islice(_news_sentences(article, most * LONGEST_SENTENCE), most):
        stems = stems_of(text)
        whole = len(stems) >= _FEWEST_STEMS and _is_complete(text, article)
        if position > 0 and article.kind == "article" and hides_its_speaker(text, article.lang):
            whole = False
        leans = whole and bool(found) and leans_on_previous(text, article.lang)
        found.append(Candidate(text, article, position, stems, whole, leans))
        # A short sentence in the body still parts a pronoun from the sentence before that.
        position += whole or position > 0
    return found


def _news_sentences(article: Article, characters: int) -> Iterator[str]:
    for number, paragraph in enumerate(paragraphs(article.text[:characters])):
        opens = number < _DATELINE_PARAGRAPHS and article.kind == "article"
        news = without_dateline(paragraph) if opens else paragraph
        for sentence in split_paragraph(news, article.lang):
            if not is_furniture(sentence, article.lang):
                yield sentence


def _is_complete(text: str, article: Article) -> bool:
    needs_stop = article.kind == "article" and article.lang not in _LANGUAGES_WITHOUT_FULL_STOP
    return (
        len(text) <= LONGEST_SENTENCE
        and (not needs_stop or _FULL_STOP.match(text, len(text)) is not None)
        and sum(map(text.count, '"“”„')) % 2 == 0
        and all(text.count(pair[0]) == text.count(pair[1]) for pair in _PAIRS)
    )
