"""The application: its routes, its guard and its background work."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import APIRouter, Depends, FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException

from polywire.errors import InputError, PolywireError
from polywire.newsroom.room import Newsroom
from polywire.web import api, pages
from polywire.web.address import Address
from polywire.web.api import embeddings, health
from polywire.web.api.models import Refusal
from polywire.web.guard import Guard
from polywire.web.rendering import refuse
from polywire.web.site import Site

POLL_MINUTES = 15


def create_app(
    room: Newsroom,
    address: Address,
    *,
    poll_minutes: float = POLL_MINUTES,
    allow_private: bool = False,
) -> FastAPI:
    site = Site(room, address, poll_minutes, allow_private)
    if address.is_exposed and not site.accounts.exist():
        raise InputError(
            "anyone who can reach the server could read and change the newsroom: "
            "first make an account with `polywire users add NAME`"
        )

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        site.background.start()
        yield
        site.close()

    app = FastAPI(
        title="polywire",
        version=version("polywire"),
        description="Stories, search and recommendations across languages.",
        lifespan=lifespan,
        servers=[{"url": address.prefix or "/"}],
        generate_unique_id_function=lambda route: route.name,
        # Both of these pages load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        # Its redirects know nothing of a proxy.
        redirect_slashes=False,
    )
    app.state.site = site
    app.add_middleware(Guard, site=site)
    for kind in (HTTPException, RequestValidationError, PolywireError, Exception):
        app.add_exception_handler(kind, refuse)

    # The guard checks the token. This only tells clients that are made from the schema about it.
    documented = APIRouter(
        dependencies=[Depends(HTTPBearer(auto_error=False))],
        responses={"default": {"model": Refusal, "description": "Any error."}},
    )
    for router in api.ROUTERS:
        documented.include_router(router, prefix="/api/v1")
    documented.include_router(embeddings.router)
    app.include_router(documented)
    app.include_router(health.public)
    for router in pages.ROUTERS:
        app.include_router(router, include_in_schema=False)
    return app
