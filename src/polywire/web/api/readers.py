"""The caller's own recommendations, feedback and wishes."""

from http import HTTPStatus
from typing import Annotated, Any, Self

from fastapi import APIRouter, Query
from pydantic import Field, model_validator

from polywire.errors import InputError
from polywire.newsroom import audience
from polywire.newsroom.desk import Action
from polywire.newsroom.filtering import read_filters
from polywire.store.filters import Filters
from polywire.store.readers import Reader
from polywire.web import limits
from polywire.web.api.models import Id, Limit, Listed, Name, Recommendation, Sent
from polywire.web.refusals import looking_up
from polywire.web.site import Anyone, runs_in

router = APIRouter(tags=["Your own news"])

Key = Annotated[int, Field(ge=1, le=limits.LARGEST_NUMBER)]


class Choice(Sent):
    limit: Limit = 20
    lang: list[Name] = Field([], max_length=200)
    """Only articles in these languages."""
    source: list[Name] = Field([], max_length=200)
    """Only articles from these sources."""

    @property
    def filters(self) -> Filters:
        return read_filters({"lang": self.lang, "source": self.source})


class Feedback(Sent):
    """Name a `story`, or one of its items by `item` or `key`. It holds for the whole story."""

    action: Action
    """`clear` takes a thumb back."""
    story: Key | None = None
    item: Id | None = None
    key: Key | None = None

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if [self.story, self.item, self.key].count(None) != 2:
            raise ValueError("give one of story, item and key")
        return self


class WishChanges(Sent):
    """What is left out stays as it is."""

    languages: list[Name] | None = Field(None, max_length=200)
    """Best first."""
    muted_words: list[Name] | None = Field(None, max_length=500)
    muted_sources: list[Name] | None = Field(None, max_length=500)
    variety: float | None = None
    """From 0 (best match first) to 1 (as varied as can be)."""


@router.get("/recommendations")
@runs_in("reading")
def recommend(visit: Anyone, query: Annotated[Choice, Query()]) -> Listed[Recommendation]:
    """Recent stories that you have not met. Feedback changes them at once."""
    found = visit.room.recommending.recommend(visit.reader, query.limit, query.filters)
    return Recommendation.listed(visit.room, found)


@router.post("/feedback", status_code=HTTPStatus.NO_CONTENT)
@runs_in("writing")
def give_feedback(visit: Anyone, body: Feedback) -> None:
    """Mark a story as read or unread, or give it a thumb."""
    with looking_up():
        key = audience.key_of(visit.room.database, body.item) if body.item else body.key
        story = visit.room.get_item(key).story if key else body.story
    if story is None:
        raise InputError("that item is in no story yet")
    with visit.view() as view, looking_up():
        digest = view.story(story)
    visit.site.desk.mark(visit.reader, digest, body.action, key)


@router.get("/me")
@runs_in("reading")
def get_me(visit: Anyone) -> Reader:
    """Your languages and mutes."""
    return visit.room.get_reader(visit.reader)


@router.patch("/me")
@runs_in("writing")
def change_me(visit: Anyone, body: WishChanges) -> Reader:
    """Change your languages and mutes."""
    wishes: dict[str, Any] = body.model_dump(exclude_none=True)
    return visit.room.set_reader(visit.reader, **wishes)
