"""The newsroom's contents as files: a table, a report, a list of feeds, or a backup."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from polywire.errors import OutputError
from polywire.newsroom import subscriptions
from polywire.newsroom.reading import load_stories
from polywire.progress import log
from polywire.sources import opml
from polywire.sources.output import atomic_path, check_output, check_writable, write_batches
from polywire.sources.tone_columns import tone_columns
from polywire.store import feeds, items, stories, tones
from polywire.store.database import Database, Transaction
from polywire.store.filters import Filters

_ROWS_A_BATCH = 10_000
_SCHEMA = pl.Schema(
    {
        "id": pl.String(),
        "title": pl.String(),
        "text": pl.String(),
        "lang": pl.String(),
        "published": pl.Datetime("us", "UTC"),
        "source": pl.String(),
        "url": pl.String(),
        "kind": pl.String(),
        "story": pl.Int64(),
        "duplicate_of": pl.String(),
        "key": pl.Int64(),
    }
)


def export(database: Database, path: Path, filters: Filters) -> None:
    check_output(path, (".html", ".opml"))
    _refuse_to_overwrite(database, path)
    with database.reading() as db:
        if path.suffix.lower() == ".opml":
            content = _feed_list(db)
        elif path.suffix.lower() == ".html":
            content = _report(db, filters)
        else:
            write_batches(_table_batches(db, filters), path)
            return
    with atomic_path(path) as draft:
        draft.write_bytes(content)


def back_up(database: Database, path: Path) -> None:
    check_writable(path)
    _refuse_to_overwrite(database, path)
    if Path(f"{path}-wal").exists():
        raise OutputError(f"cannot write {path}: it is a database that is in use")
    with database.reading() as db:
        is_empty = not (items.count(db, Filters()) or feeds.all_of(db))
    # A mistyped --db is a new newsroom, which must not take the place of last night's copy.
    if is_empty and path.exists():
        raise OutputError(f"{path} is left as it is: the newsroom {database.path} is empty")
    with atomic_path(path) as draft:
        draft.touch(mode=0o600)
        database.copy_to(draft)


def table(database: Database, filters: Filters) -> pl.DataFrame:
    with database.reading() as db:
        return pl.concat(_table_batches(db, filters))


def _table_batches(db: Transaction, filters: Filters) -> Iterator[pl.DataFrame]:
    """The table of `polywire stories`, in the order of arrival. At least one frame."""
    keys = items.keys_matching(db, filters).tolist()
    for start in range(0, max(len(keys), 1), _ROWS_A_BATCH):
        batch = items.get(db, keys[start : start + _ROWS_A_BATCH])
        originals = items.get(db, {item.duplicate_of for item in batch if item.duplicate_of})
        id_of = {original.key: original.article.id for original in originals}
        added = {
            "story": [item.story for item in batch],
            "duplicate_of": [id_of.get(item.duplicate_of or 0) for item in batch],
            "key": [item.key for item in batch],
        }
        own = {
            name: [getattr(item.article, name) or None for item in batch]
            for name in _SCHEMA
            if name not in added
        }
        frame = pl.DataFrame(own | added, schema=_SCHEMA)
        if labels := tones.labels(db):
            found = tones.get(db, frame["key"])
            frame = frame.with_columns(**tone_columns([found.get(at.key) for at in batch], labels))
        yield frame


def _feed_list(db: Transaction) -> bytes:
    shown = subscriptions.describe(db)
    if any(
        feed.url != stored.address for feed, stored in zip(shown, feeds.all_of(db), strict=True)
    ):
        log.warning("passwords and tokens are left out of the feeds' addresses")
    return opml.render_opml(opml.Subscription(at.url, at.title, at.site, at.folder) for at in shown)


def _report(db: Transaction, filters: Filters) -> bytes:
    from polywire.reports.stories import render_stories

    found = load_stories(db, stories.with_items(db, filters).tolist(), filters)
    found.sort(key=lambda story: -len(story.articles))
    return render_stories(found, title="Newsroom").encode()


def _refuse_to_overwrite(database: Database, path: Path) -> None:
    if path.exists() and path.samefile(database.path):
        raise OutputError(f"cannot write {path}: it is the newsroom itself")
