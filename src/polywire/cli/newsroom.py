"""The commands of the live newsroom."""

import typer

commands = typer.Typer()
