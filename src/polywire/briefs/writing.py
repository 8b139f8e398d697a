"""A brief for one article or a whole story."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby

from polywire.briefs.candidates import LONGEST_SENTENCE, Candidate, candidates, stems_of
from polywire.briefs.headlines import headline_of, shortened
from polywire.briefs.selection import choose, in_reading_order
from polywire.errors import InputError
from polywire.records import Article, Story

DEFAULT_SENTENCES = 3
MOST_SENTENCES = 50

# News puts what matters first, and a story's best matches say what the rest do.
_SENTENCES_READ = 12
_ARTICLES_READ = 8
_SENTENCES_SEARCHED = 100
_LANGUAGES_WITHOUT_SPACES = frozenset({"zh", "ja"})


@dataclass(frozen=True, slots=True)
class Passage:
    """Sentences that one article supplied, word for word."""

    sentences: tuple[str, ...]
    article: Article

    @property
    def text(self) -> str:
        return ("" if self.article.lang in _LANGUAGES_WITHOUT_SPACES else " ").join(self.sentences)


@dataclass(frozen=True, slots=True)
class Brief:
    lead: Article
    """The article whose headline stands over the brief."""
    passages: tuple[Passage, ...]
    """In one language, each from another article. Empty if there is nothing but headlines."""

    @property
    def headline(self) -> str:
        return headline_of(self.lead)

    @property
    def text(self) -> str:
        """The passages, each followed by its number in `citations`."""
        return " ".join(f"{p.text} [{number}]" for number, p in enumerate(self.passages, 1))

    @property
    def citations(self) -> list[str]:
        """`[1] source address`, or the article's id where it has neither."""
        cited = (passage.article for passage in self.passages)
        names = (f"{a.source} {a.url}".strip() or f"article {a.id}" for a in cited)
        return [f"[{number}] {name}" for number, name in enumerate(names, 1)]

    @property
    def cells(self) -> dict[str, str]:
        """As columns of a table, which a spreadsheet can show."""
        return {"summary": self.text, "citations": "\n".join(self.citations)}


def summarize_article(article: Article, sentences: int = DEFAULT_SENTENCES) -> str:
    """The best sentences; failing that, the first scrap of news; failing that, the title."""
    pool = candidates(article, _sentences_to_read(sentences))
    if chosen := choose(_unlike(article.title, pool), [article], sentences):
        return Passage(tuple(candidate.text for candidate in chosen), article).text
    scrap = next((candidate.text for candidate in pool if candidate.stems), "")
    return shortened(scrap or article.title or article.text, LONGEST_SENTENCE)


def brief_story(
    story: Story,
    sentences: int = DEFAULT_SENTENCES,
    languages: Sequence[str] = (),
    names_subject: Callable[[str], bool] | None = None,
) -> Brief:
    """A brief in the first of `languages` that the story has text in, or else in its lead's.

    With `names_subject`, the last sentence passes that test unless the rest or the headline does.
    """
    most = _sentences_to_read(sentences)
    coverage = _originals_by_language(story, languages)
    lead = coverage[0][0]
    for articles in coverage:
        pool = [candidate for article in articles for candidate in candidates(article, most)]
        if chosen := choose(_unlike(headline_of(lead), pool), articles, sentences):
            told = [headline_of(lead), *(candidate.text for candidate in chosen)]
            if names_subject and not any(map(names_subject, told)):
                chosen = _with_mention(chosen, articles, names_subject, sentences)
            runs = groupby(chosen, key=lambda candidate: candidate.article)
            passages = (Passage(tuple(c.text for c in run), article) for article, run in runs)
            return Brief(lead, tuple(passages))
    return Brief(lead, ())


def _with_mention(
    chosen: list[Candidate],
    articles: Sequence[Article],
    names_subject: Callable[[str], bool],
    sentences: int,
) -> list[Candidate]:
    """A subject is often named far down an article, where no brief would look."""
    mentions = [
        candidate
        for article in articles
        for candidate in candidates(article, _SENTENCES_SEARCHED)
        if candidate.whole and names_subject(candidate.text)
    ]
    best = min(mentions, key=lambda candidate: candidate.leans, default=None)
    return in_reading_order([*chosen[: sentences - 1], best]) if best else chosen


def check_length(sentences: int) -> None:
    if not 1 <= sentences <= MOST_SENTENCES:
        raise InputError(f"a brief has 1 to {MOST_SENTENCES} sentences, not {sentences}")


def _sentences_to_read(sentences: int) -> int:
    check_length(sentences)
    return max(_SENTENCES_READ, 3 * sentences)


def _originals_by_language(story: Story, languages: Sequence[str]) -> list[list[Article]]:
    """Each language's best matches: the reader's languages first, and then the lead's."""
    groups: dict[str, list[Article]] = {lang: [] for lang in (*languages, story.lead.lang)}
    groups[story.lead.lang].append(story.lead)
    for article, original in zip(story.articles, story.duplicate_of, strict=True):
        if original is None and article != story.lead:
            groups.setdefault(article.lang, []).append(article)
    return [articles[:_ARTICLES_READ] for articles in groups.values() if articles]


def _unlike(headline: str, pool: Sequence[Candidate]) -> list[Candidate]:
    """Without sentences that the reader has just read as the headline."""
    said = stems_of(headline)
    return [candidate for candidate in pool if not candidate.stems <= said]
