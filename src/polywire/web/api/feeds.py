"""Feeds and uploaded files."""

from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Form, UploadFile
from pydantic import Field
from starlette.responses import Response

from polywire.newsroom import receiving
from polywire.newsroom.receiving import Upload
from polywire.newsroom.results import Feed
from polywire.sources.columns import Columns, DateOrder
from polywire.web import subscribing
from polywire.web.api.models import Changes, Given, Listed, Sent
from polywire.web.refusals import looking_up
from polywire.web.site import Number, Owner, runs_in

router = APIRouter(tags=["Feeds and files"])

Column = Annotated[str | None, Form(description="Left out, it is found by its usual names.")]


class NewFeed(Sent):
    url: str = Field(min_length=1, max_length=8000)
    """Of a feed, or of a site that has one."""
    full_text: bool = False
    """Also fetch the page behind each entry."""


class Uploaded(Given):
    changes: Changes
    feeds: int
    """How many an OPML list names. They are fetched in the background."""


@router.get("/feeds")
@runs_in("reading")
def list_feeds(visit: Owner) -> Listed[Feed]:
    """Every feed and its health. Owners only."""
    return Listed[Feed](data=visit.room.get_feeds())


@router.post("/feeds", status_code=HTTPStatus.CREATED)
@runs_in("imports")
def add_feed(visit: Owner, body: NewFeed) -> Changes:
    """Subscribe, and fetch at once. A feed that cannot be reached now is kept. Owners only."""
    return Changes.model_validate(subscribing.follow(visit.site, body.url, body.full_text))


@router.delete("/feeds/{id}", status_code=HTTPStatus.NO_CONTENT)
@runs_in("imports")
def remove_feed(visit: Owner, id: Number) -> None:
    """Unsubscribe, and delete the items that nothing else lists. Owners only."""
    with looking_up():
        visit.room.remove_feed(id)
    visit.site.background.catch_up()


@router.get("/feeds.opml", response_class=Response)
@runs_in("reading")
def export_feeds(visit: Owner) -> Response:
    """The feeds as OPML, without passwords and tokens. Owners only."""
    return subscribing.opml_response(visit.site)


@router.post("/uploads", status_code=HTTPStatus.ACCEPTED)
@runs_in("imports")
def upload_file(
    visit: Owner,
    file: UploadFile,
    title_column: Column = None,
    text_column: Column = None,
    date_order: Annotated[DateOrder | None, Form()] = None,
) -> Uploaded:
    """An OPML list, or a table of articles in any format that polywire reads. Owners only."""
    columns = Columns(title=title_column, text=text_column, date_order=date_order)
    changes, feeds = subscribing.upload(visit.site, file, columns)
    return Uploaded(changes=Changes.model_validate(changes), feeds=feeds)


@router.get("/uploads")
@runs_in("reading")
def list_uploads(visit: Owner) -> Listed[Upload]:
    """The tables that were uploaded. Owners only."""
    return Listed[Upload](data=receiving.get_uploads(visit.room.database))


@router.delete("/uploads/{id}", status_code=HTTPStatus.NO_CONTENT)
@runs_in("imports")
def remove_upload(visit: Owner, id: Number) -> None:
    """Delete the items that only this file gave. Owners only."""
    with looking_up():
        receiving.remove_upload(visit.room.database, id)
    visit.site.background.catch_up()
