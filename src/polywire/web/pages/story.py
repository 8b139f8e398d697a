"""One story or one item, and what the reader says about it."""

from contextlib import suppress
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Form
from starlette.background import BackgroundTask
from starlette.exceptions import HTTPException
from starlette.responses import Response

from polywire.newsroom import dossier
from polywire.newsroom.desk import Action
from polywire.newsroom.digests import Digest, Spread
from polywire.web.pages.news import A_PAGE, PageNumber, pictures
from polywire.web.refusals import looking_up
from polywire.web.rendering import redirect, referring_path, render
from polywire.web.site import Anyone, Number, Visit, runs_in

router = APIRouter()

_SENTENCES, _RELATED, _REACTIONS = 4, 6, 12


@router.get("/stories/{story}")
@runs_in("reading")
def story_page(visit: Anyone, story: Number, page: PageNumber = 1, lang: str = "") -> Response:
    with visit.view() as view:
        with looking_up():
            digest = view.story(story, _SENTENCES)
        if digest.story != story:
            return redirect(visit, f"/stories/{digest.story}")
        articles = [at for at in digest.articles if lang in ("", at.lang)]
        folded = dossier.fold_copies(articles)
        folded.sort(key=lambda group: group[0].lang not in view.languages)
        posts = dossier.fold_copies(sorted(digest.posts, key=lambda post: -post.seconds))
        near = view.nearest(digest, view.reader.languages or view.guess)[:_RELATED]
        response = render(
            visit,
            "story.html",
            digest=digest,
            angles=dossier.angles(view.db, digest),
            generated=dossier.generated_brief(view.db, digest),
            reports=dossier.load_reports(view.db, folded[(page - 1) * A_PAGE : page * A_PAGE]),
            listed=len(articles),
            originals=len(folded),
            reactions=dossier.load_reports(view.db, posts[:_REACTIONS]),
            posts=Spread.of(digest.posts),
            related=view.digests((other for other, _ in near)),
            pictures=pictures(visit, view, [digest]),
            lang=lang,
            page=page,
            has_more=len(folded) > page * A_PAGE,
        )
    return _marking_read(response, visit, digest)


@router.get("/items/{key}")
@runs_in("reading")
def item_page(visit: Anyone, key: Number) -> Response:
    with looking_up():
        item = visit.room.get_item(key)
    with visit.view() as view:
        found = view.digests([item.story] if item.story else [])
    tone = visit.room.get_tones([key]).get(key)
    response = render(visit, "item.html", item=item, tone=tone, digests=found)
    return _marking_read(response, visit, found[0]) if found else response


@router.post("/stories/{story}/marks")
@runs_in("writing")
def mark_story(visit: Anyone, story: Number, mark: Annotated[Action, Form()]) -> Response:
    with visit.view() as view, looking_up():
        digest = view.story(story)
    visit.site.desk.mark(visit.reader, digest, mark)
    back = referring_path(visit)
    # Back on its own page, the story would be read again.
    if mark == "unread" and back.startswith(("/stories/", "/items/")):
        back = "/"
    return redirect(visit, f"{back}#story-{digest.story}")


def _marking_read(response: Response, visit: Visit, digest: Digest) -> Response:
    """After the page has gone, since an import may hold the file. No other site can cause it."""
    headers = visit.request.headers
    is_readers_wish = headers.get("sec-fetch-site", "none") in ("same-origin", "none")
    is_news = digest.unread or not digest.mark.is_read
    if is_readers_wish and is_news and "sec-purpose" not in headers:
        response.background = BackgroundTask(_mark_read, visit, digest)
    return response


async def _mark_read(visit: Visit, digest: Digest) -> None:
    with suppress(HTTPException):  # The lane is full.
        mark = partial(visit.site.desk.mark, visit.reader, digest, "read")
        await visit.site.lanes["writing"].run(mark)
