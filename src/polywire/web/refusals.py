"""Every way to say no, as one exception whose message is fit to show."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from polywire.errors import InputError, ModelError, PolywireError
from polywire.progress import log
from polywire.web.limits import MEGABYTE

CODES = {
    400: "invalid_request",
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    409: "conflict",
    410: "cursor_expired",
    413: "too_large",
    421: "unknown_host",
    429: "too_many_requests",
    500: "internal_error",
    503: "unavailable",
}
_LONGEST_MESSAGE = 500


def too_busy(why: str, seconds: int = 1) -> HTTPException:
    message = f"{why}: try again in {seconds} s"
    return HTTPException(HTTPStatus.TOO_MANY_REQUESTS, message, {"Retry-After": str(seconds)})


def too_large(limit: int) -> HTTPException:
    size = f"{limit // MEGABYTE} MB" if limit >= MEGABYTE else f"{limit // 1024} kB"
    return HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"this request may have {size}")


@contextmanager
def looking_up() -> Iterator[None]:
    """Inside, input that cannot be used is the name of something that is not there."""
    try:
        yield
    except InputError as error:
        raise HTTPException(HTTPStatus.NOT_FOUND, str(error)) from error


def as_refusal(error: Exception) -> HTTPException:
    if isinstance(error, HTTPException):
        return error
    if isinstance(error, RequestValidationError):
        return _invalid(error)
    if isinstance(error, InputError):
        return HTTPException(HTTPStatus.BAD_REQUEST, str(error)[:_LONGEST_MESSAGE])
    if isinstance(error, PolywireError):
        # Its message names files on this machine.
        log.error("error: %s", error)
        part = "a model" if isinstance(error, ModelError) else "the newsroom's file"
        message = f"{part} cannot be used: the server's log says why"
        return HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, message)
    return HTTPException(HTTPStatus.INTERNAL_SERVER_ERROR, "the server's log says what went wrong")


def _invalid(error: RequestValidationError) -> HTTPException:
    problems = error.errors()
    oversized = [at for at in problems if at["type"] in ("too_long", "string_too_long")]
    first = (oversized or problems)[0]
    place = ".".join(map(str, first["loc"][1:])) or first["loc"][0]
    message = f"{place}: {first['msg'].removeprefix('Value error, ')}"
    if first["type"] == "json_invalid":
        message = f"the body is not valid JSON at character {place}"
    elif isinstance(first.get("input"), bytes):
        message = "send JSON, with the header Content-Type: application/json"
    status = HTTPStatus.REQUEST_ENTITY_TOO_LARGE if oversized else HTTPStatus.BAD_REQUEST
    return HTTPException(status, message[:_LONGEST_MESSAGE])
