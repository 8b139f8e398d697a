"""The analyst's report on a newsroom, from the stories and tones that it has stored."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from polywire.errors import InputError
from polywire.newsroom.reading import walk_items
from polywire.records import Article, Tone
from polywire.reports.analyst.mentions import Mention, with_tones
from polywire.reports.analyst.report import Layout, Report, compile_report
from polywire.reports.analyst.scope import Scope, Topic
from polywire.sources.moments import When
from polywire.store import items, tones
from polywire.store.database import Database
from polywire.store.filters import Filters

if TYPE_CHECKING:
    from polywire.newsroom.toning import Toning


def report(
    database: Database, toning: "Toning", topic: Topic, since: When, until: When, layout: Layout
) -> Report:
    with database.reading() as db:
        times = items.times(db)
    if not times:
        raise InputError(f"the newsroom {database.path} is empty: add to it, or name a file")
    scope = Scope.choose(since, until, times)
    both = Filters()
    if period := scope.period:
        both = Filters(since=(scope.before or period).start, until=period.end)
    found = [item for item in walk_items(database, both) if topic.admits(item.article)]
    with database.reading() as db:
        stored = {} if topic.names else tones.get(db, (item.key for item in found))
    mentions = [
        Mention(
            item.article,
            item.time,
            item.story,
            item.duplicate_of or item.key,
            item.duplicate_of is not None,
            item.match or 0.0,
            stored.get(item.key),
        )
        for item in found
    ]

    def score(articles: Sequence[Article]) -> Sequence[Tone | None]:
        model = toning.model()
        return model.score(articles, topic.names) if model else [None] * len(articles)

    return compile_report(with_tones(mentions, score), scope, topic, layout, "the newsroom")
