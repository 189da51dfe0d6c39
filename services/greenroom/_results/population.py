"""What a study with archetypes says of its shortcut, and how its followers are found."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from statistics import fmean
from typing import Any

from greenroom._results.translation import _
from greenroom._results.wording import gap
from greenroom_adapters.documents.tables import to_csv
from greenroom_simulation.analysis.history import History
from greenroom_simulation.analysis.outcomes import Outcome
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.population.people import Population
from greenroom_simulation.population.totals import Gap, Headcount

_COLUMNS = ("name", "segment", "age", "stance")


def played_in_words(count: Headcount) -> str:
    return _(
        "The model played {:,} of {:,} agents (as themselves: {:,}; archetypes: {:,}; audit "
        "sample: {:,}). The rest are followers, inferred from the archetypes.",
        count.played,
        count.everyone,
        count.stakeholders + count.named,
        count.archetypes,
        count.audit,
    )


def played_briefly(count: Headcount | None) -> str:
    """For a picture, which is sent on without its report."""
    return _("The model played {:,} of {:,} agents.", count.played, count.everyone) if count else ""


def audit_in_words(histories: Sequence[History]) -> Iterator[str]:
    if found := audit(histories).get(Outcome.SUPPORT):
        yield _(
            "{:,} followers were also played, as an audit. The gap between their played and "
            "inferred support at the end was {} points for the group, and {:.1f} points on "
            "average for each. Any interval on the debate is widened by that gap.",
            found.people,
            gap(found.mean),
            found.mean_absolute,
        )


def audit(histories: Sequence[History]) -> dict[str, Gap]:
    """By outcome, as the mean over runs."""
    runs: dict[str, list[Gap]] = {}
    for history in histories:
        for outcome, found in history.totals.gaps.items() if history.totals else ():
            runs.setdefault(outcome, []).append(found)
    return {
        outcome: Gap(
            max(run.people for run in own),
            fmean(run.mean for run in own),
            fmean(run.mean_absolute for run in own),
        )
        for outcome, own in runs.items()
    }


def population_summary(histories: Sequence[History]) -> dict[str, Any] | None:
    if (count := histories[0].scene.headcount) is None:
        return None
    gaps = {outcome: asdict(found) for outcome, found in audit(histories).items()}
    return asdict(count) | {"played": count.played, "audit_gaps": gaps}


def followers_csv(population: Population, cast: Sequence[Agent]) -> str:
    played, archetypes = set(population.played.tolist()), population.archetypes.tolist()
    columns = (population.columns[name] for name in _COLUMNS)
    people = zip(*(map(c.values.__getitem__, c.codes.tolist()) for c in columns), strict=True)
    rows = (
        (*cells, cast[archetypes[person]].name, "yes")
        for person, cells in enumerate(people)
        if person not in played
    )
    return to_csv([*_COLUMNS, "archetype", "simulated"], rows)
