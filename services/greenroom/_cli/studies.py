"""The commands that read a study."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from greenroom._cli.common import Folder, Json, Variant, print_json, print_lines, print_study
from greenroom._cli.running import go_on

app = typer.Typer()


@app.command()
def status(folder: Folder, as_json: Json = False) -> None:
    """Say whether a study is running, paused or finished, and how far it has got."""
    from greenroom._runtime.stored import stored_plan, stored_state
    from greenroom_adapters.store.opening import open_study

    with open_study(folder, reading=True) as store:
        state, plan, tokens = stored_state(store, folder), stored_plan(store), store.calls.tokens
        played = store.rounds_played()
    rounds = plan.rounds * len(plan.runs)
    if as_json:
        progress = {"rounds_played": played, "rounds": rounds, "tokens": tokens}
        print_json({"state": state.name, "reason": state.reason or None, **progress})
    else:
        done = "a pretest" if plan.is_pretest else f"{played:,} of {rounds:,} rounds"
        so_far = f"{done}, {tokens:,} tokens."
        typer.echo(f"{state.name.capitalize()}: {so_far} {state.reason}".strip())


@app.command()
def report(folder: Folder, as_json: Json = False) -> None:
    """Write a study's report again, from study.db alone. Only unwritten sections need a model."""
    from greenroom._results.export.folder import write_cast, write_results
    from greenroom._results.notes import Notebook
    from greenroom._runtime.stored import State, require_played
    from greenroom._spec.plan import Plan
    from greenroom_adapters.store.opening import open_study

    with open_study(folder) as store:
        require_played(store)
        is_written = store.get("plan", Plan).is_pretest or Notebook(store).is_whole()
        if whole := store.get("state", State).name == "finished" and is_written:
            write_results(store, folder)
            write_cast(store, folder)
    if not whole:
        go_on(folder, 0, None, lambda store: None)
    print_study(folder, as_json)


@app.command()
def steps(folder: Folder, as_json: Json = False) -> None:
    """Show how the analyst wrote the report: its plan, its prompts, and the points sent back."""
    from greenroom._cli import plain
    from greenroom._results.notes import Notebook
    from greenroom._results.wording import SIMULATED
    from greenroom._runtime.stored import require_debate
    from greenroom_adapters.store.opening import open_study

    with open_study(folder, reading=True) as store:
        require_debate(store)
        notebook = Notebook(store)
        sections, outline = notebook.sections(), notebook.outline()
    assert outline is not None, "there are no sections without one"
    note = f"{SIMULATED} Plans, searches and drafts are shown unchecked."
    if as_json:
        written = {topic: asdict(notes) for topic, notes in sections.items()}
        print_json({"note": note, "outline": asdict(outline), "sections": written})
        return
    typer.echo(note)
    for item in outline.items:
        notes = sections.get(item.topic)
        done = ["  Not written yet."] if notes is None else plain.steps(notes)
        plan = [f"  plan: {item.focus}"] if item.focus else []
        print_lines([f"\n{item.title}", *plan, *done])


@app.command()
def export(
    folder: Folder,
    formats: Annotated[
        list[str] | None,
        typer.Option(
            "--format",
            help="docx or pdf, for the briefing; csv, jsonl, graphml or transcript [default: "
            "those four].",
        ),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="A folder [default: DIR/export].")] = None,
    include_private: Annotated[
        bool,
        typer.Option(
            "--include-private",
            help="Add the annex, and all else that rests on a private document.",
        ),
    ] = False,
    as_json: Json = False,
) -> None:
    """Write a briefing to send on, or a study's data for other programs."""
    from greenroom.study import Study

    with Study(folder) as study:
        paths = study.export(*formats or (), out=out, include_private=include_private)
    files = list(map(str, paths))
    if as_json:
        print_json({"files": files})
    else:
        print_lines(files)


@app.command()
def diary(
    folder: Folder,
    agent: Annotated[str, typer.Argument(metavar="NAME")],
    variant: Variant = None,
    replicate: int = 1,
    raw: Annotated[bool, typer.Option("--raw", help="Show the model's replies too.")] = False,
    as_json: Json = False,
) -> None:
    """Show what one agent did and why, what was done to it, and what it thought."""
    from greenroom._results.diary import diary_lines, read_diary
    from greenroom._results.wording import SIMULATED
    from greenroom_adapters.store.opening import open_study

    with open_study(folder, reading=True) as store:
        entries = read_diary(store, agent, variant, replicate, raw=raw)
    if as_json:
        print_json({"note": SIMULATED, "entries": entries})
    else:
        print_lines(diary_lines(entries))
