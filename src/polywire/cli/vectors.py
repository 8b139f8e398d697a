"""`polywire embed` and `similar`."""

import typer

commands = typer.Typer()
