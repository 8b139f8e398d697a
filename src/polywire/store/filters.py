"""Narrowing a listing, a ranking or a search to some of the items."""

import json
from dataclasses import dataclass
from datetime import datetime

from polywire.records import Article, Kind
from polywire.store.values import to_seconds

_HAS_TONE = """(SELECT label FROM tones WHERE tones.item = items.key)
    IN (SELECT value FROM json_each(?))"""


@dataclass(frozen=True, slots=True)
class Filters:
    """An item must pass every filter that is set."""

    languages: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    since: datetime | None = None
    until: datetime | None = None
    """Not included."""
    kind: Kind | None = None
    tones: tuple[str, ...] = ()
    """Labels of the classifier. Only the database knows an item's, so `admits` passes them."""

    def __bool__(self) -> bool:
        return self != Filters()

    def admits(self, article: Article, time: datetime) -> bool:
        return (
            (not self.languages or article.lang in self.languages)
            and (not self.sources or article.source.lower() in map(str.lower, self.sources))
            and (self.since is None or time >= self.since)
            and (self.until is None or time < self.until)
            and self.kind in (None, article.kind)
        )

    def as_sql(self) -> tuple[str, list[object]]:
        """A condition on the table `items`, and its parameters."""
        conditions = {
            "items.lang IN (SELECT value FROM json_each(?))": _listed(self.languages),
            "items.source IN (SELECT value FROM json_each(?))": _listed(self.sources),
            "items.time >= ?": to_seconds(self.since),
            "items.time < ?": to_seconds(self.until),
            "items.kind = ?": self.kind,
            _HAS_TONE: _listed(self.tones),
        }
        chosen = {condition: value for condition, value in conditions.items() if value is not None}
        return " AND ".join(chosen) or "1", list(chosen.values())


def _listed(names: tuple[str, ...]) -> str | None:
    return json.dumps(names) if names else None
