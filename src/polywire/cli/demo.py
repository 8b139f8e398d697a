"""`polywire demo`."""

import typer

commands = typer.Typer()
