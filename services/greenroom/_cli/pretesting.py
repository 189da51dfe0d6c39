"""The command that compares drafts by first reactions alone."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from greenroom._cli.common import (
    Audience,
    Author,
    Budget,
    DryRun,
    Encoding,
    Json,
    People,
    Private,
    Proposition,
    Seed,
    SegmentBy,
    Workers,
    print_study,
    reader,
)
from greenroom._cli.running import announce
from greenroom_simulation.errors import BadInput

app = typer.Typer()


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
            study = request.study(reader(encoding), likely_tier(settings).people)
            announce(study, settings, terminal, is_dry=True, as_json=as_json)
            return
        estimate = partial(announce, settings=settings, terminal=terminal)
        run_pretest(Job(out, settings, terminal, workers), request, reader(encoding), estimate)
    print_study(out, as_json)
