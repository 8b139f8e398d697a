"""`polywire rank` and `recommend`, and their training and evaluation."""

import typer

commands = typer.Typer()
evaluations = typer.Typer()
recipes = typer.Typer()
