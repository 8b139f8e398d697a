"""`polywire recommend`, from the newsroom or from a site's tables, and `polywire reader`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from polywire.cli import newsroom_display as show
from polywire.cli.display import count, deliver, printable
from polywire.cli.model_options import ranker_encoder_options
from polywire.cli.newsroom import open_newsroom
from polywire.cli.newsroom_options import DatabaseOption, LanguageOption
from polywire.cli.option_groups import Keywords
from polywire.cli.recommend_options import LiveHoursOption, RankerOption
from polywire.cli.table_options import OutputOption, column_options
from polywire.errors import InputError

if TYPE_CHECKING:
    from polywire.sources.columns import Columns

commands = typer.Typer()


ReaderOption = Annotated[
    str | None, typer.Option("--reader", metavar="NAME", help="Whose news. [default: me]")
]


@commands.command()
@column_options
@ranker_encoder_options
def recommend(
    articles: Annotated[
        Path | None, typer.Argument(metavar="[ARTICLES]", help="A site's table of articles.")
    ] = None,
    clicks: Annotated[
        Path | None, typer.Argument(metavar="[CLICKS]", help="Its user, item and timestamp.")
    ] = None,
    db: DatabaseOption = None,
    reader: ReaderOption = None,
    read: Annotated[
        list[int] | None, typer.Option(metavar="KEY", help="First note that this was read.")
    ] = None,
    like: Annotated[
        list[int] | None, typer.Option(metavar="KEY", help="First give this a thumb up.")
    ] = None,
    dislike: Annotated[
        list[int] | None, typer.Option(metavar="KEY", help="First give a thumb down.")
    ] = None,
    lang: LanguageOption = None,
    limit: Annotated[
        int, typer.Option("--limit", "-n", "-k", min=1, metavar="N", help="How many, a reader.")
    ] = 20,
    ranker: RankerOption = None,
    output: OutputOption = None,
    live_hours: LiveHoursOption = 72,
    *,
    encoding: Keywords,
    columns: "Columns",
) -> None:
    """Recommend stories to a reader of the newsroom, or articles to every user of a site."""
    from polywire.sources.output import check_output

    if output:
        check_output(output)
    if articles:
        if not clicks or reader or read or like or dislike or lang:
            raise InputError(
                "give ARTICLES and CLICKS together; --reader, --read, --like, --dislike and --lang "
                "are for the newsroom"
            )
        from polywire.batch.recommending import recommend_articles

        frame = recommend_articles(
            articles,
            clicks,
            k=limit,
            ranker=ranker,
            live_hours=live_hours,
            columns=columns,
            **encoding,
        )
        deliver(frame, output)
        return
    if encoding["encoder"] or encoding["pooling"] or encoding["precision"] != "auto":
        raise InputError("a newsroom changes its encoder with `polywire update --encoder`")
    with open_newsroom(db) as room:
        name = reader or "me"
        # Every key is looked up first, so that a wrong one leaves nothing half noted.
        for key in (*(read or ()), *(like or ()), *(dislike or ())):
            room.get_item(key)
        if ranker:
            room.set_ranker(ranker)
        for key in read or ():
            room.add_click(key, reader=name)
        for key in like or ():
            room.set_thumb(key, "up", reader=name)
        for key in dislike or ():
            room.set_thumb(key, "down", reader=name)
        found = room.recommend(name, limit, lang=lang or ())
        show.recommendations(found, output)
        show.state(room, found_any=bool(found))


@commands.command("reader")
def reader_(
    name: Annotated[str, typer.Argument(metavar="[NAME]", help="Whose wishes.")] = "me",
    db: DatabaseOption = None,
    languages: Annotated[
        str | None,
        typer.Option(metavar="CODES", help='Those they read, best first: de,en. "" for any.'),
    ] = None,
    mute: Annotated[
        list[str] | None, typer.Option(metavar="WORDS", help="Hide a word or phrase. Repeatable.")
    ] = None,
    mute_source: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Hide a source. Repeatable.")
    ] = None,
    unmute: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="Show a word or source again.")
    ] = None,
    variety: Annotated[
        float | None, typer.Option(help="From 0 (best match first) to 1 (most varied).")
    ] = None,
    delete: Annotated[
        bool, typer.Option("--delete", help="Forget the reader and all they have read.")
    ] = False,
) -> None:
    """Show or change a reader's languages, mutes and variety."""
    with open_newsroom(db) as room:
        if delete:
            room.remove_reader(name)
            print(printable(f"forgot {name}"))
            return
        reader = room.get_reader(name)
        freed = {text.strip().casefold() for text in unmute or []}
        muted = {text.casefold() for text in (*reader.muted_words, *reader.muted_sources)}
        for text in sorted(freed - muted):
            raise InputError(f"{text!r} is not muted")

        def changed(old: tuple[str, ...], new: list[str] | None) -> list[str]:
            return [text for text in old if text.casefold() not in freed] + (new or [])

        if mute or mute_source or unmute or languages is not None or variety is not None:
            reader = room.set_reader(
                name,
                languages=reader.languages if languages is None else [*filter(None, [languages])],
                muted_words=changed(reader.muted_words, mute),
                muted_sources=changed(reader.muted_sources, mute_source),
                variety=reader.variety if variety is None else variety,
            )
        for field, value in asdict(reader).items():
            text = ", ".join(value) or "none" if isinstance(value, tuple) else value
            print(printable(f"{field.replace('_', ' ')}: {text}"))
        print(f"read or judged: {count(len(room.get_feedback(name)), 'item')}")
