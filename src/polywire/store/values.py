"""Python values as SQLite holds them."""

import json
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from hashlib import blake2b

import numpy as np

from polywire.records import Indices

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def to_seconds(moment: datetime | None) -> int | None:
    return None if moment is None else (moment - _EPOCH) // timedelta(seconds=1)


def from_seconds(seconds: int) -> datetime:
    return _EPOCH + timedelta(seconds=seconds)


def from_optional_seconds(seconds: int | None) -> datetime | None:
    return None if seconds is None else from_seconds(seconds)


def key_list(keys: Iterable[int]) -> str:
    """Any number of keys as one parameter, for `IN (SELECT value FROM json_each(?))`."""
    return json.dumps([int(key) for key in keys])


def key_array(joined: str | None) -> Indices:
    """The result of `group_concat(key)`, which arrives several times faster than a row a key."""
    return np.fromstring(joined or "", dtype=np.intp, sep=",")


def hash_of(*parts: str) -> int:
    """One that fits an INTEGER column."""
    return int.from_bytes(blake2b("\0".join(parts).encode(), digest_size=8).digest(), signed=True)
