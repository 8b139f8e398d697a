"""The owner's page of feeds and files."""

from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Form, UploadFile
from starlette.responses import Response

from polywire.errors import InputError
from polywire.newsroom import receiving
from polywire.newsroom.results import Changes
from polywire.reports.display import counted
from polywire.sources.columns import Columns, DateOrder
from polywire.web import subscribing
from polywire.web.refusals import looking_up
from polywire.web.rendering import redirect, render
from polywire.web.site import Number, Owner, Visit, runs_in

router = APIRouter()

_WORST_FIRST = ("gone", "failing", "new", "ok")


@router.get("/feeds")
@runs_in("reading")
def feeds_page(visit: Owner) -> Response:
    return _page(visit)


@router.post("/feeds")
@runs_in("imports")
def add_feed(
    visit: Owner, url: Annotated[str, Form()], full_text: Annotated[bool, Form()] = False
) -> Response:
    try:
        changes = subscribing.follow(visit.site, url, full_text)
    except InputError as error:
        return _page(visit, str(error), url)
    if changes.failures:
        return redirect(visit, "/feeds", "Added, but it cannot be read now: see why below.")
    return redirect(visit, "/feeds", f"Following the feed: {_told(changes)}.")


@router.post("/uploads")
@runs_in("imports")
def upload_file(
    visit: Owner,
    file: UploadFile,
    title_column: Annotated[str | None, Form()] = None,
    text_column: Annotated[str | None, Form()] = None,
    date_order: Annotated[DateOrder | None, Form()] = None,
) -> Response:
    columns = Columns(title=title_column, text=text_column, date_order=date_order)
    try:
        changes, feeds = subscribing.upload(visit.site, file, columns)
    except InputError as error:
        return _page(visit, str(error))
    told = f"Fetching {counted(feeds, 'feed')}" if feeds else f"Read the file: {_told(changes)}"
    return redirect(visit, "/feeds", f"{told}.")


@router.post("/feeds/poll")
async def poll_now(visit: Owner) -> Response:
    visit.site.background.polling.wake()
    return redirect(visit, "/feeds", "Asking every feed that is not resting.")


@router.get("/feeds.opml")
@runs_in("reading")
def export_feeds(visit: Owner) -> Response:
    return subscribing.opml_response(visit.site)


@router.post("/feeds/{feed}/removal")
@runs_in("imports")
def remove_feed(visit: Owner, feed: Number) -> Response:
    with looking_up():
        return _removed(visit, "feed", visit.room.remove_feed(feed))


@router.post("/uploads/{upload}/removal")
@runs_in("imports")
def remove_upload(visit: Owner, upload: Number) -> Response:
    with looking_up():
        return _removed(visit, "file", receiving.remove_upload(visit.room.database, upload))


def _page(visit: Visit, problem: str = "", url: str = "") -> Response:
    feeds = visit.room.get_feeds()
    feeds.sort(key=lambda at: (_WORST_FIRST.index(at.health), (at.title or at.url).casefold()))
    uploads = receiving.get_uploads(visit.room.database)
    status = HTTPStatus.BAD_REQUEST if problem else HTTPStatus.OK
    return render(
        visit, "feeds.html", status, feeds=feeds, uploads=uploads, problem=problem, url=url
    )


def _removed(visit: Visit, what: str, items: int) -> Response:
    visit.site.background.catch_up()
    return redirect(visit, "/feeds", f"Removed the {what} and {counted(items, 'item')}.")


def _told(changes: Changes) -> str:
    others = {
        "edited": changes.edited,
        "already here": changes.unchanged,
        "unusable": changes.unusable,
        "too old to keep": changes.too_old,
    }
    parts = (f"{count:,} {what}" for what, count in others.items() if count)
    return ", ".join([counted(changes.added, "new item"), *parts])
