"""Filling a cast of a given size, whatever the documents hold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from greenroom_simulation.brief import Brief, reading_prompt
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.cast.public import MOST_LIVES, draw_public, life, segments
from greenroom_simulation.cast.stakeholders import choose_parts, leaning, persona, stances
from greenroom_simulation.knowledge import Document, Knowledge
from greenroom_simulation.model import Model
from greenroom_simulation.progress import Progress, counted
from greenroom_simulation.tasks import together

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
    public_size = casting.size - len(parts)
    life_count = min(public_size, MOST_LIVES)
    progress.stage("Cast", 2 * len(parts) + 1 + life_count)

    reading = reading_prompt([p for p in knowledge.passages if p.public], model.context)
    leanings = await together(
        counted(leaning(model, part, reading, brief), progress) for part in parts
    )
    personas = await together(
        counted(model.ask(persona(id, parts[id], stance, brief)), progress)
        for id, stance in enumerate(stances(leanings))
    )
    stakeholders = [
        replace(
            agent,
            secrets=tuple(d.name for d in casting.documents if part.known_as & set(d.holders)),
        )
        for agent, part in zip(personas, parts, strict=True)
    ]
    groups = await counted(model.ask(segments(brief, [part.name for part in parts])), progress)
    lives = await together(
        counted(model.ask(life(index, groups, brief)), progress) for index in range(life_count)
    )
    return Cast(
        [*stakeholders, *draw_public(lives, stakeholders, public_size, casting.seed)],
        {name: id for id, part in enumerate(parts) for name in sorted(part.known_as)},
    )
