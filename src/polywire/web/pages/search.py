"""The search page."""

from http import HTTPStatus
from typing import Annotated, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field
from starlette.responses import Response

from polywire.errors import InputError
from polywire.newsroom.results import Hit
from polywire.newsroom.room import Newsroom
from polywire.store import tones
from polywire.text.language import language_name
from polywire.web.pages.news import A_PAGE
from polywire.web.rendering import render
from polywire.web.site import Anyone, runs_in

router = APIRouter()

_PAGES = 8


class SearchForm(BaseModel):
    """A field that is left empty filters nothing."""

    q: str = ""
    lang: str = ""
    source: str = ""
    since: str = ""
    until: str = ""
    tone: str = ""
    kind: Literal["", "article", "post"] = ""
    page: int = Field(1, ge=1, le=_PAGES)

    @property
    def as_query(self) -> str:
        return urlencode(self.model_dump(exclude_defaults=True, exclude={"page"}))

    @property
    def is_filtered(self) -> bool:
        return bool(self.model_dump(exclude_defaults=True, exclude={"q", "page"}))

    def hits(self, room: Newsroom) -> list[Hit]:
        """The same depth for every page, so that all are cut from one ranking."""
        if not self.q.strip():
            return []
        return room.search(
            self.q,
            _PAGES * A_PAGE,
            lang=self.lang or None,
            source=self.source.strip() or None,
            since=self.since or None,
            until=self.until or None,
            tone=self.tone or None,
            kind=self.kind or None,
        )


@router.get("/search")
@runs_in("search")
def search_page(visit: Anyone, form: Annotated[SearchForm, Query()]) -> Response:
    try:
        found, problem = form.hits(visit.room), ""
    except InputError as error:
        found, problem = [], str(error)
    groups = _by_story(found)
    shown = groups[(form.page - 1) * A_PAGE : form.page * A_PAGE]
    with visit.view() as view:
        stories = view.digests(best.item.story for best, *_ in shown if best.item.story)
        counts = view.edition.language_counts() if view.edition else []
        labels = tones.labels(view.db)
    return render(
        visit,
        "search.html",
        HTTPStatus.BAD_REQUEST if problem else HTTPStatus.OK,
        form=form,
        problem=problem,
        groups=shown,
        stories={digest.story: digest for digest in stories},
        tones=visit.room.get_tones(best.item.key for best, *_ in shown),
        languages=[(code, language_name(code)) for code, _ in counts],
        labels=[(label, label.capitalize()) for label in labels],
        has_more=len(groups) > form.page * A_PAGE,
    )


def _by_story(hits: list[Hit]) -> list[list[Hit]]:
    groups: dict[int, list[Hit]] = {}
    for hit in hits:
        groups.setdefault(hit.item.story or -hit.item.key, []).append(hit)
    return [_languages_first(group) for group in groups.values()]


def _languages_first(group: list[Hit]) -> list[Hit]:
    """The best hit of each language, and then the rest."""
    best = {hit.item.article.lang: hit for hit in reversed(group)}
    return sorted(group, key=lambda hit: best[hit.item.article.lang] is not hit)
