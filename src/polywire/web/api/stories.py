"""Stories, with their briefs and their coverage."""

from datetime import datetime
from typing import Annotated, Self

from fastapi import APIRouter, Query
from pydantic import Field

from polywire.briefs.writing import MOST_SENTENCES, Brief
from polywire.newsroom import dossier, ranking
from polywire.newsroom.digests import Digest, Telling, load_digests
from polywire.newsroom.filtering import read_filters
from polywire.newsroom.room import MAX_RESULTS
from polywire.store import items
from polywire.web.api.models import Given, Item, Limit, Listing, Name, Page, Sent, web_address
from polywire.web.refusals import looking_up
from polywire.web.site import Anyone, Number, runs_in

router = APIRouter(tags=["Stories"])

_RELATED = 10
Sentences = Annotated[int, Field(ge=1, le=MOST_SENTENCES)]


class Passage(Given):
    """Sentences that one article supplied, word for word."""

    text: str
    id: str
    source: str
    url: str

    @classmethod
    def of_each(cls, brief: Brief) -> list[Self]:
        cited = ((passage.text, passage.article) for passage in brief.passages)
        return [cls(text=t, id=a.id, source=a.source, url=web_address(a)) for t, a in cited]


class Story(Given):
    id: int
    """It lasts. After a merge, the old id gives the surviving story."""
    headline: str
    lang: str
    """Of the headline and the brief."""
    lead: int
    """The key of the article that gave the headline."""
    brief: list[Passage]
    articles: int
    posts: int
    sources: dict[str, int]
    """Articles by source, largest first."""
    languages: dict[str, int]
    tone: dict[str, int]
    """Articles by label."""
    first: datetime
    latest: datetime

    @classmethod
    def of(cls, digest: Digest, **more: object) -> Self:
        return cls(
            id=digest.story,
            headline=digest.brief.headline,
            lang=digest.lead.article.lang,
            lead=digest.lead.key,
            brief=Passage.of_each(digest.brief),
            articles=digest.spread.size,
            posts=len(digest.posts),
            sources=dict(digest.spread.sources),
            languages=dict(digest.spread.languages),
            tone=digest.spread.tones,
            first=digest.first,
            latest=digest.latest,
            **more,
        )


class Generated(Given):
    """A model's own words. Show the label wherever you show the text."""

    text: str
    label: str


class StoryInFull(Story):
    tone_by_language: dict[str, dict[str, int]]
    related: list[int]
    """Recent stories on its subject, nearest first."""
    generated: Generated | None
    """Only for a top story of a newsroom that has a generator."""


class StoryListing(Listing):
    sentences: Sentences = 2
    """In each brief."""


class Wording(Sent):
    lang: list[Name] = Field([], max_length=200)
    """For the headline and the brief, best first. Repeatable."""
    sentences: Sentences = 3


class Paging(Sent):
    limit: Limit = 20
    cursor: Name | None = None


@router.get("/stories")
@runs_in("reading")
def list_stories(visit: Anyone, query: Annotated[StoryListing, Query()]) -> Page[Story]:
    """By breadth and freshness of coverage: of the last three days, unless `since` says more."""
    filters = visit.room.read_filters(query.filters)
    with visit.room.database.reading() as db:
        ids, cursor = visit.site.rankings.page(
            "stories",
            lambda: ranking.top_story_ids(db, filters, MAX_RESULTS),
            query.cursor,
            query.limit,
        )
        telling = Telling(languages=filters.languages, sentences=query.sentences)
        found = load_digests(db, ids, telling)
    return Page[Story](data=[Story.of(digest) for digest in found], next_cursor=cursor)


@router.get("/stories/{id}")
@runs_in("reading")
def get_story(visit: Anyone, id: Number, query: Annotated[Wording, Query()]) -> StoryInFull:
    """One story. Asking for it does not mark it as read."""
    languages = read_filters({"lang": query.lang}).languages
    with visit.site.desk.view("", languages) as view:
        with looking_up():
            digest = view.story(id, query.sentences)
        angles = dossier.angles(view.db, digest)
        generated = dossier.generated_brief(view.db, digest)
        near = view.nearest(digest, ())[:_RELATED]
    tones = {angle.lead.article.lang: angle.spread.tones for angle in angles}
    related = [story for story, _ in near]
    return StoryInFull.of(digest, tone_by_language=tones, related=related, generated=generated)


@router.get("/stories/{id}/items")
@runs_in("reading")
def list_story_items(visit: Anyone, id: Number, query: Annotated[Paging, Query()]) -> Page[Item]:
    """A story's articles and copies, best match first, and then its posts."""
    with visit.view() as view, looking_up():
        digest = view.story(id)
    keys = [member.key for member in digest.articles + digest.posts]
    shown, cursor = visit.site.rankings.page("members", lambda: keys, query.cursor, query.limit)
    with visit.room.database.reading() as db:
        found = items.get(db, shown)
    return Page[Item](data=Item.of_each(visit.room, found), next_cursor=cursor)
