"""One agent's turn."""

from collections.abc import Sequence
from dataclasses import replace

from greenroom_simulation.arenas.arena import View
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.events import WRITINGS, Decision
from greenroom_simulation.mind.prompts import situation_prompt
from greenroom_simulation.mind.recall import Recollection
from greenroom_simulation.model import Prompt, Question, Rejected, Reply
from greenroom_simulation.schemas import record, string
from greenroom_simulation.text import first_sentence, overlap, sentences, words
from greenroom_simulation.world import World

_TEMPERATURE = 0.75
REPLY_TOKENS = 240
_REASON_CHARACTERS = 80
_LONG_SENTENCE_WORDS = 12


def turn(
    world: World, agent: Agent, system: str, view: View, memories: Sequence[Recollection]
) -> Question[Decision]:
    said_before = [
        *(world.post(id).text for id in view.seen),
        *(memory.fact.sentence for memory in memories if memory.fact.post is not None),
        *world.latest.get(agent.id, ()),
    ]
    topic, limit = world.brief.proposition or "", world.rules.mind.repetition

    def read(reply: Reply) -> Decision:
        decision = view.read(reply)
        if decision.action in WRITINGS and _parrots(decision.text, said_before, topic, limit):
            raise Rejected("it repeated an earlier post; say something new")
        return replace(decision, reason=first_sentence(reply["short_motive"], _REASON_CHARACTERS))

    feeling = world.tempers.of(agent.id, world.round).feeling
    task = f"You feel {feeling}.\n\n" * bool(feeling) + view.task
    task += " Last, give your motive in five words."
    user = situation_prompt(world.scene, system, world.notices, [str(m) for m in memories], task)
    subject = world.run.subject(world.round, agent.id)
    return Question(
        Prompt("turn", subject, system, user, _TEMPERATURE, agent.id),
        record(**view.fields, short_motive=string(_REASON_CHARACTERS)),
        REPLY_TOKENS,
        read,
    )


def _parrots(text: str, earlier: Sequence[str], topic: str, limit: float) -> bool:
    """Whether it repeats too much of an earlier post, or one long sentence of it word for word.

    Everyone has to name the topic, so its words do not count. A limit of 1 allows anything.
    """
    long = [s for s in sentences(text) if len(words(s)) >= _LONG_SENTENCE_WORDS]
    return limit < 1 and any(
        overlap(text, post, ignoring=topic) > limit or any(sentence in post for sentence in long)
        for post in earlier
    )
