"""Choose sentences for centrality, position and novelty. The constants are round and hand-set."""

from collections import Counter
from collections.abc import Sequence, Set
from math import fsum, sqrt

from polywire.briefs.candidates import Candidate, stems_of
from polywire.briefs.reference import is_aside
from polywire.records import Article

# A headline is an editor's own summary: its words count as those of several sentences,
# and the sentence under it was written to tell the event.
_HEADLINE_WEIGHT = 5
_UNDER_HEADLINE = 1.3
_POSITION_POWER = 0.15
# Under 0.5 leans to fuller sentences, up to about sixty English words.
_LENGTH_POWER = 0.4
_COMFORTABLE_BYTES = 400
_ASIDE = 0.5
# Staying with an article reads better, so another has to have more to say.
_ANOTHER_ARTICLE = 0.8
# A sentence with a smaller share of new words is a repeat.
_LEAST_NOVELTY = 0.5


def choose(pool: Sequence[Candidate], articles: Sequence[Article], count: int) -> list[Candidate]:
    """Up to `count` whole sentences of the articles, in reading order. Fewer if the rest repeat."""
    worth = _worth_of_stems(pool, articles)
    form = {candidate: _form(candidate) for candidate in pool if candidate.whole}
    chosen: list[Candidate] = []
    said: set[str] = set()

    while len(chosen) < count:
        cited = {id(articles[0]), *(id(candidate.article) for candidate in chosen)}
        scores = {
            candidate: form[candidate]
            * fsum(map(worth.__getitem__, candidate.stems - said))
            * novelty**2
            * (1 if id(candidate.article) in cited else _ANOTHER_ARTICLE)
            for candidate in form
            if (novelty := _novelty(candidate, said)) >= _LEAST_NOVELTY
            and _can_follow(candidate, chosen)
        }
        if not scores:
            break
        best = max(scores, key=scores.__getitem__)
        chosen.append(best)
        said |= best.stems
    return in_reading_order(chosen)


def _worth_of_stems(pool: Sequence[Candidate], articles: Sequence[Article]) -> dict[str, float]:
    """Centrality: a word is worth its mentions elsewhere, with diminishing returns."""
    mentions = Counter(stem for candidate in pool for stem in candidate.stems)
    for article in articles:
        mentions.update(dict.fromkeys(stems_of(article.title), _HEADLINE_WEIGHT))
    return {stem: sqrt(times - 1) for stem, times in mentions.items()}


def _form(candidate: Candidate) -> float:
    """How much a sentence's place, length and voice suit a brief, whatever it says."""
    return float(
        (1 + candidate.position) ** -_POSITION_POWER
        * (_UNDER_HEADLINE if candidate.position == 0 and candidate.article.title else 1)
        * len(candidate.stems) ** -_LENGTH_POWER
        * min(1, _COMFORTABLE_BYTES / len(candidate.text.encode()))
        * (_ASIDE if is_aside(candidate.text) else 1)
    )


def _novelty(candidate: Candidate, said: Set[str]) -> float:
    """By letters, so that short function words count for little."""
    return 1 - len("".join(candidate.stems & said)) / len("".join(candidate.stems))


def _can_follow(candidate: Candidate, chosen: Sequence[Candidate]) -> bool:
    article, position = candidate.article, candidate.position
    if candidate.leans:
        return any(other.article is article and other.position == position - 1 for other in chosen)
    # Every article opens by telling the event, in words of its own. Once is enough.
    retells = position == 0 and article.title and chosen and chosen[0].article is not article
    return not retells


def in_reading_order(chosen: Sequence[Candidate]) -> list[Candidate]:
    """Each article's sentences together and in its own order; the best article first."""
    articles = [id(candidate.article) for candidate in chosen]
    return sorted(chosen, key=lambda c: (articles.index(id(c.article)), c.position))
