"""Opinion is measured, not narrated. A poll leaves no trace in an agent's memory."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.mind.prompts import character, situation
from greenroom_simulation.mind.recall import Recollection
from greenroom_simulation.model import Model, Prompt, Tokenizer
from greenroom_simulation.readings import Measure
from greenroom_simulation.scene import Run, Scene
from greenroom_simulation.society import Society
from greenroom_simulation.wordings import measures_for, take_levels

PANEL_SIZE = 100
_ROUNDS_A_POLL, _MOST_POLLS = 6, 8
_QUESTION_TOKENS = 250
LEAD = "A private survey asks what you think now, after all that you have read. "


@dataclass(frozen=True)
class Reading:
    round: int
    """The round after which it was taken; 0 is before the first."""
    agent: int
    levels: Mapping[Measure, float]
    """Each from 0 to 1. Support is turned, so that more is better for the author."""


def poll_rounds(rounds: int, every: int | None) -> list[int]:
    """By default they are few, because a poll costs about as much as a turn."""
    later = min(max(rounds // _ROUNDS_A_POLL, 2), _MOST_POLLS)
    return [*range(0, rounds, every or max(2, math.ceil(rounds / later))), rounds]


def panel(scene: Scene) -> list[Agent]:
    """Everyone in a small cast. In a large one, the leading stakeholders and a fixed sample of
    the public, in proportion to each stratum. Archetypes and their audit are a sample already.
    """
    agents = scene.agents
    public = sorted((a for a in agents if not a.stakeholder), key=lambda a: (a.stance, a.segment))
    places = max(PANEL_SIZE - len(public), PANEL_SIZE // 2)
    stakeholders = [agent for agent in agents if agent.stakeholder][:places]
    size = len(public) if scene.headcount else min(len(public), PANEL_SIZE - len(stakeholders))
    sample = (public[int((place + 0.5) * len(public) / size)] for place in range(size))
    return sorted([*stakeholders, *sample], key=lambda agent: agent.id)


def poll_subject(run: Run, round: int, agent: int) -> str:
    """The first poll is the same in every run, so that only one pays for it."""
    return run.subject(round, agent) if round else f"baseline, agent {agent}"


async def poll_prompt(
    model: Tokenizer, society: Society, agent: Agent, memories: Sequence[Recollection]
) -> Prompt:
    """All but the question."""
    who = character(agent, society.brief)
    shown = await situation(model, society, agent, who, memories, LEAD, _QUESTION_TOKENS)
    return shown.prompt("poll", poll_subject(society.run, society.round, agent.id))


async def poll_agent(
    model: Model, society: Society, agent: Agent, memories: Sequence[Recollection]
) -> Reading:
    brief, prompt = society.brief, await poll_prompt(model, society, agent, memories)
    levels = await take_levels(model, prompt, brief, measures_for(brief, agent.name))
    return Reading(society.round, agent.id, levels)
