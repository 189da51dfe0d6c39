"""Reflections and goals. An agent has them as it wakes, so one that sleeps costs nothing."""

from collections.abc import Sequence

from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.events import Action, Decision
from greenroom_simulation.mind.prompts import persona_prompt, situation_prompt
from greenroom_simulation.mind.recall import Recollection
from greenroom_simulation.model import Prompt, Question, Reply
from greenroom_simulation.schemas import record, string
from greenroom_simulation.text import first_sentence
from greenroom_simulation.world import World

_CHARACTERS = 200
_THOUGHTS = {
    Action.REFLECT: (
        "reflection",
        "what_i_have_learned",
        "Look back over these memories. Say in one short sentence what you have learned from them.",
    ),
    Action.SET_GOAL: (
        "goal",
        "today_i_will",
        "A new day has begun. Say in one short sentence what you want to achieve today.",
    ),
}


def is_due(world: World, agent: int, thought: Action) -> bool:
    rules, temper = world.rules, world.tempers.of(agent, world.round)
    if thought is Action.SET_GOAL:
        day = rules.clock.day
        return rules.mind.daily_goal and day(world.round) > day(temper.goal_set)
    return 0 < rules.mind.reflect_every <= world.round - temper.reflected


def think(
    world: World, agent: Agent, thought: Action, memories: Sequence[Recollection]
) -> Question[Decision]:
    purpose, field, task = _THOUGHTS[thought]
    system = persona_prompt(agent, world.brief, world.tempers.of(agent.id, world.round))
    notices = world.notices if thought is Action.SET_GOAL else []
    user = situation_prompt(world.scene, system, notices, [str(m) for m in memories], task)

    def read(reply: Reply) -> Decision:
        text = first_sentence(reply[field], _CHARACTERS)
        return Decision(world.round, None, agent.id, thought, text)

    return Question(
        Prompt(purpose, world.run.subject(world.round, agent.id), system, user, 0.5, agent.id),
        record(**{field: string(_CHARACTERS, 10)}),
        160,
        read,
    )
