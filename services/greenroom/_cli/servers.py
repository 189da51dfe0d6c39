"""The servers of a deployment."""

import typer

app = typer.Typer()
