"""Reflections and goals. An agent has them as it wakes, so one that sleeps costs nothing."""

from collections.abc import Sequence

from greenroom_simulation.actions import REFLECT, SET_GOAL
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.events import Decision
from greenroom_simulation.mind.prompts import persona, situation
from greenroom_simulation.mind.recall import Recollection, Source
from greenroom_simulation.model import Question, Reply, Tokenizer
from greenroom_simulation.schemas import record, string
from greenroom_simulation.text import whole_sentences
from greenroom_simulation.tokens import reply_tokens
from greenroom_simulation.world import World

THOUGHTS = (REFLECT.name, SET_GOAL.name)
_GOAL_CHARACTERS = 200


def is_due(world: World, agent: int, thought: str) -> bool:
    rules, temper = world.rules, world.tempers.of(agent, world.round)
    if thought == SET_GOAL.name:
        day = rules.clock.day
        return rules.mind.daily_goal and day(world.round) > day(temper.goal_set)
    return 0 < rules.mind.reflect_every <= world.round - temper.reflected


async def think(
    model: Tokenizer, world: World, agent: Agent, thought: str, memories: Sequence[Recollection]
) -> Question[Decision]:
    if thought == REFLECT.name:
        purpose, field, longest = "reflection", "what_i_have_learned", model.tier.thought
        task = (
            "These memories are about to fade. Say what you will keep of them, in at most "
            f"{longest} characters: what you have learned, from whom, and what has moved you."
        )
    else:
        purpose, field, longest = "goal", "today_i_will", _GOAL_CHARACTERS
        task = "A new day has begun. Say in one short sentence what you want to achieve today."
    room = reply_tokens(longest)
    shown = await situation(model, world, agent, persona(world, agent), memories, task, room)
    read_now = [m for m in memories[: shown.memories] if m.source is not Source.CONCLUDED]

    def read(reply: Reply) -> Decision:
        text = whole_sentences(reply[field], longest)
        folded = len(read_now) if thought == REFLECT.name else 0
        return Decision(world.round, None, agent.id, thought, text, folded=folded)

    prompt = shown.prompt(purpose, world.run.subject(world.round, agent.id), 0.5)
    return Question(prompt, record(**{field: string(longest, 10)}), room, read)
