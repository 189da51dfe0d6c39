"""One agent's turn."""

from collections.abc import Sequence

from greenroom_simulation.arena import View
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.events import Decision
from greenroom_simulation.model import Prompt, Question, Rejected, Reply
from greenroom_simulation.prompts import persona_prompt, situation_prompt
from greenroom_simulation.recall import Recollection
from greenroom_simulation.text import overlap
from greenroom_simulation.world import World

_TEMPERATURE = 0.8
_REPLY_TOKENS = 200
_PARROTING = 0.7


def turn(
    world: World, agent: Agent, view: View, memories: Sequence[Recollection]
) -> Question[Decision]:
    said_before = [world.post(id).text for id in view.seen] + [
        memory.fact.sentence for memory in memories if memory.fact.post is not None
    ]

    def read(reply: Reply) -> Decision:
        decision = view.read(reply)
        if any(overlap(decision.text, earlier) > _PARROTING for earlier in said_before):
            raise Rejected("it repeated an earlier post; say something new")
        return decision

    system = persona_prompt(agent, world.brief)
    user = situation_prompt(system, world.notices, [str(m) for m in memories], view.task)
    subject = world.run.subject(world.round, agent.id)
    return Question(
        Prompt("turn", subject, system, user, _TEMPERATURE), view.schema, _REPLY_TOKENS, read
    )
