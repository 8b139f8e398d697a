"""From a handler's values to a page, a redirect or a refusal."""

from functools import cache
from hashlib import sha256
from http import HTTPStatus
from importlib.resources import files
from urllib.parse import quote, unquote, urlsplit

from jinja2 import ChoiceLoader, Environment, PackageLoader
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from polywire.reports.page import environment
from polywire.reports.timeline import shared_axis
from polywire.web import wording
from polywire.web.refusals import CODES, as_refusal
from polywire.web.site import Visit

_NOTICE_COOKIE = "polywire_notice"
_NOTICE_SECONDS = 30
_FOR_PROGRAMS = ("/api/", "/v1/", "/atom/", "/healthz")


@cache
def static_files() -> dict[str, tuple[bytes, str]]:
    """Each one's content and type. The reader's styles build on the report's."""
    own, shared = files("polywire.web") / "static", files("polywire.reports") / "static"
    sheets = shared / "newspaper.css", own / "news.css", own / "forms.css"
    return {
        "reader.css": (b"\n".join(sheet.read_bytes() for sheet in sheets), "text/css"),
        "reader.js": ((own / "reader.js").read_bytes(), "text/javascript"),
        "icon.svg": ((own / "icon.svg").read_bytes(), "image/svg+xml"),
    }


@cache
def templates(prefix: str) -> Environment:
    """The report's templates and filters with the reader's own. Links start with `base`."""
    shared = environment()
    loaders = [PackageLoader("polywire.web"), PackageLoader("polywire.reports")]
    own = shared.overlay(loader=ChoiceLoader(loaders), auto_reload=False)
    own.filters = shared.filters | wording.FILTERS
    version = sha256(b"".join(content for content, _ in static_files().values())).hexdigest()[:10]
    own.globals = {**shared.globals, "base": prefix, "version": version, "axis_of": shared_axis}
    return own


def render(visit: Visit, template: str, status: int = HTTPStatus.OK, **values: object) -> Response:
    notice = unquote(visit.request.cookies.get(_NOTICE_COOKIE, ""))
    page = templates(visit.site.address.prefix).get_template(template)
    response = HTMLResponse(page.render(visit=visit, notice=notice, **values), status)
    if notice:
        set_cookie(response, visit, _NOTICE_COOKIE, "", 0)
    return response


def redirect(visit: Visit, path: str, notice: str = "") -> Response:
    """To a path of this site and nowhere else. The page there shows `notice` once."""
    is_own = path.startswith("/") and path[1:2] not in ("/", "\\") and path.isprintable()
    address = visit.site.address.prefix + (path if is_own else "/")
    response = RedirectResponse(address, HTTPStatus.SEE_OTHER)
    if notice:
        set_cookie(response, visit, _NOTICE_COOKIE, quote(notice), _NOTICE_SECONDS)
    return response


def referring_path(visit: Visit) -> str:
    try:
        referrer = urlsplit(visit.request.headers.get("referer", "/"))
    except ValueError:
        return "/"
    path = referrer.path.removeprefix(visit.site.address.prefix) or "/"
    return f"{path}?{referrer.query}".removesuffix("?")


def set_cookie(response: Response, visit: Visit, name: str, value: str, seconds: int) -> None:
    address = visit.site.address
    is_https = address.origin.startswith("https:")
    path = address.prefix or "/"
    response.set_cookie(name, value, seconds, path=path, secure=is_https, httponly=True)


def is_for_programs(request: Request) -> bool:
    return bool(request.scope["path"].startswith(_FOR_PROGRAMS))


async def refuse(request: Request, error: Exception) -> Response:
    """A page for a person, and for a program the one shape that every error has."""
    refusal = as_refusal(error)
    status, message = refusal.status_code, refusal.detail.encode(errors="replace").decode()
    if is_for_programs(request):
        body = {"error": {"code": CODES.get(status, CODES[400]), "message": message}}
        response: Response = JSONResponse(body, status)
    else:
        heading = HTTPStatus(status).phrase.capitalize()
        if status == HTTPStatus.NOT_FOUND and message == HTTPStatus(status).phrase:
            message = "there is no page at this address"
        visit = request.state.visit
        response = render(visit, "error.html", status, heading=heading, message=message)
    response.headers.update(refusal.headers or {})
    return response
