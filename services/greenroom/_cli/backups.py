"""Backups go through pipes, so that one command serves a host and a container alike."""

import sys

import typer

from greenroom._cli.common import say
from greenroom_simulation.errors import BadInput

app = typer.Typer()


@app.command()
def backup() -> None:
    """Write a backup of GREENROOM_HOME to standard output. The server may be running."""
    from greenroom._cli.terminal import Terminal
    from greenroom._runtime.settings import load_settings
    from greenroom._server.backup import back_up

    if sys.stdout.isatty():
        raise BadInput("Send it to a file, with no terminal between: greenroom backup > FILE.tgz")
    home = load_settings().home
    count = back_up(home, sys.stdout.buffer, Terminal().say)
    sys.stdout.flush()
    say(f"Backed up {count} files of {home}")


@app.command()
def restore() -> None:
    """Restore GREENROOM_HOME from a backup on standard input. Stop the server first."""
    from greenroom._cli.terminal import Terminal
    from greenroom._runtime.settings import load_settings
    from greenroom._server import backup

    if sys.stdin.isatty():
        raise BadInput("Give it a backup, with no terminal between: greenroom restore < FILE.tgz")
    settings = load_settings()
    backup.restore(settings, sys.stdin.buffer, Terminal())
    say(f"Restored {settings.home}")
