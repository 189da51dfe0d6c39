"""One agent's turn."""

from collections.abc import Sequence

from greenroom_simulation.arena import View
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.events import Decision
from greenroom_simulation.model import Prompt, Question, Rejected, Reply
from greenroom_simulation.prompts import persona_prompt, situation_prompt
from greenroom_simulation.recall import Recollection
from greenroom_simulation.text import overlap, sentences, words
from greenroom_simulation.world import World

_TEMPERATURE = 0.75
_REPLY_TOKENS = 200
_PARROTING = 0.55
_LONG_SENTENCE_WORDS = 12


def turn(
    world: World, agent: Agent, view: View, memories: Sequence[Recollection]
) -> Question[Decision]:
    said_before = [world.post(id).text for id in view.seen] + [
        memory.fact.sentence for memory in memories if memory.fact.post is not None
    ]

    def read(reply: Reply) -> Decision:
        decision = view.read(reply)
        if any(
            _parrots(decision.text, earlier, world.brief.proposition) for earlier in said_before
        ):
            raise Rejected("it repeated an earlier post; say something new")
        return decision

    system = persona_prompt(agent, world.brief)
    user = situation_prompt(system, world.notices, [str(m) for m in memories], view.task)
    subject = world.run.subject(world.round, agent.id)
    return Question(
        Prompt("turn", subject, system, user, _TEMPERATURE), view.schema, _REPLY_TOKENS, read
    )


def _parrots(text: str, earlier: str, topic: str) -> bool:
    """Whether it repeats most of an earlier post, or one long sentence of it word for word.

    Everyone has to name the topic, so its words do not count.
    """
    return overlap(text, earlier, ignoring=topic) > _PARROTING or any(
        len(words(sentence)) >= _LONG_SENTENCE_WORDS and sentence in earlier
        for sentence in sentences(text)
    )
