"""Items in and out, and search."""

from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Path, Query
from pydantic import Field

from polywire.errors import InputError
from polywire.newsroom import audience, receiving
from polywire.newsroom.filtering import FilterOptions
from polywire.records import Kind
from polywire.store import arrivals, items
from polywire.web import limits
from polywire.web.api.models import Changes, Document, Id, Item, Listing, Page, Sent, as_records
from polywire.web.refusals import looking_up
from polywire.web.site import Anyone, Owner, runs_in
from polywire.web.subscribing import check_backlog

router = APIRouter(tags=["Items"])

SEARCH_DEPTH = 200
ItemId = Annotated[str, Path(description="As its site, file or feed gave it.")]


class NewItem(Document):
    """An article or a post. It needs a title or a text; markup is taken out."""

    id: Id
    """Your own. Sending it again replaces the item."""


class NewItems(Sent):
    items: list[NewItem] = Field(min_length=1, max_length=limits.ITEMS)


class ItemListing(Listing):
    kind: Kind | None = None

    @property
    def filters(self) -> FilterOptions:
        return super().filters | FilterOptions(kind=self.kind)


class Search(ItemListing):
    q: str = Field(min_length=1)
    """Words in any language; `"a phrase"`, `this OR that`, `stem*`."""
    meaning: bool = True
    """If false, only words count."""


@router.post("/items", status_code=HTTPStatus.ACCEPTED)
@runs_in("writing")
def add_items(visit: Owner, body: NewItems) -> Changes:
    """Store articles or posts under your own ids, all or none. Owners only."""
    check_backlog(visit.site)
    changes = receiving.store_records(visit.room.database, as_records(body.items))
    visit.site.background.catch_up()
    return Changes.model_validate(changes)


@router.get("/items")
@runs_in("reading")
def list_items(visit: Anyone, query: Annotated[ItemListing, Query()]) -> Page[Item]:
    """Every item, in the order of arrival."""
    after = query.cursor or "0"
    if not (after.isascii() and after.isdecimal() and int(after) <= limits.LARGEST_NUMBER):
        raise InputError("that is not a cursor which this list gave")
    filters = visit.room.read_filters(query.filters)
    with visit.room.database.reading() as db:
        keys = arrivals.after(db, int(after), filters, query.limit + 1)
        found = items.get(db, keys[: query.limit])
    cursor = str(found[-1].key) if len(keys) > query.limit else None
    return Page[Item](data=Item.of_each(visit.room, found), next_cursor=cursor)


@router.get("/items/{id:path}")
@runs_in("reading")
def get_item(visit: Anyone, id: ItemId) -> Item:
    """One item, with its story and tone."""
    with looking_up():
        item = visit.room.get_item(audience.key_of(visit.room.database, id))
    return Item.of_each(visit.room, [item])[0]


@router.delete("/items/{id:path}", status_code=HTTPStatus.NO_CONTENT)
@runs_in("writing")
def withdraw_item(visit: Owner, id: ItemId) -> None:
    """Delete an item and its clicks. From the next request on, nothing shows it. Owners only."""
    with looking_up():
        visit.room.remove_item(audience.key_of(visit.room.database, id))
    visit.site.background.catch_up()


@router.get("/search")
@runs_in("search")
def search(visit: Anyone, query: Annotated[Search, Query()]) -> Page[Item]:
    """The best 200 items by words and, across languages, by meaning. Copies are left out."""

    def rank() -> list[int]:
        hits = visit.room.search(query.q, SEARCH_DEPTH, meaning=query.meaning, **query.filters)
        return [hit.item.key for hit in hits]

    keys, cursor = visit.site.rankings.page("search", rank, query.cursor, query.limit)
    with visit.room.database.reading() as db:
        found = items.get(db, keys)
    return Page[Item](data=Item.of_each(visit.room, found), next_cursor=cursor)
