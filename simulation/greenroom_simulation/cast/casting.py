"""Filling a cast of a given size, whatever the documents hold."""

from collections.abc import Awaitable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import TypeVar

from greenroom_simulation.brief import Brief, reading_prompt
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.cast.public import MOST_LIVES, draw_public, life, segments
from greenroom_simulation.cast.stakeholders import (
    UNGRAPHED,
    Part,
    choose_parts,
    deciders,
    leaning,
    persona,
    stances,
)
from greenroom_simulation.errors import GreenroomError, NoUsableReply
from greenroom_simulation.knowledge import Document, Knowledge
from greenroom_simulation.model import Model
from greenroom_simulation.progress import Progress, counted
from greenroom_simulation.tasks import together

T = TypeVar("T")

SMALLEST_PUBLIC = 2


@dataclass(frozen=True)
class Cast:
    agents: Sequence[Agent]
    named: dict[str, int]
    """The agent for each name that the study file uses."""


@dataclass(frozen=True)
class Casting:
    size: int
    seed: int
    documents: Sequence[Document]
    required: Sequence[str]


def stakeholder_places(size: int) -> int:
    return min(size // 2, size - SMALLEST_PUBLIC)


async def build_cast(
    model: Model, knowledge: Knowledge, brief: Brief, casting: Casting, progress: Progress
) -> Cast:
    parts = choose_parts(knowledge, casting.required, stakeholder_places(casting.size))
    life_count = min(casting.size - len(parts), MOST_LIVES)
    progress.stage("Cast", 2 * len(parts) + 1 + life_count)
    reading = reading_prompt([p for p in knowledge.passages if p.public], model.context)
    played = await _stakeholders(model, parts, reading, brief, progress)
    stakeholders = [
        replace(
            agent,
            secrets=tuple(d.name for d in casting.documents if part.known_as & set(d.holders)),
        )
        for part, agent in played
    ]
    groups = await counted(model.ask(segments(brief, [part.name for part in parts])), progress)
    written = await together(
        _spared(model.ask(life(index, groups, brief)), "One life of the public", progress)
        for index in range(life_count)
    )
    lives = [lived for lived in written if lived]
    if len(lives) < SMALLEST_PUBLIC:
        raise GreenroomError("Stopping: the model could not write a public. Use a larger one.")
    public = draw_public(lives, stakeholders, casting.size - len(stakeholders), casting.seed)
    return Cast(
        [*stakeholders, *public],
        {name: agent.id for part, agent in played for name in sorted(part.known_as)},
    )


async def _stakeholders(
    model: Model, parts: Sequence[Part], reading: str, brief: Brief, progress: Progress
) -> list[tuple[Part, Agent]]:
    """One that the model cannot play gives its place to the public, unless the study names it."""

    async def attempt(id: int, job: Awaitable[T]) -> tuple[int, T | None]:
        part = parts[id]
        return id, await (
            counted(job, progress) if part.known_as else _spared(job, part.name, progress)
        )

    for part in parts:
        if part.role == UNGRAPHED:
            progress.say(f"{part.name} is not in the public graph, and is cast by name alone.")
    committed = deciders(parts, brief)

    async def weigh(id: int) -> float:
        return 1.0 if id in committed else await leaning(model, parts[id], reading, brief)

    weighed = await together(attempt(id, weigh(id)) for id in range(len(parts)))
    own = {id: value for id, value in weighed if value is not None}
    # Someone who heads a body seldom breaks with it in public.
    leanings = {id: fmean(own[n] for n in (id, *parts[id].leads) if n in own) for id in own}
    for _ in range(len(parts) - len(leanings)):
        progress.step()
    personas = await together(
        attempt(id, model.ask(persona(id, parts[id], stance, brief)))
        for id, stance in zip(leanings, stances(list(leanings.values())), strict=True)
    )
    agents = [agent for _, agent in personas if agent]
    place = {agent.id: index for index, agent in enumerate(agents)}
    return [
        (
            parts[agent.id],
            replace(
                agent,
                id=place[agent.id],
                follows=tuple(place[other] for other in agent.follows if other in place),
            ),
        )
        for agent in agents
    ]


async def _spared(job: Awaitable[T], what: str, progress: Progress) -> T | None:
    try:
        return await job
    except NoUsableReply as failure:
        progress.say(f"{what} is left out of the cast. {failure}")
        return None
    finally:
        progress.step()
