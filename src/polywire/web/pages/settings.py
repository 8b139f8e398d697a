"""A reader's languages, mutes and history."""

from dataclasses import replace
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Form
from pydantic import BaseModel
from starlette.responses import Response

from polywire.errors import InputError
from polywire.store.readers import DEFAULT_VARIETY
from polywire.web.rendering import redirect, render, set_cookie
from polywire.web.site import IMAGES_COOKIE, Anyone, Visit, runs_in

router = APIRouter()

# The longest that browsers keep a cookie.
_IMAGES_SECONDS = 400 * 24 * 3600


class SettingsForm(BaseModel):
    languages: list[str] = []
    other_language: str = ""
    first_language: str = ""
    muted_words: str = ""
    muted_sources: str = ""
    variety: float = DEFAULT_VARIETY
    images: bool = False


@router.get("/settings")
@runs_in("reading")
def settings_page(visit: Anyone) -> Response:
    return render_settings(visit)


@router.post("/settings")
@runs_in("writing")
def save_settings(visit: Anyone, form: Annotated[SettingsForm, Form()]) -> Response:
    ticked = sorted(form.languages, key=lambda code: code != form.first_language)
    try:
        visit.room.set_reader(
            visit.reader,
            languages=[*ticked, *filter(str.strip, form.other_language.split(","))],
            muted_words=form.muted_words.splitlines(),
            muted_sources=form.muted_sources.splitlines(),
            variety=form.variety,
        )
    except InputError as error:
        return render_settings(visit, str(error), form)
    response = redirect(visit, "/settings", "Saved.")
    set_cookie(response, visit, IMAGES_COOKIE, "on", _IMAGES_SECONDS if form.images else 0)
    return response


@router.post("/history/removal")
@runs_in("writing")
def forget_history(visit: Anyone) -> Response:
    visit.site.desk.forget(visit.reader)
    return redirect(visit, "/history", "Forgot everything that you have read and judged.")


def render_settings(visit: Visit, problem: str = "", typed: SettingsForm | None = None) -> Response:
    with visit.view() as view:
        reader, guessed = view.reader, view.languages
        counts = dict(view.edition.language_counts() if view.edition else [])
    offered = {code: counts.get(code, 0) for code in (*guessed, *counts)}
    if typed:
        reader = replace(
            reader,
            languages=tuple(code for code in typed.languages if code in offered),
            muted_words=tuple(typed.muted_words.splitlines()),
            muted_sources=tuple(typed.muted_sources.splitlines()),
        )
    return render(
        visit,
        "settings.html",
        HTTPStatus.BAD_REQUEST if problem else HTTPStatus.OK,
        reader=reader,
        offered=offered,
        tokens=visit.site.accounts.get_tokens(visit.reader) if visit.account else [],
        problem=problem,
    )
