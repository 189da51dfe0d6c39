"""The commands that need no study."""

import threading
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from greenroom._cli.common import Inputs, Json, Text, print_json

app = typer.Typer()


@app.command()
def read(file: Annotated[Path, typer.Argument(metavar="FILE")]) -> None:
    """Print a document's text exactly as it would be ingested."""
    from greenroom_adapters.documents.reader import read_document

    typer.echo(read_document(file))


@app.command()
def ingest(inputs: Inputs = None, text: Text = None, as_json: Json = False) -> None:
    """Build a knowledge graph only, and put it through the gate."""
    from greenroom._inputs import gather
    from greenroom._settings import load_settings

    study, settings = gather(inputs or [], text, {}), load_settings()

    from greenroom._ingest import ingest_only
    from greenroom._terminal import Terminal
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
    as_json: Json = False,
) -> None:
    """Check the model, the embedder and FalkorDB, and that a known text gives a graph."""
    from greenroom import _smoke
    from greenroom._settings import load_settings
    from greenroom._terminal import Terminal
    from greenroom_adapters import loop

    settings = load_settings()
    with Terminal() as terminal:
        checks = loop.run(_smoke.smoke(settings, graph, terminal))
    status = checks[-1].exit_status
    if as_json:
        listed = [{"name": c.name, "ok": not c.exit_status, "detail": c.detail} for c in checks]
        print_json({"ok": not status, "checks": listed})
    else:
        for check in checks:
            typer.echo(f"{'FAILED' if check.exit_status else 'ok':6} {check.name}: {check.detail}")
    raise typer.Exit(status)


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="Beyond loopback it needs a key.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8700,
) -> None:
    """Serve the Zep API at /api/v2."""
    from greenroom._serve import serving
    from greenroom._settings import load_settings, revealed
    from greenroom._terminal import Terminal

    settings = load_settings()
    with serving(settings, Terminal(), host, port, revealed(settings.api_key)) as url:
        typer.echo(f"Serving {settings.home}. Set ZEP_API_URL={url}", err=True)
        threading.Event().wait()
