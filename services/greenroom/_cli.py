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
_SLOW_CALLS = 600
_EDITABLE = ("cast.csv", "ties.csv", "ontology.yaml")

Folder = Annotated[Path, typer.Argument(metavar="DIR")]
Text = Annotated[str | None, typer.Option(help="The document itself, in place of a file.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


@app.command()
def run(
    inputs: Inputs = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="A new folder.")] = None,
    text: Text = None,
    question: Annotated[str | None, typer.Option(help="What you want to find out.")] = None,
    agents: Annotated[int | None, typer.Option(help="The size of the cast [default: 12].")] = None,
    rounds: Annotated[int | None, typer.Option(help="Rounds [default: 144, 72 hours].")] = None,
    seed: Annotated[int | None, typer.Option(help="For every random draw [default: 0].")] = None,
    replicates: Annotated[int | None, typer.Option(help="Runs a variant [default: 1].")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Stop after the estimate.")] = False,
    cast_only: Annotated[
        bool, typer.Option("--cast-only", help="Stop once there is a cast to edit.")
    ] = False,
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
    costs = estimate(study, split(study.documents))
    with Terminal() as terminal:
        terminal.estimate(costs)
        if not (settings.llm_url or cast_only) and costs[-1].calls > _SLOW_CALLS:
            terminal.say(
                "On the embedded model and a CPU, that takes hours. For a first look, try "
                "--agents 8 --rounds 4."
            )
        if dry_run or out is None:
            if as_json:
                _print_json({"estimate": [asdict(cost) for cost in costs]})
            return
        from greenroom._pipeline import run_study

        loop.run(run_study(study, out, settings, terminal, cast_only=cast_only))
    if not cast_only:
        _print_study(out, as_json)
    elif as_json:
        _print_json({"files": [str(out / name) for name in _EDITABLE]})
    else:
        typer.echo(f"To edit: {', '.join(str(out / name) for name in _EDITABLE)}")


@app.command()
def report(folder: Folder, as_json: Json = False) -> None:
    """Write a study's report and exports again, from study.db alone."""
    from greenroom._report.outputs import write_cast, write_outputs
    from greenroom_adapters.store.study import open_study

    with open_study(folder) as store:
        write_outputs(store, folder)
        write_cast(store, folder)
    _print_study(folder, as_json)


@app.command()
def diary(
    folder: Folder,
    agent: Annotated[str, typer.Argument(metavar="NAME")],
    variant: Annotated[str | None, typer.Option(help="[default: the first]")] = None,
    replicate: int = 1,
    raw: Annotated[bool, typer.Option("--raw", help="Show the model's replies too.")] = False,
    as_json: Json = False,
) -> None:
    """Show what one agent did and why, what was done to it, and what it thought."""
    from greenroom._report.diary import diary_lines, read_diary
    from greenroom_adapters.store.study import open_study

    with open_study(folder) as store:
        entries = read_diary(store, agent, variant, replicate)
    if as_json:
        _print_json(entries)
    else:
        typer.echo("\n".join(diary_lines(entries, raw=raw)))


@app.command()
def inject(
    folder: Folder,
    event: Annotated[
        str, typer.Option(help="As in a study file: '{round: 9, news: The vote is put off.}'")
    ],
    variant: Annotated[str | None, typer.Option(help="[default: every variant]")] = None,
) -> None:
    """Add an event to a running study. A run that is past its round forks there."""
    from greenroom._events import typed_event
    from greenroom._plan import Injection
    from greenroom_adapters.store import inbox
    from greenroom_adapters.store.bodies import dump
    from greenroom_adapters.store.study import require_study

    injection = Injection(typed_event(event), variant)
    require_study(folder)
    typer.echo("Waiting for the study, which answers once it has its cast.", err=True)
    typer.echo(inbox.send(folder, dump(injection)))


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
