"""Logging in and out, passwords and tokens."""

from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Form, Query
from starlette.responses import Response

from polywire.errors import InputError
from polywire.newsroom.accounts import SESSION_LIFE
from polywire.store.accounts import Account
from polywire.web.pages.settings import render_settings
from polywire.web.refusals import looking_up
from polywire.web.rendering import redirect, render, set_cookie
from polywire.web.site import SESSION_COOKIE, Anyone, Number, Visit, runs_in

router = APIRouter()

Typed = Annotated[str, Form(max_length=2000)]


@router.get("/login")
async def login_page(visit: Anyone, wanted: Annotated[str, Query(alias="next")] = "/") -> Response:
    if visit.is_known:
        return redirect(visit, wanted)
    return render(visit, "login.html", wanted=wanted, name="", problem="")


@router.post("/login")
@runs_in("passwords")
def log_in(visit: Anyone, name: Typed = "", password: Typed = "", wanted: Typed = "/") -> Response:
    if account := visit.check_password(name.strip(), password):
        return _logged_in(redirect(visit, wanted), visit, account)
    problem = "the name or the password is wrong"
    status = HTTPStatus.UNAUTHORIZED
    return render(visit, "login.html", status, wanted=wanted, name=name, problem=problem)


@router.post("/logout")
@runs_in("writing")
def log_out(visit: Anyone) -> Response:
    visit.site.accounts.end_session(visit.request.cookies.get(SESSION_COOKIE, ""))
    response = redirect(visit, "/login")
    set_cookie(response, visit, SESSION_COOKIE, "", 0)
    response.headers["Clear-Site-Data"] = '"cache"'
    return response


@router.post("/password")
@runs_in("passwords")
def change_password(visit: Anyone, old: Typed = "", new: Typed = "") -> Response:
    if (account := visit.check_password(visit.reader, old)) is None:
        return render_settings(visit, "the present password is wrong")
    try:
        visit.site.accounts.set_password(account.name, new)
    except InputError as error:
        return render_settings(visit, str(error))
    done = redirect(visit, "/settings", "Changed the password, and logged out everywhere else.")
    return _logged_in(done, visit, account)


@router.post("/tokens")
@runs_in("writing")
def add_token(visit: Anyone, label: Typed = "") -> Response:
    secret = visit.site.accounts.add_token(visit.reader, "api", label)
    return shown_once(render(visit, "secret.html", secret=secret, is_link=False))


@router.post("/tokens/{token}/removal")
@runs_in("writing")
def revoke_token(visit: Anyone, token: Number) -> Response:
    with looking_up():
        visit.site.accounts.remove_token(visit.reader, token)
    return redirect(visit, "/settings", "Revoked.")


def shown_once(response: Response) -> Response:
    response.headers["Cache-Control"] = "no-store"
    return response


def _logged_in(response: Response, visit: Visit, account: Account) -> Response:
    secret = visit.site.accounts.add_token(account.name, "session")
    set_cookie(response, visit, SESSION_COOKIE, secret, int(SESSION_LIFE.total_seconds()))
    return response
