"""`greenroom keys`. It works on `GREENROOM_HOME`, whether or not a server is running."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from greenroom._cli.common import Json, print_json, say

if TYPE_CHECKING:
    from greenroom_adapters.server_db.connection import ServerDatabase

app = typer.Typer(help="The keys of a server's users.", no_args_is_help=True)

_COMMAND_LINE = "(command line)"
_FIRST = (
    "The server now needs a key, and studies that were made without one are seen only by admins. "
    "If there is none: greenroom keys add NAME --role admin"
)
_OWN_PROJECT = (
    "In the Zep API it has a project of its own. To share another's graphs: "
    "greenroom keys replace {} --project PROJECT"
)


@app.command()
def add(
    name: str,
    role: Annotated[Literal["viewer", "analyst", "admin"], typer.Option()] = "analyst",
    project: Annotated[
        str | None, typer.Option(help="Its project in the Zep API. By default, a new one.")
    ] = None,
) -> None:
    """Make a key for a new person, and print it. It cannot be shown again."""
    from greenroom_adapters.server_db.keys import Access, as_stored

    with _server_database() as server_db:
        is_first = not server_db.keys.ever()
        typer.echo(server_db.keys.add(name, Access(role), project))
        if is_first and role != "admin":
            say(_FIRST)
        if not project:
            say(_OWN_PROJECT.format(as_stored(name)))
        server_db.audit.log(_COMMAND_LINE, "added a key", as_stored(name), "")


@app.command("list")
def show(as_json: Json = False) -> None:
    """List the keys' names, roles and projects."""
    with _server_database() as server_db:
        keys = server_db.keys.all()
    if as_json:
        print_json({"keys": list(map(asdict, keys))})
        return
    for key in keys:
        revoked = f"  revoked {key.revoked}" if key.revoked else ""
        typer.echo(f"{key.name}  {key.role}  {key.project}{revoked}")


@app.command()
def replace(
    name: str,
    project: Annotated[
        str | None, typer.Option(help="Move them to this project of the Zep API.")
    ] = None,
) -> None:
    """Revoke a person's key and print a new one. They keep their role, studies and questions."""
    from greenroom_adapters.server_db.keys import as_stored

    with _server_database() as server_db:
        typer.echo(server_db.keys.replace(name, project))
        server_db.audit.log(_COMMAND_LINE, "replaced a key", as_stored(name), "")


@app.command()
def revoke(name: str) -> None:
    """Revoke a key, and end its sessions."""
    from greenroom_adapters.server_db.keys import as_stored

    with _server_database() as server_db:
        server_db.keys.revoke(name)
        server_db.audit.log(_COMMAND_LINE, "revoked a key", as_stored(name), "")


@contextmanager
def _server_database() -> Iterator["ServerDatabase"]:
    from greenroom._runtime.settings import load_settings
    from greenroom_adapters.server_db.connection import open_server_db

    with open_server_db(load_settings().home) as server_db:
        yield server_db
