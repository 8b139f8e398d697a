"""`polywire demo`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from polywire.cli import newsroom_display as show
from polywire.cli.newsroom import open_newsroom
from polywire.cli.serve import DEFAULT_PORT, PortOption, announce

commands = typer.Typer()

_STORIES_SHOWN = 5


@commands.command()
def demo(
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="FILE", help="The report: .html or .xlsx."),
    ] = Path("polywire-demo.html"),
    serve: Annotated[bool, typer.Option("--serve", help="Then open the reader.")] = False,
    port: PortOption = DEFAULT_PORT,
) -> None:
    """Run the whole product on a small sample of fictional news. Your newsroom is not touched."""
    from importlib.resources import as_file, files
    from tempfile import TemporaryDirectory

    from polywire.reports.analyst.report import check_report_path

    check_report_path(output)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="polywire-demo-")))
        room = stack.enter_context(open_newsroom(folder / "demo.db"))
        sample = stack.enter_context(as_file(files("polywire") / "sample"))
        room.add(sample / "news.jsonl", sample / "posts.jsonl")
        show.stories(room.get_top_stories(_STORIES_SHOWN, lang="en"), {}, None)
        room.get_report(since=None, title="A fictional sample of news", lang="en").write(output)
        print(f"\nThe report is in {output}.")
        if not serve:
            print("To open the reader on this sample, run: polywire demo --serve")
            return

        from polywire.web.address import Address
        from polywire.web.app import create_app
        from polywire.web.serving import run

        address = Address.of()
        run(create_app(room, address), address, port, _open_in_browser, stack.close)


def _open_in_browser(url: str) -> None:
    announce(url)
    typer.launch(url)
