"""`polywire report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from polywire.cli.display import print_brief, print_frame, printable
from polywire.cli.model_options import EncoderOption
from polywire.cli.newsroom import open_newsroom
from polywire.cli.newsroom_options import DatabaseOption
from polywire.cli.table_options import column_options, keep_inputs
from polywire.errors import InputError
from polywire.progress import log

if TYPE_CHECKING:
    from polywire.reports.analyst.report import Report
    from polywire.sources.columns import Columns

commands = typer.Typer()

_ROWS_SHOWN = 8


@commands.command()
@column_options
def report(
    context: typer.Context,
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="Files or folders. Without any: the newsroom."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="A page (.html) or a workbook (.xlsx)."
        ),
    ] = None,
    about: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME,ALIAS...", help="Only what names this subject, and the tone toward it."
        ),
    ] = None,
    since: Annotated[
        str | None,
        typer.Option(
            metavar="WHEN",
            help="From a date, or a span such as 7d back from the newest item. "
            "[default: all of a file, 7d of a newsroom]",
        ),
    ] = None,
    until: Annotated[
        str | None, typer.Option(metavar="WHEN", help="Up to a date, or a span back such as 1d.")
    ] = None,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="The heading.")] = None,
    top: Annotated[int, typer.Option(metavar="N", help="How many stories the page shows.")] = 10,
    sentences: Annotated[int, typer.Option(metavar="N", help="The most in each brief.")] = 2,
    lang: Annotated[
        list[str] | None,
        typer.Option(metavar="CODE", help="The languages that briefs prefer, such as de,en."),
    ] = None,
    db: DatabaseOption = None,
    encoder: EncoderOption = None,
    classifier: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A sequence classifier. [default: the built-in tone]"),
    ] = None,
    *,
    columns: "Columns",
) -> None:
    """Report on coverage: volume, top stories, outlets and tone, beside the period before."""
    from polywire.batch.report import make_report
    from polywire.reports.analyst.report import check_report_path

    if output:
        check_report_path(output)
        keep_inputs(output, files or ())
    options: dict[str, Any] = {"about": about or (), "until": until, "title": title, "top": top}
    options |= {"sentences": sentences, "lang": lang} | ({"since": since} if since else {})
    if files:
        given = context.get_parameter_source("db")
        if given and given.name == "COMMANDLINE":
            raise InputError("a report is on files or on --db, not on both")
        made = make_report(
            files, columns=columns, encoder=encoder, classifier=classifier, **options
        )
    else:
        if encoder or classifier:
            raise InputError(
                "a newsroom's report uses its own models; polywire update changes them"
            )
        with open_newsroom(db) as room:
            made = room.get_report(**options)
    for note in made.scope.notes:
        log.warning("%s", note)
    if made.items.filter(period="current").is_empty():
        cause = f": no item names {', '.join(about)}" if about else ""
        log.warning("nothing to report on in %s%s", made.scope.period or "the input", cause)
    if output:
        made.write(output)
        log.info("wrote %s", output)
    else:
        _print_report(made)


def _print_report(made: "Report") -> None:
    scope = made.scope
    print(printable(made.title + (f", {scope.period}" if scope.period else "")))
    if scope.before:
        print(printable(f"Before: {scope.before}"))
    print()
    figures = ["items", "items_before", "tone", "tone_before"]
    totals = ["kind", *figures, "stories", "stories_before", "sources", "sources_before"]
    print_frame(made.summary, totals)
    kind = ["kind"] if made.summary.height > 1 else []
    for table, name in ((made.languages, "language"), (made.outlets, "source")):
        if table.height:
            print()
            print_frame(table.head(_ROWS_SHOWN), [*kind, name, *figures])
    for card, row in zip(made.cards, made.story_figures.iter_rows(named=True), strict=False):
        before = f", {row['items_before']:,} before" if scope.before else ""
        print()
        print(printable(f"{card.brief.headline} ({row['items']:,}{before})"))
        print_brief(card.brief.text, card.brief.citations, indent=2)
