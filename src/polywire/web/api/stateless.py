"""The file commands for a batch of texts. Nothing is stored."""

from http import HTTPStatus

from fastapi import APIRouter
from pydantic import Field
from starlette.exceptions import HTTPException

from polywire.briefs.writing import brief_story, summarize_article
from polywire.newsroom.receiving import read_records
from polywire.records import Article
from polywire.stories.assembling import assemble
from polywire.stories.linking import link_stories
from polywire.web import limits
from polywire.web.api.models import Document, Given, Listed, Name, Sent, Tone, as_records
from polywire.web.api.stories import Passage, Sentences
from polywire.web.site import Anyone, runs_in

router = APIRouter(prefix="/analyze", tags=["Without storing"])


class Batch(Sent):
    items: list[Document] = Field(min_length=1, max_length=limits.ITEMS)

    @property
    def articles(self) -> list[Article]:
        return read_records(as_records(self.items)).articles


class StoryBatch(Batch):
    breadth: float = Field(0, ge=-1, le=1)
    """From -1 for narrow stories to 1 for broad ones."""


class SentimentBatch(Batch):
    about: list[Name] = Field([], max_length=100)
    """Names of a subject. Then only the sentences that mention it count."""


class SummaryBatch(Batch):
    sentences: Sentences = 3


class Placed(Given):
    id: str
    story: int
    """1 is the biggest."""
    lang: str
    duplicate_of: str | None


class FoundStory(Given):
    story: int
    headline: str
    brief: list[Passage]


class Grouping(Given):
    data: list[Placed]
    """One for each item, in order."""
    stories: list[FoundStory]


class Scored(Given):
    id: str
    tone: Tone | None
    """Null if the subject is not mentioned."""
    evidence: list[str]
    """The sentences that mention the subject."""


class Summary(Given):
    id: str
    summary: str


@router.post("/stories")
@runs_in("models")
def find_stories(visit: Anyone, body: StoryBatch) -> Grouping:
    """Group items by event, across languages, and brief each story."""
    articles = body.articles
    linking = link_stories(articles, visit.room.encoding.encoder(), breadth=body.breadth)
    numbers = linking.story + 1
    originals = [articles[row].id if row >= 0 else None for row in linking.duplicate_of]
    placed = [
        Placed(id=article.id, story=story, lang=article.lang, duplicate_of=original)
        for article, story, original in zip(articles, numbers.tolist(), originals, strict=True)
    ]
    stories = [
        FoundStory(story=story.id, headline=brief.headline, brief=Passage.of_each(brief))
        for story in assemble(articles, numbers, linking.duplicate_of, linking.match)
        for brief in [brief_story(story)]
    ]
    return Grouping(data=placed, stories=stories)


@router.post("/sentiment")
@runs_in("models")
def score_sentiment(visit: Anyone, body: SentimentBatch) -> Listed[Scored]:
    """Each item's tone, by the newsroom's classifier."""
    if (model := visit.room.toning.model()) is None:
        raise HTTPException(HTTPStatus.CONFLICT, "tone is switched off in this newsroom")
    articles = body.articles
    scored = [
        Scored(
            id=article.id,
            tone=Tone.model_validate(tone) if tone else None,
            evidence=list(tone.evidence) if tone else [],
        )
        for article, tone in zip(articles, model.score(articles, body.about), strict=True)
    ]
    return Listed[Scored](data=scored)


@router.post("/summaries")
@runs_in("models")
def summarize(visit: Anyone, body: SummaryBatch) -> Listed[Summary]:
    """Each item's best sentences, word for word."""
    found = [Summary(id=a.id, summary=summarize_article(a, body.sentences)) for a in body.articles]
    return Listed[Summary](data=found)
