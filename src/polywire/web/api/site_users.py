"""Recommendations for a site's own users, in its own item ids."""

from datetime import UTC, datetime
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Path, Query
from pydantic import Field, field_validator

from polywire.newsroom import audience
from polywire.store import readers
from polywire.web import limits
from polywire.web.api.models import Given, Id, Listed, Recommendation, Sent
from polywire.web.api.readers import Choice
from polywire.web.site import Owner, runs_in

router = APIRouter(tags=["A site's users"])

_FIRST_YEAR = 1990
User = Annotated[str, Path(min_length=1, max_length=limits.USER_CHARACTERS)]


class Click(Sent):
    user: str = Field(min_length=1, max_length=limits.USER_CHARACTERS)
    item: Id
    time: datetime | None = None
    """Now, if left out. UTC unless it names a zone."""

    @field_validator("time")
    @classmethod
    def _in_range(cls, time: datetime | None) -> datetime | None:
        if time and time.year < _FIRST_YEAR:
            raise ValueError(f"a click cannot be from before {_FIRST_YEAR}")
        return time.replace(tzinfo=time.tzinfo or UTC) if time else None


class Clicks(Sent):
    clicks: list[Click] = Field(min_length=1, max_length=limits.CLICKS)


class Recorded(Given):
    recorded: int
    unknown_items: list[str]
    """Ids that name no item, or several. Their clicks were left out."""


class History(Choice):
    history: list[Id] = Field([], max_length=limits.HISTORY)
    """The ids of what was read, oldest first. Unknown ones are passed over."""


@router.post("/clicks")
@runs_in("writing")
def record_clicks(visit: Owner, body: Clicks) -> Recorded:
    """Note what your users have read. Sending a click twice does no harm. Owners only."""
    clicks = [audience.Click(click.user, click.item, click.time) for click in body.clicks]
    unknown = set(audience.record_clicks(visit.room.database, clicks))
    recorded = sum(click.item not in unknown for click in clicks)
    return Recorded(recorded=recorded, unknown_items=sorted(unknown))


@router.get("/users/{user:path}/recommendations")
@runs_in("reading")
def recommend_to_user(
    visit: Owner, user: User, query: Annotated[Choice, Query()]
) -> Listed[Recommendation]:
    """A user with no clicks gets what is widely covered and read. Owners only."""
    found = visit.room.recommending.recommend(audience.reader_of(user), query.limit, query.filters)
    return Recommendation.listed(visit.room, found)


@router.post("/recommendations")
@runs_in("reading")
def recommend_after_history(visit: Owner, body: History) -> Listed[Recommendation]:
    """For an anonymous visitor. Nothing is stored. Owners only."""
    with visit.room.database.reading() as db:
        known = audience.keys_of(db, body.history)
    keys = [known[item] for item in body.history if item in known]
    found = visit.room.recommending.recommend_after(keys, body.limit, body.filters)
    return Recommendation.listed(visit.room, found)


@router.delete("/users/{user:path}", status_code=HTTPStatus.NO_CONTENT)
@runs_in("writing")
def erase_user(visit: Owner, user: User) -> None:
    """Delete a user's id and clicks. An unknown user is no error. Owners only."""
    with visit.room.database.writing() as db:
        readers.remove(db, audience.reader_of(user))
