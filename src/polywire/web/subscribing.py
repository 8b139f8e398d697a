"""Adding feeds and files, as the reader's forms and the API both do it."""

from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import UploadFile
from starlette.responses import Response

from polywire.newsroom import receiving
from polywire.newsroom.results import Changes
from polywire.sources.columns import Columns
from polywire.web import limits
from polywire.web.refusals import too_busy
from polywire.web.site import Site

# Someone is waiting, and a proxy gives up after a minute.
_FETCH_SECONDS = 40


def follow(site: Site, url: str, full_text: bool) -> Changes:
    address, allowed = receiving.feed_address(url), site.background.allow_private
    changes = site.room.add(
        address, allow_private=allowed, full_text=full_text, deadline=_FETCH_SECONDS, link=False
    )
    site.background.catch_up()
    return changes


def upload(site: Site, file: UploadFile, columns: Columns) -> tuple[Changes, int]:
    """Also returns how many feeds an OPML list names. They are fetched in the background."""
    check_backlog(site)
    changes, feeds = receiving.store_upload(
        site.room.database, file.filename or "", file.file, columns
    )
    if feeds:
        site.background.polling.wake()
    site.background.catch_up()
    return changes, feeds


def check_backlog(site: Site) -> None:
    if site.background.waiting >= limits.WAITING_ITEMS:
        raise too_busy("too many items are waiting to be encoded", 60)


def opml_response(site: Site) -> Response:
    with TemporaryDirectory(prefix="polywire-") as folder:
        site.room.export(path := Path(folder, "feeds.opml"))
        content = path.read_bytes()
    headers = {"Content-Disposition": 'attachment; filename="polywire-feeds.opml"'}
    return Response(content, headers=headers, media_type="text/x-opml")
