"""`polywire demo`."""

from pathlib import Path
from typing import Annotated

import typer

from polywire.cli.story_display import print_stories, write_report

commands = typer.Typer()


@commands.command()
def demo(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="X.html", help="Where the report goes.")
    ] = Path("polywire-demo.html"),
) -> None:
    """Find the stories in a small bundled sample of fictional news, and write their report."""
    from importlib.resources import as_file, files

    from polywire.batch.stories import gather_stories
    from polywire.sources.table import read_table

    with as_file(files("polywire") / "sample/news.jsonl") as sample:
        stories = gather_stories(read_table(sample))
    print_stories(stories)
    write_report(stories, output, "Stories in a fictional sample")
