"""What a newsroom's methods return."""

from dataclasses import dataclass, fields
from datetime import datetime
from typing import Literal, Self

from polywire.store.items import Item


@dataclass(frozen=True, slots=True)
class Failure:
    """A feed that could not be read. The others were."""

    url: str
    error: str


@dataclass(frozen=True, slots=True)
class Changes:
    """What adding or updating did."""

    added: int = 0
    edited: int = 0
    unchanged: int = 0
    unusable: int = 0
    """Rows of a file that are malformed or have no text. Each is logged."""
    too_old: int = 0
    """Entries that were not stored because the retention period has passed."""
    expired: int = 0
    """Stored items that were deleted for the same reason."""
    feeds_checked: int = 0
    feeds_resting: int = 0
    """Not asked, because of max-age, Retry-After or back-off."""
    feeds_unreached: int = 0
    """Not asked before the deadline. They come first next time."""
    failures: tuple[Failure, ...] = ()

    def __add__(self, other: Self) -> Self:
        return type(self)(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))


@dataclass(frozen=True, slots=True)
class Feed:
    """A subscription and its health."""

    id: int
    url: str
    """Without its password or token."""
    title: str
    site: str
    folder: str
    health: Literal["new", "ok", "failing", "gone"]
    error: str
    failures: int
    """In a row."""
    items: int
    checked: datetime | None
    succeeded: datetime | None
    resting_until: datetime | None
    allow_private: bool
    full_text: bool


@dataclass(frozen=True, slots=True)
class Hit:
    """A search result."""

    item: Item
    score: float
    """From 0 to 1. It orders one query's results and compares with nothing else."""
    has_words: bool
    """It holds the query's words. Otherwise it was found by meaning alone."""
    similarity: float | None
    """The cosine between it and the query, if both have a vector."""


@dataclass(frozen=True, slots=True)
class Recommendation:
    """A story, by the one of its articles that suits the reader."""

    story: int
    item: Item
    reason: str
    because: Item | None
    """What the reader read or liked that it is close to."""
    articles: int
    """How many the story has had in the last days."""
    sources: int
    score: float
    """Before variety is weighed in. It compares only with the others of its list."""
