"""The two halves of an update: polling what is due, and catching up on vectors and stories."""

from dataclasses import replace

from polywire.newsroom.encoding import Encoding, encode_waiting
from polywire.newsroom.full_text import fetch_full_texts
from polywire.newsroom.nearest import refresh_sketches
from polywire.newsroom.results import Changes
from polywire.newsroom.verifying import Verifying
from polywire.store import feeds, tasks
from polywire.store.database import Database


def poll_feeds(database: Database, deadline: float, *, force: bool, allow_private: bool) -> Changes:
    from polywire.newsroom.polling import Poll, is_due

    with database.reading() as db:
        subscribed = feeds.all_of(db)
    due = [feed for feed in subscribed if is_due(feed, force=force)]
    changes = Poll(database, deadline, allow_private).run(due)
    fetch_full_texts(database, deadline, allow_private=allow_private)
    return replace(changes, feeds_resting=len(subscribed) - len(due))


def catch_up(database: Database, encoding: Encoding, verifying: Verifying) -> None:
    """With nothing waiting, this loads no model and takes no lock."""
    with database.reading() as db:
        waiting = tasks.count_items(db)
    if waiting or encoding.is_switching():
        from polywire.newsroom.linking import link_waiting

        with database.working_alone():
            encoder = encoding.adopt()
            encode_waiting(database, encoder)
            link_waiting(database, encoder, verifying.verifier())
    refresh_sketches(database)
