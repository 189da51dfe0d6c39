"""One agent's turn: it thinks, says where it stands, and then acts."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from greenroom_simulation.arenas.arena import View
from greenroom_simulation.cast.agent import Stance
from greenroom_simulation.events import Decision
from greenroom_simulation.mind.prompts import own_room, persona, situation
from greenroom_simulation.mind.recall import Recollection
from greenroom_simulation.model import Question, Rejected, Reply, Tokenizer
from greenroom_simulation.schemas import one_of, record, string
from greenroom_simulation.text import overlap, quoted, sentences, whole_sentences, words
from greenroom_simulation.tokens import fits, reply_tokens
from greenroom_simulation.world import Turn, World

_TEMPERATURE = 0.75
_LONG_SENTENCE_WORDS = 12
_WEIGHING = (
    "what has struck you, what it means for you, and why it does or does not change your mind"
)
_FEED_SHARE = 0.8
"""Of an agent's room, what its persona and its feed may take. The rest is kept for memories."""


async def turn(
    model: Tokenizer,
    world: World,
    due: Turn,
    recall: Callable[[Sequence[int]], Sequence[Recollection]],
) -> Question[Decision] | None:
    """None if the agent has nothing to do. `recall` gives what some posts bring to its mind."""
    agent, tier = world.agents[due.agent], model.tier
    if (offered := world.view(due, tier)) is None:
        return None
    who, reply_room = persona(world, agent), reply_tokens(tier.thought + offered.characters)
    # Few replies come near their limit, and one that runs out of room is asked for again.
    reserved = min(reply_room, tier.least_room // 4)
    room = int(_FEED_SHARE * await own_room(model, world, reserved))
    view = offered
    while len(view.seen) > 1 and not await fits(model, [who, *view.task.splitlines()], room):
        if (fewer := world.view(due, tier, len(view.seen) - 1)) is None:
            break
        view = fewer
    memories = recall(view.seen)
    task = f"{view.task}\n\n{_instructions(world, due.agent, tier.thought)}"
    shown = await situation(model, world, agent, who, memories, task, reserved)
    said_before = _said_before(world, due.agent, view, memories)
    issue, limit = world.issue, world.rules.mind.repetition

    def read(reply: Reply) -> Decision:
        decision = view.read(reply)
        if decision.kind.writes and _parrots(decision.text, said_before, issue or "", limit):
            raise Rejected("it repeated an earlier post; say something new")
        return replace(
            decision,
            reason=whole_sentences(reply["thinking"], tier.thought),
            view=Stance(reply["view"]) if issue else None,
            crowded=view is not offered or shown.memories < len(memories),
        )

    fields = {"thinking": string(tier.thought, 10)}
    if issue:
        fields["view"] = one_of(Stance)
    prompt = shown.prompt("turn", world.run.subject(world.round, agent.id), _TEMPERATURE)
    return Question(prompt, record(**fields, **view.fields), reply_room, read)


def _instructions(world: World, agent: int, characters: int) -> str:
    steps = []
    if feeling := world.tempers.of(agent, world.round).feeling:
        steps.append(f"The way that others have treated you has left you {feeling}.")
    steps.append(
        f"First think to yourself, in the first person and at most {characters} characters "
        f"(`thinking`): {world.game.weighing if world.game else _WEIGHING}."
    )
    if world.issue:
        steps.append(
            f"Then say where you stand now (`view`) on {quoted(world.issue)}: {', '.join(Stance)}."
        )
    return " ".join([*steps, "Then do what you really would."])


def _said_before(
    world: World, agent: int, view: View, memories: Sequence[Recollection]
) -> list[str]:
    """A release may be quoted freely."""
    ids = {*view.seen, *(memory.fact.post for memory in memories if memory.fact.post is not None)}
    posts = (post for post in map(world.post, ids) if not post.origin.is_release)
    return [*(post.text for post in posts), *world.latest.get(agent, ())]


def _parrots(text: str, earlier: Sequence[str], topic: str, limit: float) -> bool:
    """Whether it repeats too much of an earlier post, or one long sentence of it word for word.

    Everyone has to name the topic, so its words do not count. A limit of 1 allows anything.
    """
    long = [s for s in sentences(text) if len(words(s)) >= _LONG_SENTENCE_WORDS]
    return limit < 1 and any(
        overlap(text, post, ignoring=topic) > limit or any(sentence in post for sentence in long)
        for post in earlier
    )
