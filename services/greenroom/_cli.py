"""The `greenroom` command. Commands import what they need late, so that `--help` is quick."""

import json
import signal
import sys
import threading
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from greenroom._zep import commands as zep
from greenroom_simulation.errors import BadInput, GreenroomError

app = typer.Typer(
    help="Rehearse public reaction to a confidential draft, on your own hardware.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # They would print local variables, which hold the draft.
    rich_markup_mode=None,
)
app.add_typer(zep.app, name="zep")

Inputs = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="INPUT...", help="Text or Markdown files, a folder, or one study .yaml."
    ),
]
Text = Annotated[str | None, typer.Option(help="The document itself, in place of a file.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


@app.command()
def run(
    inputs: Inputs = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="A new folder.")] = None,
    text: Text = None,
    question: Annotated[str | None, typer.Option(help="What you want to find out.")] = None,
    agents: Annotated[int | None, typer.Option(help="The size of the cast [default: 12].")] = None,
    rounds: Annotated[int | None, typer.Option(help="Rounds of debate [default: 4].")] = None,
    seed: Annotated[int | None, typer.Option(help="For every random draw [default: 0].")] = None,
    replicates: Annotated[int | None, typer.Option(help="Runs a variant [default: 1].")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Stop after the estimate.")] = False,
    as_json: Json = False,
) -> None:
    """Run a study: documents go in, a simulated public debates them, a report comes out."""
    from greenroom._estimate import estimate
    from greenroom._inputs import gather
    from greenroom._settings import load_settings
    from greenroom._terminal import Terminal
    from greenroom_adapters import loop
    from greenroom_adapters.documents.passages import split
    from greenroom_adapters.store.study import require_unused

    options = {
        "question": question,
        "agents": agents,
        "rounds": rounds,
        "seed": seed,
        "replicates": replicates,
    }
    study, settings = gather(inputs or [], text, options), load_settings()
    if out is not None:
        require_unused(out)
    elif not dry_run:
        raise BadInput("Give --out, a new folder for the study.")
    costs = estimate(study.plan, split(study.documents))
    with Terminal() as terminal:
        terminal.estimate(costs)
        if dry_run or out is None:
            if as_json:
                _print_json({"estimate": [asdict(cost) for cost in costs]})
            return
        from greenroom._pipeline import run_study

        loop.run(run_study(study, out, settings, terminal))
    _print_study(out, as_json)


@app.command()
def report(folder: Annotated[Path, typer.Argument(metavar="DIR")], as_json: Json = False) -> None:
    """Write a study's report and exports again, from study.db alone."""
    from greenroom._report.outputs import write_outputs
    from greenroom_adapters.store.study import open_study

    with open_study(folder) as store:
        write_outputs(store, folder)
    _print_study(folder, as_json)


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
    from greenroom_adapters.documents.passages import split

    with Terminal() as terminal:
        built = loop.run(ingest_only(split(study.documents), settings, terminal))
    if as_json:
        _print_json({"graph": built.id, **asdict(built.counts)})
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
        _print_json({"ok": not status, "checks": listed})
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
    from greenroom._settings import load_settings
    from greenroom._stack import revealed
    from greenroom._terminal import Terminal

    settings = load_settings()
    with serving(settings, Terminal(), host, port, revealed(settings.api_key)) as url:
        typer.echo(f"Serving {settings.home}. Set ZEP_API_URL={url}", err=True)
        threading.Event().wait()


def _print_json(result: object) -> None:
    typer.echo(json.dumps(result, indent=2, ensure_ascii=False))


def _print_study(folder: Path, as_json: bool) -> None:
    if as_json:
        typer.echo((folder / "summary.json").read_text(encoding="utf-8"), nl=False)
    else:
        typer.echo(f"Report: {folder / 'report.html'}")


def _stop(signal_number: int, _: object) -> NoReturn:
    sys.exit(128 + signal_number)  # Unwinds as Ctrl-C does, so that the servers stop in order.


def main() -> None:
    signal.signal(signal.SIGTERM, _stop)
    try:
        app(prog_name="greenroom")
    except (GreenroomError, OSError) as error:
        typer.echo(f"\n{error}", err=True)
        sys.exit(error.exit_status if isinstance(error, GreenroomError) else 1)
