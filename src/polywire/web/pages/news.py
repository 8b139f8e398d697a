"""The pages that list stories: the front page, For you, blind spots and the reader's history."""

from collections.abc import Sequence
from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Query
from starlette.responses import Response

from polywire.newsroom import dossier
from polywire.newsroom.desk import View
from polywire.newsroom.digests import Digest
from polywire.newsroom.results import Recommendation
from polywire.store import arrivals, images, items
from polywire.web.rendering import render
from polywire.web.site import Anyone, Visit, runs_in

router = APIRouter()

A_PAGE = 24
PageNumber = Annotated[int, Query(ge=1, le=10_000)]
# Under the lead come two rows of two, beside the reader's own, and then rows of three.
_ABOVE, _PICKS, _BLIND_SPOTS, _BELOW = 5, 3, 3, 12
_HISTORY = 100 * A_PAGE


@router.get("/")
@runs_in("reading")
def front_page(visit: Anyone) -> Response:
    with visit.view() as view:
        if view.edition is None:
            arrived = items.get(view.db, arrivals.latest(view.db, A_PAGE))
            return render(visit, "welcome.html", arrived=arrived)
        ids = view.top_ids()
        above = view.digests(ids[:1], 2) + view.digests(ids[1:_ABOVE])
        unseen = [
            at for at in view.recommendations(_PICKS + _ABOVE) if at.story not in ids[:_ABOVE]
        ]
        picks = explained(view, unseen[:_PICKS])
        shown = {*ids[:_ABOVE], *(digest.story for digest, _ in picks)}
        foreign = (story for story in view.blind_spot_ids() if story not in shown)
        missed = view.blind_spots(islice(foreign, 2 * _BLIND_SPOTS))[:_BLIND_SPOTS]
        shown |= {spot.digest.story for spot in missed}
        places = list(islice((n for n, story in enumerate(ids) if story not in shown), _BELOW + 1))
        return render(
            visit,
            "front.html",
            view=view,
            above=above,
            angles=dossier.angles(view.db, above[0]) if above else [],
            picks=picks,
            below=view.digests(ids[place] for place in places[:_BELOW]),
            missed=missed,
            is_new=not view.history_ids(1),
            total=len(ids),
            following=places[_BELOW] if len(places) > _BELOW else None,
            pictures=pictures(visit, view, above),
        )


@router.get("/stories")
@runs_in("reading")
def more_stories(
    visit: Anyone, start: Annotated[int, Query(ge=0)] = 0, page: PageNumber = 1
) -> Response:
    """`start` is where the front page left off."""
    with visit.view() as view:
        ids, has_more = one_page(view.top_ids()[start:], page)
        return _listing(visit, view, "stories.html", view.digests(ids), page, has_more)


@router.get("/for-you")
@runs_in("reading")
def for_you(visit: Anyone) -> Response:
    with visit.view() as view:
        picks = explained(view, view.recommendations(A_PAGE))
        shown = pictures(visit, view, [digest for digest, _ in picks])
        is_new = not view.history_ids(1)
        return render(visit, "for_you.html", picks=picks, is_new=is_new, pictures=shown)


@router.get("/blind-spots")
@runs_in("reading")
def blind_spots(visit: Anyone, page: PageNumber = 1) -> Response:
    with visit.view() as view:
        ids, has_more = one_page(view.blind_spot_ids(), page)
        missed = view.blind_spots(ids)
        return render(
            visit, "blind_spots.html", view=view, missed=missed, page=page, has_more=has_more
        )


@router.get("/history")
@runs_in("reading")
def history(visit: Anyone, page: PageNumber = 1) -> Response:
    with visit.view() as view:
        ids, has_more = one_page(view.history_ids(_HISTORY), page)
        return _listing(visit, view, "history.html", view.digests(ids), page, has_more)


def one_page(ranking: list[int], page: int) -> tuple[list[int], bool]:
    return ranking[(page - 1) * A_PAGE : page * A_PAGE], len(ranking) > page * A_PAGE


def explained(view: View, found: Sequence[Recommendation]) -> list[tuple[Digest, Recommendation]]:
    by_story = {each.story: each for each in found}
    return [(digest, by_story[digest.story]) for digest in view.digests(by_story)]


def pictures(visit: Visit, view: View, digests: Sequence[Digest]) -> dict[int, str]:
    """By story. There are none unless the reader has turned them on."""
    found = {
        digest.story: images.first_of(view.db, [digest.lead.key, *(a.key for a in digest.articles)])
        for digest in (digests if visit.wants_images else ())
    }
    return {story: url for story, url in found.items() if url.startswith("https://")}


def _listing(
    visit: Visit, view: View, template: str, digests: list[Digest], page: int, has_more: bool
) -> Response:
    shown = pictures(visit, view, digests)
    return render(visit, template, digests=digests, page=page, has_more=has_more, pictures=shown)
