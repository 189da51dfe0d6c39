"""`greenroom zep`."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from greenroom_simulation.errors import BadInput, GreenroomError

if TYPE_CHECKING:
    from greenroom_simulation.progress import Progress

app = typer.Typer(help="Work with the Zep API.", no_args_is_help=True, rich_markup_mode=None)

Url = Annotated[
    str | None,
    typer.Option(
        help="A Greenroom server [default: the one on GREENROOM_HOME, started if need be]."
    ),
]


@app.command("exec", context_settings={"allow_interspersed_args": False})
def execute(
    command: Annotated[list[str], typer.Argument(metavar="-- COMMAND...")], url: Url = None
) -> None:
    """Run a Python program with its Zep client pointed at Greenroom."""
    from greenroom._cli.terminal import Terminal
    from greenroom._server.zep_exec.execute import execute

    if shutil.which(command[0]) is None:
        raise BadInput(
            f"Cannot run {command[0]}: there is no such program. For a script, put python first."
        )
    terminal = Terminal()
    with _server(url, terminal) as (address, key):
        status = execute(command, address, key, terminal)
    raise typer.Exit(status)


@app.command()
def retry(
    graph_id: str,
    url: Url = None,
    user: Annotated[bool, typer.Option("--user", help="The id is a user's.")] = False,
) -> None:
    """Queue a graph's failed episodes again, and wait for the outcome."""
    from greenroom._cli.terminal import Terminal
    from greenroom._server.zep_exec.remote import retry_failed

    with Terminal() as terminal, _server(url, terminal) as (address, key):
        owner = f"{'user' if user else 'graph'}/{graph_id}"
        episodes = retry_failed(address, key, owner, terminal)
    failed = [episode for episode in episodes if not episode["processed"]]
    typer.echo(f"Retried {len(episodes)}, of which {len(failed)} failed again.")
    if failed:
        raise GreenroomError(failed[0]["error"])


@contextmanager
def _server(url: str | None, progress: "Progress") -> Iterator[tuple[str, str]]:
    """An address and its key."""
    from greenroom._runtime.settings import load_settings, revealed
    from greenroom._server.serve import running_server, serving
    from greenroom._server.zep_exec.remote import checked

    settings = load_settings()
    if url := url or running_server(settings):
        key = revealed(settings.api_key) or "unused"
        yield checked(url, key, settings), key
    else:
        key = secrets.token_urlsafe()
        with serving(settings, progress, "127.0.0.1", 0, key) as started:
            yield started, key
