"""Opinion is measured, not narrated. A poll leaves no trace in an agent's memory."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.model import Model, Prompt
from greenroom_simulation.prompts import persona_prompt, situation_prompt
from greenroom_simulation.recall import Recollection
from greenroom_simulation.tasks import together
from greenroom_simulation.world import World

PANEL_SIZE = 100
ORDERS = (("agree", "disagree"), ("disagree", "agree"))


@dataclass(frozen=True)
class Reading:
    round: int
    """The round after which it was taken; 0 is before the first."""
    agent: int
    support: float
    """The probability that the agent agrees with the proposition."""


def poll_rounds(rounds: int, every: int | None) -> list[int]:
    return [*range(0, rounds, every or max(2, math.ceil(rounds / 8))), rounds]


def panel(agents: Sequence[Agent]) -> list[Agent]:
    """Everyone in a small cast; in a large one, a fixed sample in proportion to each stratum."""
    if len(agents) <= PANEL_SIZE:
        return list(agents)
    strata = sorted(agents, key=lambda agent: (agent.stakeholder, agent.stance, agent.segment))
    step = len(agents) / PANEL_SIZE
    sample = (strata[int((place + 0.5) * step)] for place in range(PANEL_SIZE))
    return sorted(sample, key=lambda agent: agent.id)


async def poll_agent(
    model: Model, world: World, agent: Agent, memories: Sequence[Recollection]
) -> Reading:
    system = persona_prompt(agent, world.brief)
    situation = situation_prompt(
        system,
        world.notices,
        [str(memory) for memory in memories],
        f'A private poll asks about this statement: "{world.brief.proposition}"',
    )
    subject = world.run.subject(world.round, agent.id)
    support = await agreement(model, Prompt("poll", subject, system, situation), "\nDo you {}?")
    return Reading(world.round, agent.id, support)


async def agreement(model: Model, prompt: Prompt, ending: str) -> float:
    """The mean over both orders of the answers, which cancels a liking for the first.

    The answers go into `ending`, last of all, so the second request is nearly all cached.
    """
    endings = [ending.replace("{}", " or ".join(options)) for options in ORDERS]
    answers = await together(
        model.weigh(replace(prompt, user=prompt.user + end), options)
        for end, options in zip(endings, ORDERS, strict=True)
    )
    return fmean(answer["agree"] for answer in answers)
