"""A run as it stood at the end of one round, with what its agents knew by then."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from greenroom_simulation.analysis.history import History
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.errors import BadInput
from greenroom_simulation.events import WRITINGS
from greenroom_simulation.knowledge import Passage
from greenroom_simulation.mind.memory import Memory, RunFact
from greenroom_simulation.mind.prompts import persona_prompt, situation_prompt
from greenroom_simulation.mind.recall import Concerns, Recall, Source, concerns_of
from greenroom_simulation.model import Embedder, Model, Prompt
from greenroom_simulation.search import Index
from greenroom_simulation.text import estimate_tokens, one_line, words
from greenroom_simulation.world import World

QUESTION_TOKENS = 250
_BUDGET = 3000
_RESERVED_TOKENS = 420
"""For the reply, the chat template and the note that a retry carries."""
_TO_THE_POINT = 2


def checked_question(text: str) -> str:
    if not words(question := one_line(text)):
        raise BadInput("The question is empty.")
    if estimate_tokens(question) > QUESTION_TOKENS:
        raise BadInput("The question is too long. Put it in about 100 words or fewer.")
    return question


@dataclass(frozen=True)
class _Retold:
    """In place of the run's graph, which need not be on this machine. A fact is read once."""

    facts: dict[int, RunFact] = field(default_factory=dict)

    async def add(self, facts: Sequence[RunFact]) -> None:
        self.facts.update((fact.id, fact) for fact in facts)

    async def between(self, first: int, end: int) -> list[RunFact]:
        return [self.facts.pop(id) for id in range(first, end)]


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
        memory = Memory(world, passages, _Retold(), embedder)
        await memory.begin()
        for world.round in range(round + 1):
            events = history.by_round.get(world.round, [])
            world.apply(events)
            await memory.record(events)
            recall.learn(await memory.fetch())
        return cls(world, recall, await concerns_of(agents, embedder))

    def room(self, model: Model, agent: Agent) -> int:
        """The tokens that are left beside the persona."""
        return self._budget(model) - estimate_tokens(self._persona(agent))

    def prompt(self, model: Model, purpose: str, agent: Agent, about: str, task: str) -> Prompt:
        """With the memories that a turn would have, those that `about` calls up, and the agent's
        own last words.
        """
        world, known = self.world, self.recall.known(agent.id)
        said = (m for m in known if m.source is Source.DID and m.fact.kind in WRITINGS)
        memories = [
            *Index(known, lambda memory: memory.fact.sentence).search(about, _TO_THE_POINT),
            *filter(None, [next(said, None)]),
            *self.recall.recall(agent.id, world.round, self.concerns[agent.reason]),
        ]
        system, lines = self._persona(agent), list(dict.fromkeys(map(str, memories)))
        user = situation_prompt(
            world.scene, system, world.notices, lines, task, self._budget(model)
        )
        subject = world.run.subject(world.round, agent.id)
        return Prompt(purpose, subject, system, user, agent=agent.id)

    def _persona(self, agent: Agent) -> str:
        world = self.world
        return persona_prompt(agent, world.brief, world.tempers.of(agent.id, world.round))

    def _budget(self, model: Model) -> int:
        wanted = max(self.world.rules.mind.prompt_tokens, _BUDGET)
        return min(wanted, model.context - _RESERVED_TOKENS)
