"""Opinion is measured, not narrated. A poll leaves no trace in an agent's memory."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.events import Event
from greenroom_simulation.mind.prompts import persona_prompt, situation_prompt
from greenroom_simulation.mind.recall import Recollection, Source
from greenroom_simulation.model import Model, Prompt
from greenroom_simulation.text import shorten
from greenroom_simulation.world import World

PANEL_SIZE = 100
CONTROLS = 1
_ROUNDS_A_POLL, _MOST_POLLS = 6, 8
_PLACEBO_TOKENS = 50
_SUREST = 0.02
ORDERS = (("agree", "disagree"), ("disagree", "agree"))


@dataclass(frozen=True)
class Reading:
    round: int
    """The round after which it was taken; 0 is before the first."""
    agent: int
    support: float
    """The probability that the agent agrees with the proposition."""


def poll_rounds(rounds: int, every: int | None) -> list[int]:
    """By default they are few, because a poll has the prompt tokens of two turns."""
    later = min(max(rounds // _ROUNDS_A_POLL, 2), _MOST_POLLS)
    return [*range(0, rounds, every or max(2, math.ceil(rounds / later))), rounds]


def panel(agents: Sequence[Agent]) -> list[Agent]:
    """Everyone in a small cast. In a large one, the leading stakeholders and a fixed sample of
    the public, in proportion to each stratum.
    """
    public = sorted((a for a in agents if not a.stakeholder), key=lambda a: (a.stance, a.segment))
    places = max(PANEL_SIZE - len(public), PANEL_SIZE // 2)
    stakeholders = [agent for agent in agents if agent.stakeholder][:places]
    size = min(len(public), PANEL_SIZE - len(stakeholders))
    sample = (public[int((place + 0.5) * len(public) / size)] for place in range(size))
    return sorted([*stakeholders, *sample], key=lambda agent: agent.id)


def control_subject(agent: int) -> str:
    return f"control, agent {agent}"


async def poll_agent(
    model: Model, world: World, agent: Agent, memories: Sequence[Recollection]
) -> Reading:
    system = persona_prompt(agent, world.brief)
    statement = f'Statement: "{world.brief.proposition}"'
    ending = f"\nDoes {agent.name} {' or '.join(ORDERS[0])} with the statement?"

    async def ask(subject: str, notices: Sequence[Event], remembered: Sequence[str]) -> float:
        user = situation_prompt(world.scene, system, notices, remembered, statement + ending)
        prompt = Prompt("poll", subject, system, user.removesuffix(ending), agent=agent.id)
        return await agreement(model, prompt, ending.replace(" or ".join(ORDERS[0]), "{}"))

    # The same requests in every round and run, so after the first their replies come from the log.
    control = control_subject(agent.id)
    secrets = [str(memory) for memory in memories if memory.source is Source.SECRET]
    if not world.round:
        return Reading(0, agent.id, await ask(control, [], secrets))
    subject = world.run.subject(world.round, agent.id)
    support = await ask(subject, world.notices, [str(memory) for memory in memories])
    if any(memory.source not in (Source.SECRET, Source.READ) for memory in memories):
        # Any post in the prompt, for or against, makes a small model agree more. So the pull of
        # posts that say nothing new is taken off.
        facts = world.brief.facts[:2] or ("There is news today.",)
        placebo = [f'({Source.SAW}) Someone posted: "{shorten(f, _PLACEBO_TOKENS)}"' for f in facts]
        pull = _odds(await ask(control, [], secrets + placebo)) / _odds(
            await ask(control, [], secrets)
        )
        support = 1 / (1 + pull / _odds(support))
    return Reading(world.round, agent.id, support)


def _odds(probability: float) -> float:
    """Bounded, or the last digits of two near-certainties would make a large ratio."""
    bounded = min(max(probability, _SUREST), 1 - _SUREST)
    return bounded / (1 - bounded)


async def agreement(
    model: Model, prompt: Prompt, ending: str, answers: tuple[str, str] = ORDERS[0]
) -> float:
    """The mean over both orders of the answers, which cancels a liking for the first.

    The answers go into `ending`, last of all, so the second request is nearly all cached.
    """
    weighed = [
        await model.weigh(
            replace(prompt, user=prompt.user + ending.replace("{}", " or ".join(order))), order
        )
        for order in (answers, answers[::-1])
    ]
    return fmean(shares[answers[0]] for shares in weighed)
