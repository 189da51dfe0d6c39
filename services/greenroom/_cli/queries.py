"""The commands that put questions to a study. They need a model, and change nothing."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from greenroom._cli.common import Folder, Json, Variant, print_json, print_lines
from greenroom_simulation.errors import BadInput

if TYPE_CHECKING:
    from greenroom.study import Exchange, Study

app = typer.Typer()

Questions = Annotated[
    list[str] | None,
    typer.Argument(metavar="[QUESTION]...", help="With none, they are read one to a line."),
]
Round = Annotated[
    int | None, typer.Option(min=0, help="As of the end of this round [default: the last].")
]


@app.command()
def ask(
    folder: Folder,
    questions: Questions = None,
    steps: Annotated[bool, typer.Option("--steps", help="Show how it got there.")] = False,
    as_json: Json = False,
) -> None:
    """Talk with the analyst about a study. Each point that it makes cites its evidence."""
    from greenroom._cli import plain
    from greenroom._results.wording import SIMULATED

    turns, answers = _turns(questions), []
    with _opened(folder) as study:
        analyst = study.analyst()
        for question in turns:
            answers.append(notes := analyst.ask(question))
            if not as_json:
                print_lines([*(plain.steps(notes) if steps else ()), *plain.answer(notes), ""])
    if as_json:
        print_json({"note": SIMULATED, "answers": list(map(asdict, answers))})


@app.command()
def interview(
    folder: Folder,
    agent: Annotated[str, typer.Argument(metavar="NAME")],
    questions: Questions = None,
    by: Annotated[
        str | None, typer.Option(metavar="NAME", help="Another agent asks, about your QUESTION.")
    ] = None,
    follow_ups: Annotated[int | None, typer.Option(help="With --by [default: 2].")] = None,
    variant: Variant = None,
    replicate: int = 1,
    round: Round = None,
    as_json: Json = False,
) -> None:
    """Question one agent, which knows only what it knew at the time."""
    from greenroom._results.wording import SIMULATED, spoken

    if by is None and follow_ups is not None:
        raise BadInput(
            "--follow-ups goes with --by. To follow up yourself, give several questions."
        )
    if by is not None and len(questions or ()) != 1:
        raise BadInput("With --by, give one QUESTION: what the agent is to ask about.")
    turns, exchanges = _turns(questions), []
    with _opened(folder) as study:
        if by is None:
            talk = study.interview(agent, variant=variant, replicate=replicate, round=round)
            said: Iterable[Exchange] = map(talk.ask, turns)
        else:
            said = study.questioning(
                agent,
                next(turns),
                by=by,
                follow_ups=2 if follow_ups is None else follow_ups,
                variant=variant,
                replicate=replicate,
                round=round,
            )
        for exchange in said:
            exchanges.append(asdict(exchange))
            if not as_json:
                print_lines(spoken(exchange))
    if as_json:
        print_json({"note": SIMULATED, "exchanges": exchanges})


@app.command()
def poll(
    folder: Folder,
    question: str,
    option: Annotated[
        list[str] | None, typer.Option(help="One of the answers. Repeat it [default: yes, no].")
    ] = None,
    is_open: Annotated[
        bool, typer.Option("--open", help="Take answers in their own words, tallied by theme.")
    ] = False,
    segment: Annotated[
        str | None, typer.Option(help="A segment, Public or Stakeholders [default: everyone].")
    ] = None,
    sample: Annotated[int | None, typer.Option(min=1, help="Ask only so many, by lot.")] = None,
    variant: Variant = None,
    replicate: int = 1,
    round: Round = None,
    as_json: Json = False,
) -> None:
    """Put one question to everyone, or to a segment, and tally the answers."""
    from greenroom._cli import plain

    if is_open and option:
        raise BadInput("An open question has no options. Give --open or --option.")
    with _opened(folder, bar=True) as study:
        result = study.poll(
            question,
            None if is_open else option or ("yes", "no"),
            segment=segment,
            sample=sample,
            variant=variant,
            replicate=replicate,
            round=round,
        )
    if as_json:
        print_json(asdict(result))
    else:
        print_lines(plain.tallies(result))


@contextmanager
def _opened(folder: Path, *, bar: bool = False) -> Iterator["Study"]:
    """A live bar would draw over what the user types."""
    from greenroom._cli.terminal import Terminal
    from greenroom.study import Study

    terminal = Terminal()
    with terminal if bar else nullcontext(), Study(folder, _progress=terminal) as study:
        yield study


def _turns(given: list[str] | None) -> Iterator[str]:
    """Those given are all checked before the model starts."""
    from greenroom_simulation.queries.snapshot import checked_question

    return iter([checked_question(question) for question in given]) if given else _typed()


def _typed() -> Iterator[str]:
    asked, prompt = False, "> " if sys.stdin.isatty() else ""
    if prompt:
        typer.echo(f"Type a question. Ctrl-D ends.\n{prompt}", nl=False, err=True)
    for line in sys.stdin:
        if line.strip():
            asked = True
            yield line
        typer.echo(prompt, nl=False, err=True)
    if not (asked or prompt):
        raise BadInput("Give a question, as an argument or on standard input.")
