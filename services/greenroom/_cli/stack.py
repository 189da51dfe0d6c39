"""The commands that need no study."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from greenroom._cli.common import Encoding, Host, Inputs, Json, Port, Text, print_json, reader, say
from greenroom_simulation.errors import BadInput

app = typer.Typer()


@app.command()
def read(file: Annotated[Path, typer.Argument(metavar="FILE")], encoding: Encoding = None) -> None:
    """Print the text of a document, or of a folder's, exactly as it would be ingested."""
    from greenroom_adapters.documents.files import files_in

    reading = reader(encoding)
    typer.echo("\n\n".join(reading.document(each).text for each in files_in(file, reading.say)))


@app.command()
def ingest(
    inputs: Inputs = None, text: Text = None, encoding: Encoding = None, as_json: Json = False
) -> None:
    """Build a knowledge graph only, and put it through the gate. Run again, it resumes."""
    from greenroom._runtime.settings import load_settings
    from greenroom._spec.inputs import gather

    study, settings = gather(inputs or [], text, {}, reader(encoding)), load_settings()

    from greenroom._cli.terminal import Terminal
    from greenroom._pipeline.ingest import ingest_only
    from greenroom_adapters import loop

    with Terminal() as terminal:
        built = loop.run(ingest_only(study, settings, terminal))
    if as_json:
        print_json({"graph": built.id, **asdict(built.counts)})
    else:
        typer.echo(f"Graph {built.id}: {built.counts}")


@app.command()
def smoke(
    graph: Annotated[str | None, typer.Option(metavar="ID", help="Check this graph only.")] = None,
    load: Annotated[
        bool, typer.Option("--load", help="Then measure agent turns at rising concurrency.")
    ] = False,
    wait: Annotated[
        int, typer.Option(metavar="SECONDS", min=0, help="Wait for a service that is starting.")
    ] = 0,
    server: Annotated[
        str | None, typer.Option(metavar="URL", help="First check that this server is ready.")
    ] = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Write JUnit XML too.")] = None,
    as_json: Json = False,
) -> None:
    """Check the whole stack in order, and stop at the first failure with its cause and remedy."""
    from greenroom._cli.terminal import Terminal
    from greenroom._runtime.settings import checked_url, load_settings
    from greenroom_adapters import loop

    settings = load_settings()
    if load and graph is not None:
        raise BadInput("--load measures the model server, and --graph checks a graph. Give one.")
    if server and graph is not None:
        raise BadInput("--server is part of the whole test, and --graph checks a graph. Give one.")
    try:
        if server:
            server = checked_url(server, ("http", "https"), "http://127.0.0.1:8700").rstrip("/")
    except ValueError as error:
        raise BadInput(f"--server {error}.") from None
    if junit and (junit.is_dir() or not junit.parent.is_dir()):
        raise BadInput(f"--junit must name a file in a folder that exists, and {junit} does not.")

    from greenroom._ops.smoke.checking import smoke

    with Terminal() as terminal:
        checking = smoke(settings, terminal, graph=graph, load=load, wait=wait, server=server)
        result = loop.run(checking)
    if as_json:
        print_json(result.as_json())
    else:
        typer.echo(result.as_text())
    if junit:
        junit.write_bytes(result.as_junit())
    raise typer.Exit(result.exit_status)


@app.command()
def serve(host: Host = "127.0.0.1", port: Port = 8700) -> None:
    """Serve the workbench at /, its API at /api/v1 and the Zep API at /api/v2 and /api/v4."""
    import asyncio

    from greenroom._cli.terminal import Terminal
    from greenroom._runtime.settings import load_settings, revealed
    from greenroom._server.serve import serving
    from greenroom_adapters import loop

    key = revealed((settings := load_settings()).api_key)
    with serving(settings, Terminal(), host, port, key, workbench=True) as url:
        say(f"Serving {settings.home}. Open {url} in a browser.")
        say("For the Zep API, run your program as: greenroom zep exec -- COMMAND")
        say(f"Only version 3 of its client can instead be given ZEP_API_URL={url}")
        loop.run(asyncio.Event().wait())
