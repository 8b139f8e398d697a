"""The `Newsroom`: one object that opens the database, and hands each job to its module."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self, Unpack

from platformdirs import user_data_path

from polywire.errors import InputError
from polywire.newsroom import generating, ranking, reading, retention, subscriptions, updating
from polywire.newsroom.encoding import Encoding
from polywire.newsroom.filtering import FilterOptions, read_filters
from polywire.newsroom.nearest import Sketches, refresh_sketches
from polywire.newsroom.readers import DEFAULT_READER, Wishes, reader_name, thumb_value, with_wishes
from polywire.newsroom.results import Changes, Feed, Hit, Recommendation
from polywire.newsroom.toning import Toning
from polywire.newsroom.verifying import Verifying
from polywire.records import Story, Tone
from polywire.sentiment.breakdown import StoryTone
from polywire.sources.moments import When, read_period
from polywire.store import feeds, items, origins, readers, tasks, tones
from polywire.store.database import Database, Transaction
from polywire.store.filters import Filters
from polywire.store.items import Item
from polywire.store.readers import Feedback, Reader
from polywire.text.language import read_languages

if TYPE_CHECKING:
    import polars as pl

    from polywire.briefs.writing import Brief
    from polywire.newsroom.recommending import Recommending
    from polywire.reports.analyst.report import Report
    from polywire.sources.columns import Columns
    from polywire.sources.table import Inputs

DEADLINE_SECONDS = 300
MAX_RESULTS = 100_000


class Newsroom:
    """A live collection of feeds, articles and lasting stories, in one SQLite file.

    The file is created on first use, by default in the user's data folder. The models are
    remembered from the next `add` or `update` on, and "none" turns `classifier` or `verify` off.
    Threads may share one Newsroom, and processes one file.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        encoder: str | os.PathLike[str] | None = None,
        classifier: str | os.PathLike[str] | None = None,
        verify: str | os.PathLike[str] | None = None,
    ) -> None:
        file = Path(path) if path else user_data_path("polywire", appauthor=False) / "newsroom.db"
        self.database = Database(file.expanduser().resolve())
        self.encoding = Encoding(self.database, encoder)
        self.toning = Toning(self.database, self.encoding, classifier)
        self.verifying = Verifying(self.database, verify)
        self._sketches = Sketches()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    def add(
        self,
        *sources: "Inputs",
        columns: "Columns | None" = None,
        allow_private: bool = False,
        full_text: bool = False,
        deadline: float = DEADLINE_SECONDS,
        link: bool = True,
    ) -> Changes:
        """Follow feeds, sites and OPML lists, and store files, DataFrames and lists of records.

        With `link=False`, items are listed and found by word, and get the rest at the next update.
        Sources that cannot be used raise InputError once the others are in.
        """
        from polywire.newsroom.adding import Adding

        self.remember_models()
        adding = Adding(self.database, columns, allow_private, full_text)
        changes, wanted = adding.read(sources)
        if wanted:
            changes += adding.follow(wanted, time.monotonic() + deadline)
        if link:
            self.link_items()
        if adding.refusals:
            rest = ["the other sources were added"] if changes.added else []
            raise InputError("; ".join(adding.refusals + rest))
        return changes

    def update(
        self,
        *,
        force: bool = False,
        allow_private: bool = False,
        deadline: float = DEADLINE_SECONDS,
        link: bool = True,
    ) -> Changes:
        """Poll the feeds that are due, for at most `deadline` seconds, and link what is new."""
        self.remember_models()
        changes = updating.poll_feeds(
            self.database, time.monotonic() + deadline, force=force, allow_private=allow_private
        )
        changes += Changes(expired=retention.expire(self.database, datetime.now(UTC)))
        if link:
            self.link_items()
        return changes

    def link_items(self) -> None:
        """Give every waiting item its vector, story and tone. It resumes where it was stopped."""
        link = partial(updating.catch_up, self.database, self.encoding, self.verifying)
        link()
        generating.write_briefs(self.database)
        self.toning.catch_up(between_rounds=link)

    def get_top_stories(self, limit: int = 10, **filters: Unpack[FilterOptions]) -> list[Story]:
        """By breadth of independent coverage and freshness; by default, of the last three days."""
        chosen = self.read_filters(filters)
        with self.database.reading() as db:
            ids = ranking.top_story_ids(db, chosen, _checked(limit))
            return reading.load_stories(db, ids, chosen)

    def get_story(self, story: int) -> Story:
        """After a merge, an old id gives the surviving story."""
        with self.database.reading() as db:
            return reading.load_story(db, story)

    def get_brief(
        self, story: int, sentences: int = 3, *, lang: str | Iterable[str] | None = None
    ) -> "Brief":
        """Cited, in the first of `lang` that it can be, and from the story as it stands now."""
        from polywire.briefs.writing import brief_story

        return brief_story(self.get_story(story), sentences, read_languages(lang))

    def set_generator(self, generator: str | os.PathLike[str] | None) -> None:
        """From the next update on, have a T5 or mT5 write the top stories' briefs. None stops."""
        generating.set_generator(self.database, generator)

    def get_generated_briefs(self, stories: list[Story]) -> dict[int, generating.GeneratedBrief]:
        """By story id, for those of the stories that have one. This loads no model."""
        with self.database.reading() as db:
            return generating.read_briefs(db, stories)

    def get_reactions(self, story: int) -> list[Item]:
        """The posts about a story, newest first."""
        with self.database.reading() as db:
            return reading.load_reactions(db, story)

    def get_story_tone(self, story: int) -> StoryTone:
        """The tone of a story's articles and posts, by language, source, kind and day."""
        with self.database.reading() as db:
            return reading.load_story_tone(db, story)

    def get_tones(self, keys: Iterable[int]) -> dict[int, Tone]:
        """By key, for those of the items that have been scored."""
        with self.database.reading() as db:
            return tones.get(db, keys)

    def search(
        self, query: str, limit: int = 10, *, meaning: bool = True, **filters: Unpack[FilterOptions]
    ) -> list[Hit]:
        """By words and, across languages, by meaning. `meaning=False` needs no model."""
        from polywire.newsroom.query import parse_query
        from polywire.newsroom.search import search

        parsed, chosen = parse_query(query), self.read_filters(filters)
        with self.database.reading() as db:
            encoder = self.encoding.encoder_for(db) if meaning else None
            return search(db, self._sketches, parsed, encoder, chosen, _checked(limit))

    def recommend(
        self, reader: str = DEFAULT_READER, limit: int = 20, *, lang: str | Iterable[str] = ()
    ) -> list[Recommendation]:
        """Recent stories that the reader has not met. `lang` keeps to those languages."""
        chosen = read_filters({"lang": lang})
        return self.recommending.recommend(reader_name(reader), _checked(limit), chosen)

    def add_click(self, item: int | str, *, reader: str = DEFAULT_READER) -> None:
        """Note that an item was read, and with it its story."""
        self._record(item, reader, None)

    def set_thumb(
        self, item: int | str, thumb: Literal["up", "down"] | None, *, reader: str = DEFAULT_READER
    ) -> None:
        """Ask for more or less of an item's kind. None takes a thumb back."""
        self._record(item, reader, thumb_value(thumb))

    def get_feedback(self, reader: str = DEFAULT_READER) -> list[Feedback]:
        """Clicks and thumbs, oldest first."""
        with self.database.reading() as db:
            return readers.latest_feedback(db, reader_name(reader), MAX_RESULTS, down=None)

    def get_reader(self, reader: str = DEFAULT_READER) -> Reader:
        with self.database.reading() as db:
            return readers.get(db, reader_name(reader))

    def get_readers(self) -> list[Reader]:
        with self.database.reading() as db:
            return readers.everyone(db)

    def set_reader(self, reader: str = DEFAULT_READER, **wishes: Unpack[Wishes]) -> Reader:
        """Change a reader's languages, muted words, muted sources or variety."""
        with self.database.writing() as db:
            changed = with_wishes(readers.get(db, reader_name(reader)), wishes)
            readers.save(db, changed)
        return changed

    def remove_reader(self, reader: str) -> None:
        """Forget their wishes, clicks and thumbs."""
        with self.database.writing() as db:
            if not readers.remove(db, reader_name(reader)):
                raise InputError(f"there is no reader {reader!r}")

    def set_ranker(self, ranker: str | os.PathLike[str] | None) -> None:
        """From now on, recommend with a trained ranker's folder or a built-in one."""
        self.recommending.set_ranker(ranker)

    def get_item(self, item: int | str) -> Item:
        """By its key (an int), or by the id (a str) that its file or feed gave it."""
        with self.database.reading() as db:
            return reading.load_item(db, item)

    def get_items(self, **filters: Unpack[FilterOptions]) -> Iterator[Item]:
        """In the order of arrival, a batch at a time, so that the loop may change the newsroom."""
        return reading.walk_items(self.database, self.read_filters(filters))

    def count_items(self, **filters: Unpack[FilterOptions]) -> int:
        with self.database.reading() as db:
            return items.count(db, self.read_filters(filters))

    def count_waiting(self) -> int:
        """How many items have yet to be encoded or linked."""
        with self.database.reading() as db:
            return tasks.count_items(db)

    def count_unscored(self) -> int:
        """How many items wait for their tone."""
        with self.database.reading() as db:
            return tasks.count(db, "tone")

    def get_table(self, **filters: Unpack[FilterOptions]) -> "pl.DataFrame":
        """Every item with its `story`, `duplicate_of` and tone, like the file commands."""
        from polywire.newsroom.exporting import table

        return table(self.database, self.read_filters(filters))

    def get_report(
        self,
        *,
        about: str | Iterable[str] = (),
        since: When = "7d",
        until: When = None,
        title: str | None = None,
        top: int = 10,
        sentences: int = 2,
        lang: str | Iterable[str] | None = None,
    ) -> "Report":
        """Like `make_report`, from the stored stories and tones."""
        from polywire.newsroom.reporting import report
        from polywire.reports.analyst.report import Layout
        from polywire.reports.analyst.scope import Topic

        layout = Layout(title, top, sentences, read_languages(lang))
        return report(self.database, self.toning, Topic(about), since, until, layout)

    def get_feeds(self) -> list[Feed]:
        with self.database.reading() as db:
            return subscriptions.describe(db)

    def set_feed(
        self, feed: int | str, *, allow_private: bool | None = None, full_text: bool | None = None
    ) -> None:
        """Change the options of a feed, named by its id or address."""
        with self.database.writing() as db:
            feeds.choose(db, subscriptions.find(db, feed), allow_private, full_text)

    def remove_feed(self, feed: int | str) -> int:
        """Unsubscribe, and delete the items that nothing else lists. Returns their number."""
        with self._removing() as db:
            return origins.remove(db, subscriptions.find(db, feed))

    def remove_file(self, path: str | os.PathLike[str]) -> int:
        """Delete the items that only this file gave. Returns their number."""
        with self._removing() as db:
            return origins.remove(db, origins.of_file(db, Path(path)))

    def remove_item(self, item: int | str) -> None:
        """Its feed will not bring it back."""
        with self._removing() as db:
            items.remove(db, [reading.load_item(db, item).key])

    def get_retention(self) -> timedelta | None:
        with self.database.reading() as db:
            return retention.period(db)

    def set_retention(self, keep: timedelta | str | None) -> None:
        """Have each update delete items older than `keep`, such as "90d". None keeps everything."""
        with self.database.writing() as db:
            retention.set_period(db, read_period(keep) if isinstance(keep, str) else keep)

    def export(self, path: str | os.PathLike[str], **filters: Unpack[FilterOptions]) -> None:
        """Write the table, the stories report (.html) or the list of feeds (.opml)."""
        from polywire.newsroom.exporting import export

        export(self.database, Path(path), self.read_filters(filters))

    def backup(self, path: str | os.PathLike[str]) -> None:
        """Write a consistent copy, which opens as a newsroom, while this one stays in use."""
        from polywire.newsroom.exporting import back_up

        back_up(self.database, Path(path))

    @cached_property
    def recommending(self) -> "Recommending":
        from polywire.newsroom.recommending import Recommending

        return Recommending(self.database, self.encoding)

    def read_filters(self, filters: FilterOptions) -> Filters:
        """Filters as the store takes them, with tones checked against this newsroom's."""
        if not filters.get("tone"):
            return read_filters(filters)
        with self.database.reading() as db:
            return read_filters(filters, tones.labels(db))

    def remember_models(self) -> None:
        """Make the models that were named at opening the newsroom's own, as any update does."""
        self.encoding.remember_choice()
        self.toning.remember_choice()
        self.verifying.remember_choice()

    def _record(self, item: int | str, reader: str, thumb: int | None) -> None:
        with self.database.writing() as db:
            key = reading.load_item(db, item).key
            readers.record(db, reader_name(reader), key, datetime.now(UTC), thumb)

    @contextmanager
    def _removing(self) -> Iterator[Transaction]:
        with self.database.writing() as db:
            yield db
        refresh_sketches(self.database)


def _checked(limit: int) -> int:
    if not 1 <= limit <= MAX_RESULTS:
        raise InputError(f"the number of results must lie between 1 and {MAX_RESULTS:,}")
    return limit
