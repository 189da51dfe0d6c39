"""Planning and starting the model server."""

import typer

app = typer.Typer()
