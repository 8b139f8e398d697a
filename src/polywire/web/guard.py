"""What every request passes before its body is read. A path is closed unless it is listed here."""

from http import HTTPStatus
from urllib.parse import urlencode

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from polywire.errors import PolywireError
from polywire.store.accounts import Account
from polywire.web import limits
from polywire.web.refusals import too_busy, too_large
from polywire.web.rendering import is_for_programs, redirect, refuse
from polywire.web.site import SESSION_COOKIE, Site, Visit

_PUBLIC_PATHS = frozenset({"/login", "/healthz", "/docs", "/openapi.json", "/robots.txt"})
_UPLOAD_PATHS = frozenset({"/uploads", "/api/v1/uploads"})
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")
_POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'; img-src 'self'"
)
_HEADERS = {
    "Cache-Control": "private, no-cache",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # With no-referrer, a browser would also blank the Origin of the reader's own forms.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}


class Guard:
    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app, self._site = app, site

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        if scope["method"] == "HEAD":  # Monitors send it. uvicorn leaves the body out.
            scope = {**scope, "method": "GET"}
        prefix = self._site.address.prefix
        if prefix and f"{scope['path']}/".startswith(f"{prefix}/"):
            scope["path"] = scope["path"].removeprefix(prefix) or "/"
        request = Request(scope)
        request.state.visit = stranger = Visit(self._site, request, None, is_open=False)
        send = _with_headers(send, stranger.wants_images)
        answer: ASGIApp
        try:
            self._check_host(request)
            self._check_origin(request)
            request.state.visit = visit = self._identify(request)
            if visit.is_known or scope["path"] in _PUBLIC_PATHS or _is_static(request):
                receive, answer = _within_limit(receive, visit), self._app
            else:
                answer = _ask_to_log_in(visit)
        except (HTTPException, PolywireError) as error:
            answer = await refuse(request, error)
        return await answer(scope, receive, send)

    def _check_host(self, request: Request) -> None:
        if not self._site.address.answers_to(request.headers.get("host", "")):
            message = "the server does not answer to this name: start it with --public-url"
            raise HTTPException(HTTPStatus.MISDIRECTED_REQUEST, message)

    def _check_origin(self, request: Request) -> None:
        """Browsers send one of the two headers with every write, and programs send neither."""
        if request.method == "GET":
            return
        own = f"http://{request.headers['host']}", self._site.address.origin or None, None
        if relation := request.headers.get("sec-fetch-site"):
            is_own = relation in ("same-origin", "none")
        else:
            is_own = request.headers.get("origin") in own
        if not is_own:
            raise HTTPException(HTTPStatus.FORBIDDEN, "another site's page may not write here")

    def _identify(self, request: Request) -> Visit:
        site = self._site
        # An exposed server stays closed even if its last account is removed while it runs.
        is_open = not (site.address.is_exposed or site.accounts.exist())
        if is_open and any(name in request.headers for name in _PROXY_HEADERS):
            message = "behind a proxy, the server needs an account and --public-url"
            raise HTTPException(HTTPStatus.FORBIDDEN, message)
        return Visit(site, request, None if is_open else self._account_of(request), is_open)

    def _account_of(self, request: Request) -> Account | None:
        accounts = self._site.accounts
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return accounts.check_token(secret.strip(), "api")
        if request.scope["path"].startswith("/atom/") and "token" in request.query_params:
            return accounts.check_token(request.query_params["token"], "atom")
        return accounts.check_token(request.cookies.get(SESSION_COOKIE, ""), "session")


def _is_static(request: Request) -> bool:
    return bool(request.scope["path"].startswith("/static/"))


def _ask_to_log_in(visit: Visit) -> Response:
    request = visit.request
    if is_for_programs(request) or request.method != "GET":
        message = "log in, or send a valid token as the header Authorization: Bearer …"
        raise HTTPException(HTTPStatus.UNAUTHORIZED, message, {"WWW-Authenticate": "Bearer"})
    wanted = f"{request.scope['path']}?{request.url.query}".removesuffix("?")
    return redirect(visit, "/login" if wanted == "/" else f"/login?{urlencode({'next': wanted})}")


def _within_limit(receive: Receive, visit: Visit) -> Receive:
    """The framework's own limit answers in plain text, and cannot depend on who asks."""
    limit = limits.BODY_BYTES if visit.is_known else limits.STRANGER_BYTES
    if visit.is_owner and visit.request.scope["path"] in _UPLOAD_PATHS:
        limit = limits.UPLOAD_BYTES
        if visit.site.lanes["imports"].is_full:
            raise too_busy("too many imports are waiting", 10)
    if int(visit.request.headers.get("content-length", 0)) > limit:
        raise too_large(limit)
    size = 0

    async def counting() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > limit:
            raise too_large(limit)
        return message

    return counting


def _with_headers(send: Send, wants_images: bool) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            headers["Content-Security-Policy"] = f"{_POLICY} https:" if wants_images else _POLICY
            for name, value in _HEADERS.items():
                headers.setdefault(name, value)
        await send(message)

    return sending
