"""What agents knew at the end of one round of a run, or once they had read a pretest's draft."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Protocol, Self

from greenroom_simulation.analysis.history import History
from greenroom_simulation.brief import Brief
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.errors import BadInput
from greenroom_simulation.knowledge import Passage
from greenroom_simulation.mind.memory import Memory
from greenroom_simulation.mind.prompts import own_room, persona, situation
from greenroom_simulation.mind.recall import Concerns, Recall, concerns_of
from greenroom_simulation.model import Embedder, Model, Prompt
from greenroom_simulation.pretest.reactions import Comment, reader_prompt, reader_system
from greenroom_simulation.search import Index
from greenroom_simulation.text import one_line, quoted, words
from greenroom_simulation.tokens import FRAME
from greenroom_simulation.world import World

_QUESTION_BYTES = 750


def checked_question(text: str) -> str:
    if not words(question := one_line(text)):
        raise BadInput("The question is empty.")
    if len(question.encode()) > _QUESTION_BYTES:
        raise BadInput("The question is too long. Put it in about 100 words or fewer.")
    return question


class Viewpoint(Protocol):
    """What agents know when they are questioned."""

    async def room(self, model: Model, reply_tokens: int) -> int:
        """The tokens that are left for an agent's own part of a prompt."""

    async def prompt(
        self, model: Model, purpose: str, agent: Agent, about: str, task: str, reply_tokens: int
    ) -> Prompt: ...


@dataclass(frozen=True)
class AfterReading:
    """The readers of a pretest, who have read one draft or none."""

    brief: Brief
    draft: str
    comments: Mapping[int, Comment]

    async def room(self, model: Model, reply_tokens: int) -> int:
        shared = await model.count(reader_system(self.brief, self.draft))
        return model.tier.context - FRAME - reply_tokens - shared

    async def prompt(
        self, model: Model, purpose: str, agent: Agent, about: str, task: str, reply_tokens: int
    ) -> Prompt:
        if comment := self.comments.get(agent.id):
            task = f"When you had read it, you said: {quoted(comment.text)}\n\n{task}"
        return replace(reader_prompt(self.brief, agent, self.draft, task), purpose=purpose)


@dataclass(frozen=True)
class Snapshot:
    world: World
    recall: Recall
    concerns: Concerns

    @classmethod
    async def of(
        cls,
        history: History,
        round: int,
        agents: Sequence[Agent],
        passages: Sequence[Passage],
        embedder: Embedder,
    ) -> Self:
        """It holds the memories of these agents alone, and no event of a later round."""
        world = World(history.run, history.scene)
        recall = Recall(world.rules, {agent.id for agent in agents})
        memory = Memory(world, passages, embedder)
        recall.learn(await memory.begin())
        for world.round in range(round + 1):
            events = history.by_round.get(world.round, [])
            world.apply(events)
            recall.learn(await memory.record(events))
        return cls(world, recall, await concerns_of(agents, embedder))

    async def room(self, model: Model, reply_tokens: int) -> int:
        return await own_room(model, self.world, reply_tokens)

    async def prompt(
        self, model: Model, purpose: str, agent: Agent, about: str, task: str, reply_tokens: int
    ) -> Prompt:
        """With the memories that a turn would have, those that `about` calls up, and the agent's
        own last words.
        """
        world, recall, tier = self.world, self.recall, model.tier
        index = Index(recall.known(agent.id), lambda memory: memory.fact.sentence)
        memories = [
            *index.search(about, tier.memories),
            *recall.last_words(agent.id),
            *recall.recall(
                agent.id,
                world.round,
                tier,
                self.concerns[agent.concern],
                (),
                world.surroundings(agent.id),
            ),
        ]
        distinct, who = list(dict.fromkeys(memories)), persona(world, agent)
        shown = await situation(model, world, agent, who, distinct, task, reply_tokens)
        return shown.prompt(purpose, world.run.subject(world.round, agent.id))
