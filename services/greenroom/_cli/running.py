"""The commands that make a pretest or a study go."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from greenroom._cli.common import (
    Budget,
    Encoding,
    Folder,
    Inputs,
    Json,
    Text,
    Workers,
    print_json,
    print_study,
    reader,
    say,
)
from greenroom_simulation.errors import BadInput

if TYPE_CHECKING:
    from greenroom._cli.terminal import Terminal
    from greenroom._runtime.settings import Settings
    from greenroom._spec.plan import StudySpec
    from greenroom_adapters.store.study import StudyStore
    from greenroom_simulation.tier import Tier

app = typer.Typer()

_SLOW_CALLS = 600
_EDITABLE = ("cast.csv", "ties.csv", "ontology.yaml")
_EVENT = (
    "Plain text for news, or as in a study file: '{author: Harbor Transit, text: \"Sorry, all.\"}'"
)

Private = Annotated[
    list[Path] | None, typer.Option(metavar="FILE", help="What only the drafts' author knows.")
]
Author = Annotated[
    str | None, typer.Option(metavar="NAME", help="Of the drafts [default: read from them].")
]
Proposition = Annotated[
    str | None, typer.Option(help="What readers agree or disagree with [default: from the drafts].")
]
Audience = Annotated[
    str | None,
    typer.Option(
        metavar="FILE|TEXT", help="A table of people, segments with shares, or a description."
    ),
]
SegmentBy = Annotated[
    list[str] | None, typer.Option(metavar="COLUMN", help="Of the audience's table.")
]
People = Annotated[
    int | None, typer.Option(help="Readers in the pretest [default: 200, or 6 on a small model].")
]
Seed = Annotated[int | None, typer.Option(help="For every random draw [default: 0].")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Stop after the estimate.")]
Sensitivity = Annotated[
    bool,
    typer.Option(
        "--sensitivity", help="Run it all again with a friendlier and a more hostile public."
    ),
]


@app.command()
def pretest(
    drafts: Annotated[
        list[Path], typer.Argument(metavar="DRAFT...", help="1 to 20 texts, or one study .yaml.")
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A new folder, or a pretest to add drafts to."),
    ] = None,
    background: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="What readers know already.")
    ] = None,
    private: Private = None,
    author: Author = None,
    proposition: Proposition = None,
    audience: Audience = None,
    segment_by: SegmentBy = None,
    people: People = None,
    seed: Seed = None,
    encoding: Encoding = None,
    workers: Workers = None,
    token_budget: Budget = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Find out which draft is best: an audience reads each one, and none, separately."""
    from greenroom._cli.terminal import Terminal
    from greenroom._pipeline.job import Job
    from greenroom._pipeline.starting import run_pretest
    from greenroom._runtime.settings import load_settings
    from greenroom._runtime.stack import likely_tier
    from greenroom._spec.pretest import PretestRequest, audience_option

    options = {
        "proposition": proposition,
        "audience": audience_option(audience, segment_by or ()),
        "people": people,
        "seed": seed,
        "token_budget": token_budget,
    }
    request = PretestRequest(drafts, background or (), private or (), author, options)
    settings = load_settings()
    if out is None and not dry_run:
        raise BadInput("Give --out, a new folder for the pretest.")
    with Terminal() as terminal:
        if dry_run or out is None:
            tier = likely_tier(settings)
            study = request.study(reader(encoding), tier.people)
            _announce(study, tier, settings, terminal, is_dry=True, as_json=as_json)
            return
        estimate = partial(_announce, settings=settings, terminal=terminal)
        run_pretest(Job(out, settings, terminal, workers), request, reader(encoding), estimate)
    print_study(out, as_json)


@app.command()
def run(
    inputs: Inputs = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="A new folder.")] = None,
    draft: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A text to test. Repeat it to compare several."),
    ] = None,
    private: Private = None,
    author: Author = None,
    proposition: Proposition = None,
    audience: Audience = None,
    segment_by: SegmentBy = None,
    people: People = None,
    text: Text = None,
    encoding: Encoding = None,
    question: Annotated[str | None, typer.Option(help="What you want to find out.")] = None,
    agents: Annotated[int | None, typer.Option(help="The size of the cast [default: 24].")] = None,
    archetypes: Annotated[
        int | None,
        typer.Option(metavar="N", help="Play only N of the public, and infer the rest from them."),
    ] = None,
    rounds: Annotated[int | None, typer.Option(help="Rounds [default: 144, 72 hours].")] = None,
    seed: Seed = None,
    replicates: Annotated[int | None, typer.Option(help="Runs a variant [default: 1].")] = None,
    workers: Workers = None,
    token_budget: Budget = None,
    sensitivity: Sensitivity = False,
    dry_run: DryRun = False,
    cast_only: Annotated[
        bool, typer.Option("--cast-only", help="Stop once there is a cast to edit.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Run a study: documents go in, a simulated public debates them, a report comes out."""
    from greenroom._cli.terminal import Terminal
    from greenroom._pipeline.sizing import sized
    from greenroom._runtime.settings import load_settings
    from greenroom._runtime.stack import likely_tier
    from greenroom._spec.drafts import Drafts
    from greenroom._spec.inputs import gather
    from greenroom._spec.pretest import audience_option
    from greenroom_adapters import loop
    from greenroom_adapters.store.opening import require_unused

    options = {
        "question": question,
        "proposition": proposition,
        "audience": audience_option(audience, segment_by or ()),
        "people": people,
        "agents": agents,
        "archetypes": archetypes,
        "rounds": rounds,
        "seed": seed,
        "replicates": replicates,
        "token_budget": token_budget,
        "sensitivity": sensitivity or None,
    }
    drafts = Drafts(draft or (), private or (), author)
    settings = load_settings()
    assemble = partial(gather, inputs or [], text, options, reader(encoding), drafts)
    if out is not None:
        require_unused(out)
    elif not dry_run:
        raise BadInput("Give --out, a new folder for the study.")
    with Terminal() as terminal:
        announce = partial(
            _announce, settings=settings, terminal=terminal, as_json=as_json, is_brief=cast_only
        )
        if dry_run or out is None:
            tier = likely_tier(settings)
            announce(assemble(tier.people), tier, is_dry=True)
            return
        study, tier = sized(assemble, settings, terminal)
        announce(study, tier)
        from greenroom._pipeline.job import Job

        loop.run(Job(out, settings, terminal, workers, cast_only).run(study))
    editable = [str(out / name) for name in _EDITABLE if (out / name).exists()]
    if not cast_only:
        print_study(out, as_json)
    elif as_json:
        print_json({"files": editable})
    else:
        typer.echo(f"To edit: {', '.join(editable)}")


@app.command()
def resume(
    folder: Folder,
    replicates: Annotated[
        int | None, typer.Option(min=1, max=1000, help="Add replicates, up to so many in all.")
    ] = None,
    sensitivity: Sensitivity = False,
    workers: Workers = None,
    token_budget: Budget = None,
    as_json: Json = False,
) -> None:
    """Go on with a study that was paused or killed, or add runs. No reply is paid for twice."""
    from greenroom._runtime.stored import extend

    go_on(folder, workers, token_budget, lambda store: extend(store, replicates, sensitivity))
    print_study(folder, as_json)


@app.command()
def branch(
    folder: Folder,
    at: Annotated[int, typer.Option(metavar="ROUND", min=1, help="The first round to differ.")],
    event: Annotated[list[str], typer.Option(help=f"{_EVENT} It may be repeated.")],
    variant: Annotated[
        str | None, typer.Option(help="To branch from [default: the first].")
    ] = None,
    name: Annotated[str | None, typer.Option(help="Of the new variant.")] = None,
    encoding: Encoding = None,
    workers: Workers = None,
    token_budget: Budget = None,
    as_json: Json = False,
) -> None:
    """Add a what-if to a study, as a new variant. The rounds before it are not paid for again."""
    from greenroom._runtime.stored import add_injections, branch_of
    from greenroom._spec.events import typed_event

    events = [typed_event(text, at, reader(encoding)) for text in event]

    def add(store: "StudyStore") -> None:
        add_injections(store, added := branch_of(store, events, variant, name))
        say(f"Added the variant: {added[0].variant}")

    go_on(folder, workers, token_budget, add)
    print_study(folder, as_json)


@app.command()
def inject(
    folder: Folder,
    event: Annotated[str, typer.Option(help=_EVENT)],
    at: Annotated[int | None, typer.Option(metavar="ROUND", min=1, help="Its round.")] = None,
    variant: Annotated[str | None, typer.Option(help="[default: every variant]")] = None,
    encoding: Encoding = None,
) -> None:
    """Add an event to a running study. A run that is past its round forks there."""
    from greenroom._runtime.stored import stored_state
    from greenroom._spec.events import typed_event
    from greenroom._spec.plan import Injection
    from greenroom_adapters.store import inbox
    from greenroom_adapters.store.bodies import dump
    from greenroom_adapters.store.opening import open_study

    injection = Injection(typed_event(event, at, reader(encoding)), variant)
    with open_study(folder, reading=True) as store:
        if stored_state(store, folder).name != "running":
            raise BadInput(f"{folder} is not running. Add the event with `greenroom branch`.")
    say("Waiting for the study, which answers once it has its cast.")
    typer.echo(inbox.send(folder, dump(injection)))


def _announce(
    study: "StudySpec",
    tier: "Tier",
    settings: "Settings",
    terminal: "Terminal",
    *,
    is_dry: bool = False,
    as_json: bool = False,
    is_brief: bool = False,
) -> None:
    """The estimate. A study that `is_brief` stops at its cast."""
    from greenroom._pipeline.estimate import estimate, on_archetypes, time_for
    from greenroom._spec.fit import Fit

    terminal.estimate(costs := estimate(study, tier))
    seconds = time_for(study, costs, settings, terminal.say)
    if advice := on_archetypes(study, tier, costs):
        terminal.say(advice)
    if not (settings.llm_url or is_brief or seconds) and costs.total.calls > _SLOW_CALLS:
        smaller = "--people 6" if study.plan.is_pretest else "--agents 6 --rounds 2"
        terminal.say(
            f"On the embedded model and a CPU, that takes hours. For a first look, try {smaller}."
        )
    if is_dry and (warning := Fit.of(study).warning(tier)):
        terminal.say(warning)
    if is_dry and as_json:
        print_json({**asdict(costs), "seconds": seconds})


def go_on(
    folder: Path, workers: int | None, budget: int | None, change: Callable[["StudyStore"], None]
) -> None:
    from greenroom._cli.terminal import Terminal
    from greenroom._pipeline.job import Job
    from greenroom._runtime.settings import load_settings
    from greenroom._runtime.stored import set_budget
    from greenroom_adapters import loop

    def prepare(store: "StudyStore") -> None:
        change(store)
        if budget is not None:
            set_budget(store, budget)

    settings = load_settings()
    with Terminal() as terminal:
        loop.run(Job(folder, settings, terminal, workers).resume(prepare))
