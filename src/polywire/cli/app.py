"""The `polywire` program. Each command imports its work when it runs, for a quick start."""

import gc
import logging
import sys
from typing import Annotated

import typer

from polywire.cli import (
    clean,
    demo,
    generate,
    languages,
    nase,
    newsroom,
    read,
    recommend,
    report,
    sentiment,
    sentiment_training,
    serve,
    stories,
    story_training,
    summarize,
    vectors,
)
from polywire.errors import PolywireError

app = typer.Typer(
    help="Group news and posts in any language into stories, search them and recommend them.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
evaluations = typer.Typer(help="Score a model or a result against labels.", no_args_is_help=True)
recipes = typer.Typer(help="Train a model (needs the train extra).", no_args_is_help=True)

for module in (
    stories,
    sentiment,
    summarize,
    report,
    read,
    vectors,
    newsroom,
    recommend,
    generate,
    clean,
    languages,
    serve,
    demo,
):
    app.add_typer(module.commands)
for module in (stories, nase, sentiment_training, recommend, generate):
    evaluations.add_typer(module.evaluations)
for module in (story_training, nase, sentiment_training, recommend, generate):
    recipes.add_typer(module.recipes)
app.add_typer(serve.users, name="users")
app.add_typer(evaluations, name="eval")
app.add_typer(recipes, name="train")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"polywire {version('polywire')}")
        raise typer.Exit


@app.callback()
def _configure(
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Print warnings only.")] = False,
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    log = logging.getLogger("polywire")
    log.handlers = [logging.StreamHandler()]
    log.setLevel(logging.WARNING if quiet else logging.INFO)


def main(arguments: list[str] | None = None) -> None:
    """Run a command. An error that polywire expects ends as one line and exit status 1."""
    # Imports and rows make many objects that last. Looking for cycles less often saves 7%.
    gc.set_threshold(100_000)
    try:
        app(arguments, prog_name="polywire")
    except PolywireError as error:
        sys.exit(f"error: {error}")
    except MemoryError:
        sys.exit("error: this machine's memory is too small for this input")
