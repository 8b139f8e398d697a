"""The commands of the live newsroom."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from polywire.cli import newsroom_display as show
from polywire.cli.display import count
from polywire.cli.model_options import EncoderOption
from polywire.cli.newsroom_options import (
    ClassifierOption,
    DatabaseOption,
    DeadlineOption,
    LanguageOption,
    LimitOption,
    PrivateOption,
    SinceOption,
    SourceOption,
    ToneOption,
    UntilOption,
    VerifierOption,
)
from polywire.cli.sentiment_display import print_story_tone
from polywire.cli.table_options import OutputOption, column_options
from polywire.errors import InputError
from polywire.progress import log

if TYPE_CHECKING:
    from polywire.newsroom.room import Newsroom
    from polywire.sources.columns import Columns

commands = typer.Typer()


def open_newsroom(
    db: Path | None,
    encoder: str | None = None,
    classifier: str | None = None,
    verify: str | None = None,
) -> "Newsroom":
    from polywire.newsroom.room import Newsroom

    return Newsroom(db, encoder=encoder, classifier=classifier, verify=verify)


@commands.command()
@column_options
def add(
    sources: Annotated[
        list[str],
        typer.Argument(metavar="SOURCE...", help="Feeds, sites, OPML lists, files or folders."),
    ],
    db: DatabaseOption = None,
    allow_private: PrivateOption = False,
    full_text: Annotated[
        bool, typer.Option("--full-text", help="Fetch the page behind each entry of these feeds.")
    ] = False,
    deadline: DeadlineOption = 300,
    link: Annotated[
        bool, typer.Option(help="Make vectors, stories and tones now, or at the next update.")
    ] = True,
    encoder: EncoderOption = None,
    classifier: ClassifierOption = None,
    verify: VerifierOption = None,
    *,
    columns: "Columns",
) -> None:
    """Follow feeds and sites, or put files into the newsroom."""
    with open_newsroom(db, encoder, classifier, verify) as room:
        changes = room.add(
            *sources,
            columns=columns,
            allow_private=allow_private,
            full_text=full_text,
            deadline=deadline,
            link=link,
        )
    show.changes(changes)


@commands.command()
def update(
    db: DatabaseOption = None,
    force: Annotated[
        bool, typer.Option("--force", help="Also ask feeds that are still fresh, or failing.")
    ] = False,
    allow_private: PrivateOption = False,
    deadline: DeadlineOption = 300,
    keep: Annotated[
        str | None,
        typer.Option(
            metavar="PERIOD", help="From now on, delete items older than this (90d), or: forever."
        ),
    ] = None,
    generator: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="From now on, a T5 or mT5 writes briefs, or: none."),
    ] = None,
    encoder: EncoderOption = None,
    classifier: ClassifierOption = None,
    verify: VerifierOption = None,
) -> None:
    """Fetch the feeds and put what is new into stories."""
    with open_newsroom(db, encoder, classifier, verify) as room:
        if keep is not None:
            room.set_retention(None if keep == "forever" else keep)
        if generator is not None:
            room.set_generator(None if generator == "none" else generator)
        show.changes(room.update(force=force, allow_private=allow_private, deadline=deadline))


@commands.command()
def top(
    db: DatabaseOption = None,
    limit: LimitOption = 10,
    lang: LanguageOption = None,
    source: SourceOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    tone: ToneOption = None,
    output: OutputOption = None,
) -> None:
    """Show the stories with the broadest and freshest coverage."""
    with open_newsroom(db) as room:
        found = room.get_top_stories(
            limit, lang=lang, source=source, since=since, until=until, tone=tone
        )
        show.stories(found, room.get_generated_briefs(found), output)
        show.state(room, found_any=bool(found))


@commands.command()
def story(
    story_id: Annotated[int, typer.Argument(metavar="ID", help="As top and search show it.")],
    db: DatabaseOption = None,
) -> None:
    """Show one story's articles, and the posts that react to it."""
    with open_newsroom(db) as room:
        found = room.get_story(story_id)
        if found.id != story_id:
            log.info("story %d has merged into story %d", story_id, found.id)
        generated = room.get_generated_briefs([found]).get(found.id)
        show.story(found, generated, room.get_reactions(found.id))
        print_story_tone(room.get_story_tone(found.id))


@commands.command()
def search(
    query: Annotated[
        list[str], typer.Argument(metavar="QUERY...", help='Words in any language; "a phrase".')
    ],
    db: DatabaseOption = None,
    limit: LimitOption = 10,
    lang: LanguageOption = None,
    source: SourceOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    tone: ToneOption = None,
    kind: Annotated[Literal["article", "post"] | None, typer.Option(help="Only these.")] = None,
    meaning: Annotated[bool, typer.Option(help="Without it, only words count.")] = True,
    output: OutputOption = None,
) -> None:
    """Find articles and posts by their words and, across languages, their meaning."""
    with open_newsroom(db) as room:
        hits = room.search(
            " ".join(query),
            limit,
            meaning=meaning,
            lang=lang,
            source=source,
            since=since,
            until=until,
            kind=kind,
            tone=tone,
        )
        show.hits(hits, output)
        show.state(room, found_any=bool(hits))


@commands.command()
def feeds(db: DatabaseOption = None, output: OutputOption = None) -> None:
    """List the feeds and their health. -o also takes an .opml file."""
    with open_newsroom(db) as room:
        if output and output.suffix.lower() == ".opml":
            room.export(output)
            log.info("wrote %s", output)
        else:
            show.feeds(room.get_feeds(), output)


@commands.command()
def remove(
    db: DatabaseOption = None,
    feed: Annotated[
        str | None, typer.Option(metavar="URL|ID", help="A feed, with the items only it lists.")
    ] = None,
    file: Annotated[
        Path | None, typer.Option(metavar="PATH", help="The items that only this file gave.")
    ] = None,
    item: Annotated[str | None, typer.Option(metavar="ID", help="One item, by its id.")] = None,
    key: Annotated[int | None, typer.Option(metavar="N", help="One item, by its key.")] = None,
) -> None:
    """Delete a feed, a file's items or one item from the newsroom."""
    named = [name for name in (feed, file, item, key) if name is not None]
    if len(named) != 1:
        raise InputError("name one thing to remove, with --feed, --file, --item or --key")
    with open_newsroom(db) as room:
        if isinstance(named[0], Path):
            print(f"removed {count(room.remove_file(named[0]), 'item')}")
        elif feed is not None:
            print(f"removed the feed and {count(room.remove_feed(feed), 'item')}")
        else:
            room.remove_item(named[0])
            print("removed 1 item")


@commands.command()
def export(
    db: DatabaseOption = None,
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="A table, a report (.html) or the feeds (.opml); - for JSON Lines.",
        ),
    ] = Path("-"),
    lang: LanguageOption = None,
    source: SourceOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    tone: ToneOption = None,
) -> None:
    """Write every item with its story."""
    with open_newsroom(db) as room:
        room.export(output, lang=lang, source=source, since=since, until=until, tone=tone)
        if output != Path("-"):
            log.info("wrote %s", output)
        show.state(room, found_any=room.count_items() > 0)


@commands.command()
def backup(
    path: Annotated[Path, typer.Argument(metavar="FILE", help="The copy; --db opens it.")],
    db: DatabaseOption = None,
) -> None:
    """Copy the newsroom safely, even while it is being updated."""
    with open_newsroom(db) as room:
        room.backup(path)
    log.info("wrote %s", path)
