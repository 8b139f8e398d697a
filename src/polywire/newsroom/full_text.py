"""Fetching the pages behind teasers, for feeds whose owner asked for that."""

import time

from polywire.progress import log, progress
from polywire.store import entries, feeds, items, tasks, tones
from polywire.store.database import Database

_MOST_PAGES_A_RUN = 5000


def fetch_full_texts(database: Database, deadline: float, *, allow_private: bool) -> None:
    """Try each waiting page once. Pages that the deadline cuts off wait for the next run."""
    with database.reading() as db:
        waiting = items.get(db, tasks.oldest(db, "full_text", _MOST_PAGES_A_RUN))
        private = feeds.may_reach_private(db, (item.key for item in waiting))
    if not waiting:
        return
    from polywire.sources.web.fetching import Request, fetch_all
    from polywire.sources.web.pages import article_text
    from polywire.store import words

    requests = [Request(item.article.url, allow_private or item.key in private) for item in waiting]
    failed = 0
    with progress("Fetching pages", len(requests), "pages") as advance:
        for position, reply in fetch_all(requests, deadline):
            if reply.error and time.monotonic() >= deadline:
                continue
            item = waiting[position]
            text = "" if reply.error else article_text(reply)
            failed += not text
            with database.writing() as db:
                teaser = entries.listed_text(db, item.key)
                # A paywall's notice is shorter than the teaser that it would replace.
                if teaser is not None and len(text) > len(teaser):
                    entries.save_full_text(db, item.key, text)
                    words.index(db, [item.key])
                    tasks.add(db, "vector", [item.key])
                    tones.queue(db, [item.key])
                tasks.finish(db, "full_text", [item.key])
            advance(1)
    if failed:
        log.warning("%d of %d pages gave no full text; their teasers stay", failed, len(waiting))
