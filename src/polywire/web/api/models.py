"""The shapes that several endpoints share."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Generic, Self, TypeVar

from fastapi import Query
from pydantic import BaseModel, ConfigDict, Field

from polywire import records
from polywire.newsroom import results
from polywire.newsroom.filtering import FilterOptions
from polywire.newsroom.room import Newsroom
from polywire.records import Kind
from polywire.reports.display import is_web_address
from polywire.store import items
from polywire.web import limits

T = TypeVar("T")

Id = Annotated[str, Field(min_length=1, max_length=limits.ID_CHARACTERS)]
Text = Annotated[str, Field(max_length=limits.TEXT_CHARACTERS)]
Name = Annotated[str, Field(max_length=200)]
Limit = Annotated[int, Field(ge=1, le=limits.RESULTS_A_PAGE)]


class Sent(BaseModel):
    """A misspelt field is an error, and an id may be written as a number."""

    model_config = ConfigDict(
        extra="forbid", coerce_numbers_to_str=True, use_attribute_docstrings=True
    )


class Given(BaseModel):
    model_config = ConfigDict(from_attributes=True, use_attribute_docstrings=True)


class Problem(Given):
    code: str
    """One for each status, such as `not_found`."""
    message: str


class Refusal(Given):
    """Every error has this shape."""

    error: Problem


class Page(Given, Generic[T]):
    data: list[T]
    next_cursor: str | None
    """Pass it as `cursor` for the next page. Null on the last."""


class Listed(Given, Generic[T]):
    data: list[T]


class Listing(Sent):
    limit: Limit = 20
    cursor: Name | None = None
    """The last page's `next_cursor`."""
    lang: list[Name] = Field([], max_length=200)
    """Codes or names. Repeatable."""
    source: list[Name] = Field([], max_length=200)
    """Repeatable."""
    since: Name | None = None
    """A date, or a period back such as `36h` or `7d`."""
    until: Name | None = None
    """The same. A day without a time is included."""
    tone: list[Name] = Field([], max_length=20)
    """Such as `negative`. Repeatable."""

    @property
    def filters(self) -> FilterOptions:
        return FilterOptions(
            lang=self.lang, source=self.source, since=self.since, until=self.until, tone=self.tone
        )


ListingQuery = Annotated[Listing, Query()]


class Document(Sent):
    """An article or a post. It needs a title or a text; markup is taken out."""

    id: Id | None = None
    title: Text | None = None
    text: Text | None = None
    lang: Name | None = None
    """Detected if left out."""
    published: datetime | None = None
    """UTC unless it names a zone."""
    source: Name | None = None
    url: Annotated[str, Field(max_length=8000)] | None = None
    kind: Kind = "article"


def as_records(documents: Sequence[Document]) -> list[dict[str, object]]:
    return [document.model_dump(mode="json", exclude_none=True) for document in documents]


class Tone(Given):
    label: str
    probabilities: dict[str, float]


class Item(Given):
    """A stored article or post, as plain text."""

    key: int
    """polywire's own number for it, never reused."""
    id: str
    """As its site, file or feed gave it."""
    title: str
    text: str
    lang: str
    published: datetime | None
    source: str
    url: str
    """An http or https address, or empty."""
    kind: Kind
    story: int | None
    """Null until it is linked, and for a post that reacts to no story."""
    duplicate_of: int | None
    """The key of the item that it copies."""
    tone: Tone | None

    @classmethod
    def of_each(cls, room: Newsroom, stored: Sequence[items.Item]) -> list[Self]:
        tones = room.get_tones([item.key for item in stored])
        return [
            cls(
                key=item.key,
                id=item.article.id,
                title=item.article.title,
                text=item.article.text,
                lang=item.article.lang,
                published=item.article.published,
                source=item.article.source,
                url=web_address(item.article),
                kind=item.article.kind,
                story=item.story,
                duplicate_of=item.duplicate_of,
                tone=Tone.model_validate(tones[item.key]) if item.key in tones else None,
            )
            for item in stored
        ]


def web_address(article: records.Article) -> str:
    return article.url if is_web_address(article.url) else ""


class Recommendation(Given):
    story: int
    item: Item
    """The story's article that suits the reader."""
    reason: str
    score: float
    """It compares only with the others of its list."""

    @classmethod
    def listed(cls, room: Newsroom, found: Sequence[results.Recommendation]) -> Listed[Self]:
        pairs = zip(found, Item.of_each(room, [each.item for each in found]), strict=True)
        return Listed(
            data=[
                cls(story=r.story, item=item, reason=r.reason, score=r.score) for r, item in pairs
            ]
        )


class Changes(Given):
    """What was stored. It is found by word at once, and gets its story in the background."""

    added: int
    edited: int
    unchanged: int
    unusable: int
    """Rows of a file that are malformed or have no text."""
    too_old: int
    """Past the newsroom's retention period."""
    failures: list[results.Failure]
    """A feed that could not be read now. It is tried again."""
