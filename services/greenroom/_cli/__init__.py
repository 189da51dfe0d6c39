"""The `greenroom` command. Commands import what they need late, so that `--help` is quick."""

import gc
import signal
import sys
from typing import Annotated, NoReturn

import typer

from greenroom._cli import (
    advising,
    backtesting,
    backups,
    bundling,
    keys,
    planning,
    queries,
    running,
    servers,
    stack,
    studies,
    zep,
)
from greenroom_simulation.errors import GreenroomError

app = typer.Typer(
    help="Rehearse public reaction to a confidential draft, on your own hardware.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # They would print local variables, which hold the draft.
    rich_markup_mode=None,
)
for commands in (running, advising, studies, queries, backtesting):
    app.add_typer(commands.app)
for commands in (stack, planning, servers, bundling, backups):
    app.add_typer(commands.app)
app.add_typer(zep.app, name="zep")
app.add_typer(keys.app, name="keys")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"greenroom {version('greenroom')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def _stop(signal_number: int, _: object) -> NoReturn:
    sys.exit(128 + signal_number)  # Unwinds as Ctrl-C does, so that the servers stop in order.


def main() -> None:
    signal.signal(signal.SIGTERM, _stop)
    gc.set_threshold(50_000)  # A study makes many objects that live long, and few cycles.
    try:
        app(prog_name="greenroom")
    except (GreenroomError, OSError) as error:
        typer.echo("\n".join(["", str(error), *getattr(error, "__notes__", ())]), err=True)
        sys.exit(error.exit_status if isinstance(error, GreenroomError) else 1)
