"""The offline bundle."""

import typer

app = typer.Typer()
