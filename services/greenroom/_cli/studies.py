"""The commands that read a study, and need no model."""

from typing import Annotated

import typer

from greenroom._cli.common import Folder, Json, print_json, print_study
from greenroom_simulation.errors import BadInput

app = typer.Typer()


@app.command()
def status(folder: Folder, as_json: Json = False) -> None:
    """Say whether a study is running, paused or finished, and how far it has got."""
    from greenroom._stored import stored_plan, stored_state
    from greenroom_adapters.store.study import open_study

    with open_study(folder, reading=True) as store:
        state, plan, tokens = stored_state(store, folder), stored_plan(store), store.calls.tokens
        played = sum(max(journal.last_round(), 0) for journal in store.runs().values())
    rounds = plan.rounds * len(plan.runs)
    if as_json:
        progress = {"rounds_played": played, "rounds": rounds, "tokens": tokens}
        print_json({"state": state.name, "reason": state.reason or None, **progress})
    else:
        so_far = f"{played:,} of {rounds:,} rounds, {tokens:,} tokens."
        typer.echo(f"{state.name.capitalize()}: {so_far} {state.reason}".strip())


@app.command()
def report(folder: Folder, as_json: Json = False) -> None:
    """Write a study's report and exports again, from study.db alone."""
    from greenroom._report.outputs import write_cast, write_outputs
    from greenroom._stored import State
    from greenroom_adapters.store.study import open_study

    with open_study(folder) as store:
        if store.get("state", State).name != "finished":
            raise BadInput(f"{folder} stopped before it was finished. Resume it first.")
        write_outputs(store, folder)
        write_cast(store, folder)
    print_study(folder, as_json)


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

    with open_study(folder, reading=True) as store:
        entries = read_diary(store, agent, variant, replicate)
    if as_json:
        print_json(entries)
    else:
        typer.echo("\n".join(diary_lines(entries, raw=raw)))
