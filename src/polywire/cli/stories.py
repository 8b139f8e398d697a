"""`polywire stories` and `pairs`, and their evaluation."""

import typer

commands = typer.Typer()
evaluations = typer.Typer()
