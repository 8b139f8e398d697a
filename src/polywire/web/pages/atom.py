"""Atom feeds of the reader's lists, for any feed reader."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import blake2b
from http import HTTPStatus
from typing import Annotated, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Form, Query
from starlette.responses import Response

from polywire.errors import InputError
from polywire.newsroom.digests import Digest
from polywire.records import Article
from polywire.sources.opml import NOT_XML
from polywire.web.pages.account import shown_once
from polywire.web.pages.news import A_PAGE
from polywire.web.pages.search import SearchForm
from polywire.web.rendering import render, templates
from polywire.web.site import Anyone, Visit, runs_in

router = APIRouter()

_TITLES = {"top": "Top stories", "for-you": "For you", "blind-spots": "Blind spots"}
_SENTENCES = 3


@dataclass(frozen=True, slots=True)
class Entry:
    path: str
    """Of its page. It is also its id, so a story that grows does not come back as new."""
    article: Article
    published: datetime
    updated: datetime
    digest: Digest | None = None


@router.get("/atom/search")
@runs_in("search")
def search_feed(visit: Anyone, form: Annotated[SearchForm, Query()]) -> Response:
    if not form.q.strip():
        raise InputError("q: say what to search for")
    # An old archive's best matches would never let a new article in.
    recent = form if form.since or form.until else form.model_copy(update={"since": "7d"})
    hits = recent.hits(visit.room)[: 2 * A_PAGE] or form.hits(visit.room)[: 2 * A_PAGE]
    found = sorted((hit.item for hit in hits), key=lambda item: item.time, reverse=True)
    entries = [Entry(f"/items/{at.key}", at.article, at.time, at.time) for at in found]
    return _feed(visit, f"Search: {form.q}", f"/search?{form.as_query}", entries)


@router.get("/atom/{name}")
@runs_in("reading")
def stories_feed(visit: Anyone, name: Literal["top", "for-you", "blind-spots"]) -> Response:
    with visit.view() as view:
        if name == "top":
            found = view.digests(view.top_ids()[:A_PAGE], _SENTENCES)
        elif name == "for-you":
            found = view.digests((at.story for at in view.recommendations(A_PAGE)), _SENTENCES)
        else:
            found = [at.digest for at in view.blind_spots(view.blind_spot_ids()[:A_PAGE])]
    entries = [Entry(f"/stories/{d.story}", d.lead.article, d.first, d.latest, d) for d in found]
    return _feed(visit, _TITLES[name], "/" if name == "top" else f"/{name}", entries)


@router.post("/subscriptions")
@runs_in("writing")
def make_link(
    visit: Anyone,
    name: Annotated[Literal["top", "for-you", "blind-spots", "search"], Form()],
    query: Annotated[str, Form(max_length=8000)] = "",
) -> Response:
    """A feed reader cannot log in, so the link carries a token that opens nothing but feeds."""
    parameters = [query] if query else []
    if visit.account:
        secret = visit.site.accounts.add_token(visit.reader, "atom", _TITLES.get(name, "A search"))
        parameters.append(urlencode({"token": secret}))
    link = f"{visit.base_url}/atom/{name}?{'&'.join(parameters)}".removesuffix("?")
    return shown_once(render(visit, "secret.html", secret=link, is_link=True))


def _feed(visit: Visit, title: str, path: str, entries: Sequence[Entry]) -> Response:
    updated = max((entry.updated for entry in entries), default=datetime.fromtimestamp(0, UTC))
    template = templates(visit.site.address.prefix).get_template("atom.xml")
    text = template.render(
        site=visit.base_url, title=title, path=path, updated=updated, entries=entries
    )
    content = NOT_XML.sub("", text).encode()
    headers = {"ETag": f'"{blake2b(content, digest_size=12).hexdigest()}"'}
    if headers["ETag"] in visit.request.headers.get("if-none-match", ""):
        return Response(status_code=HTTPStatus.NOT_MODIFIED, headers=headers)
    return Response(content, headers=headers, media_type="application/atom+xml; charset=utf-8")
