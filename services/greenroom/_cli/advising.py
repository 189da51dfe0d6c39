"""The command that advises on the drafts of a study or a pretest."""

import shlex
from dataclasses import asdict
from typing import Annotated

import typer

from greenroom._cli.common import Budget, Folder, Json, print_json, print_lines
from greenroom._cli.running import go_on

app = typer.Typer()


@app.command()
def advise(
    folder: Folder,
    draft: Annotated[
        str | None, typer.Option(metavar="NAME", help="The one to rewrite [default: the leader].")
    ] = None,
    leak: Annotated[
        bool, typer.Option("--leak", help="In a study, also play the leak as a what-if.")
    ] = False,
    token_budget: Budget = None,
    as_json: Json = False,
) -> None:
    """Mark up each draft, find its gaps and conflicts, test rewrites, and list press questions."""
    from greenroom._cli import plain
    from greenroom._cli.terminal import Terminal
    from greenroom._pipeline import advising
    from greenroom._results.advice import Advice
    from greenroom._results.export.folder import ANNEX
    from greenroom._results.pretest.record import PretestRecord
    from greenroom._results.wording import rounded
    from greenroom._runtime.settings import load_settings
    from greenroom._runtime.stored import add_injections, require_debate
    from greenroom_adapters import loop
    from greenroom_adapters.store.opening import open_study

    if leak:
        with open_study(folder, reading=True) as store:
            require_debate(store)
    with Terminal() as terminal:
        loop.run(advising.advise(folder, load_settings(), terminal, draft, token_budget))
    with open_study(folder, reading=True) as store:
        record, branch = PretestRecord.read(store), advising.leak_of(store) if leak else []
    if branch:
        go_on(folder, None, None, lambda store: add_injections(store, branch))
    advice = Advice.of(record)
    assert advice is not None
    if as_json:
        print_json(rounded(asdict(advice)))
        return
    print_lines([*plain.advice(record), "", f"Report: {folder / 'report.html'}"])
    if (folder / ANNEX).exists():
        typer.echo(f"Confidential annex, for you alone: {folder / ANNEX}")
    can_leak = advice.confidential and advice.draft in advice.confidential.leaks
    if can_leak and not (leak or record.study.plan.is_pretest):
        typer.echo("To play the leak through the debate, add --leak.")
    export = f"greenroom export {shlex.quote(str(folder))} --format docx --format pdf"
    typer.echo(f"For a briefing to send on: {export}")
