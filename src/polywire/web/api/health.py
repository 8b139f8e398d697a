"""Whether the server is up, and how far its work has come."""

from typing import Literal

from fastapi import APIRouter

from polywire.web.api.models import Given
from polywire.web.site import Anyone, runs_in

router = APIRouter(tags=["State"])
public = APIRouter(tags=["State"])


class Health(Given):
    status: Literal["ok"]


class Status(Given):
    items: int
    waiting: int
    """Items that have yet to get their vector or story."""
    unscored: int
    """Items that have yet to get their tone, which comes last."""
    has_stories: bool
    is_current: bool
    """Nothing waits, and recommendations know of every item."""
    is_failing: bool
    """Background work has failed and will be tried again. The server's log says why."""


@router.get("/status")
@runs_in("reading")
def get_status(visit: Anyone) -> Status:
    """Ask until `is_current` to know that what you have sent is in its stories."""
    waiting = visit.room.count_waiting()
    with visit.view() as view:
        has_stories = view.edition is not None
    return Status(
        items=visit.room.count_items(),
        waiting=waiting,
        unscored=visit.room.count_unscored(),
        has_stories=has_stories,
        is_current=not waiting and visit.site.desk.is_current(),
        is_failing=visit.site.background.is_failing,
    )


@public.get("/healthz")
async def get_health(visit: Anyone) -> Health:
    """200 while the newsroom's file can be read. It needs no token, and waits in no queue."""
    visit.site.accounts.exist()
    return Health(status="ok")
