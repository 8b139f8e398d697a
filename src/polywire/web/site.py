"""What all requests share, and what a handler knows about one."""

import re
from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial, wraps
from http import HTTPStatus
from typing import Annotated, Any, ParamSpec, TypeVar

from fastapi import Depends, Path, Request
from starlette.exceptions import HTTPException

from polywire.newsroom.accounts import Accounts
from polywire.newsroom.desk import Desk, View
from polywire.newsroom.readers import DEFAULT_READER
from polywire.newsroom.room import Newsroom
from polywire.records import UNKNOWN_LANGUAGE
from polywire.store.accounts import Account
from polywire.text.language import normalize_language
from polywire.web import limits
from polywire.web.address import Address
from polywire.web.background import Background
from polywire.web.cursors import Rankings
from polywire.web.embedding import Embedding
from polywire.web.lanes import LaneName, open_lanes
from polywire.web.throttle import Throttle

P = ParamSpec("P")
T = TypeVar("T")

SESSION_COOKIE, IMAGES_COOKIE = "polywire_session", "polywire_images"
_ACCEPTED_LANGUAGE = re.compile(r"(?:^|,)\s*([a-zA-Z]{2,3})\b")
_LANGUAGES_GUESSED = 5


class Site:
    def __init__(
        self, room: Newsroom, address: Address, poll_minutes: float, allow_private: bool
    ) -> None:
        self.room, self.address = room, address
        self.accounts = Accounts(room.database)
        self.desk = Desk(room)
        self.background = Background(self.desk, poll_minutes, allow_private)
        self.lanes = open_lanes()
        self.embedding = Embedding(room)
        self.rankings = Rankings()
        self.throttle = Throttle()

    def close(self) -> None:
        self.background.stop()
        self.embedding.close()
        for lane in self.lanes.values():
            lane.close()


@dataclass(frozen=True, slots=True)
class Visit:
    site: Site
    request: Request
    account: Account | None
    is_open: bool
    """There are no accounts, so whoever is at this machine is the owner."""

    @property
    def room(self) -> Newsroom:
        return self.site.room

    @property
    def is_known(self) -> bool:
        return self.is_open or self.account is not None

    @property
    def is_owner(self) -> bool:
        return self.account.is_owner if self.account else self.is_open

    @property
    def reader(self) -> str:
        if not self.is_known:
            raise HTTPException(HTTPStatus.UNAUTHORIZED, "log in first")
        return self.account.name if self.account else DEFAULT_READER

    @property
    def wants_images(self) -> bool:
        return self.request.cookies.get(IMAGES_COOKIE) == "on"

    @property
    def base_url(self) -> str:
        address = self.site.address
        return (address.origin or f"http://{self.request.headers['host']}") + address.prefix

    def view(self) -> AbstractContextManager[View]:
        """Browsers list their languages best first."""
        named = _ACCEPTED_LANGUAGE.findall(self.request.headers.get("accept-language", ""))
        codes = dict.fromkeys(map(normalize_language, named[:_LANGUAGES_GUESSED]))
        return self.site.desk.view(self.reader, tuple(c for c in codes if c != UNKNOWN_LANGUAGE))

    def check_password(self, name: str, password: str) -> Account | None:
        client = self.request.client
        attempt = self.site.throttle.admit(client.host if client else "", name)
        if account := self.site.accounts.check_password(name, password):
            self.site.throttle.forgive(attempt)
        return account


async def visit_of(request: Request) -> Visit:
    visit: Visit = request.state.visit
    return visit


async def _owners_visit(visit: Annotated[Visit, Depends(visit_of)]) -> Visit:
    if not visit.is_owner:
        raise HTTPException(HTTPStatus.FORBIDDEN, "only an owner may do this")
    return visit


Anyone = Annotated[Visit, Depends(visit_of)]
"""Whom the guard has let in."""
Owner = Annotated[Visit, Depends(_owners_visit)]
Number = Annotated[int, Path(ge=0, le=limits.LARGEST_NUMBER)]


def runs_in(lane: LaneName) -> Callable[[Callable[P, T]], Callable[P, Awaitable[T]]]:
    """Run a blocking handler, which has a parameter `visit`, in one of the site's lanes."""

    def decorate(handler: Callable[P, T]) -> Callable[P, Awaitable[T]]:
        @wraps(handler)
        async def queued(*args: P.args, **kwargs: P.kwargs) -> T:
            visit: Any = kwargs["visit"]
            result: T = await visit.site.lanes[lane].run(partial(handler, *args, **kwargs))
            return result

        return queued

    return decorate
