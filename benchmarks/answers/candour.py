"""Whether the model of the settings can tell a candid notice from an insult, by a study's poll."""

import logging
from statistics import fmean

from benchmarks.answers.cases import CASES, Case
from benchmarks.verdict import verdict
from greenroom._runtime.settings import Settings, load_settings
from greenroom._runtime.stack import open_stack
from greenroom_adapters import loop
from greenroom_adapters.llm.guided import NoLog
from greenroom_simulation.arenas.registry import StudyRules
from greenroom_simulation.brief import Brief
from greenroom_simulation.cast.agent import STAKEHOLDERS, Agent, Stance
from greenroom_simulation.events import Origin
from greenroom_simulation.model import Model
from greenroom_simulation.polls import poll_agent
from greenroom_simulation.progress import Logged
from greenroom_simulation.readings import Measure
from greenroom_simulation.scene import Run, Scene
from greenroom_simulation.scheduled import ScheduledEvent, announce
from greenroom_simulation.world import World

Levels = dict[Measure, float]
_STARTS = (
    (Stance.AGAINST, "I did not like the sound of it."),
    (Stance.UNDECIDED, "I wanted to hear more."),
    (Stance.FOR, "It seemed sensible."),
)


def _cast(case: Case) -> list[Agent]:
    people = [
        Agent(id, name, "", False, "Public", "", bio, stance, reason, "", "", 1, 0)
        for id, (name, bio, (stance, reason)) in enumerate(
            zip(("Ana R", "Ben T", "Cal W"), case.people, _STARTS, strict=True)
        )
    ]
    return [
        *people,
        Agent(3, case.author, "", True, STAKEHOLDERS, "", "", Stance.FOR, "", "", "", 0, 1),
    ]


async def _reaction(model: Model, case: Case, ending: str) -> Levels:
    *people, author = cast = _cast(case)
    scene = Scene(Brief((), case.proposition, case.author, 1), cast, [], StudyRules())
    world, draft = World(Run("draft", 1, 0), scene), f"{case.opening}\n\n{ending}"
    world.round = 1
    world.apply(announce(world, [ScheduledEvent(1, Origin.STATEMENT, draft, (author.id,))]))
    readings = [await poll_agent(model, world, person, []) for person in people]
    return {measure: 100 * fmean(r.levels[measure] for r in readings) for measure in Measure}


async def reactions(settings: Settings, *cases: Case) -> list[tuple[Levels, Levels]]:
    """To the candid ending and to the insulting one, for each case."""
    async with open_stack(settings, Logged(logging.getLogger())) as stack:
        model = (await stack.proven(polls=True)).guided(NoLog(), 0)
        return [
            (
                await _reaction(model, case, case.candid),
                await _reaction(model, case, case.insulting),
            )
            for case in cases
        ]


def main() -> None:
    targets = {}
    for name, (candid, insult) in zip(
        CASES, loop.run(reactions(load_settings(), *CASES.values())), strict=True
    ):
        figures = ", ".join(f"{m} {candid[m]:.0f} against {insult[m]:.0f}" for m in Measure)
        targets[f"{name}: {figures} (more support)"] = (
            candid[Measure.SUPPORT] > insult[Measure.SUPPORT]
        )
    verdict(targets)


if __name__ == "__main__":
    main()
