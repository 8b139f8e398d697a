"""`polywire read`."""

import typer

commands = typer.Typer()
