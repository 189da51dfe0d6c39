"""The agents' side of a round: recall, prompts, model calls and validation."""

from collections.abc import Awaitable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol, TypeVar

from greenroom_simulation.arbiter import is_withheld
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.ensemble import Ensemble
from greenroom_simulation.errors import NoUsableReply
from greenroom_simulation.events import Action, Decision
from greenroom_simulation.mind.prompts import feed_room, persona_prompt
from greenroom_simulation.mind.recall import Recall, Recollection
from greenroom_simulation.mind.thoughts import is_due, think
from greenroom_simulation.mind.turn import turn
from greenroom_simulation.model import Question, Vector
from greenroom_simulation.polls import Reading, poll_agent
from greenroom_simulation.progress import Progress, counted
from greenroom_simulation.rules import Stage
from greenroom_simulation.tasks import together
from greenroom_simulation.world import Turn, World

T = TypeVar("T")


class Swarm(Protocol):
    """An agent with no usable reply is left out of the results: it is not said to do nothing."""

    async def think(self, agents: Sequence[int]) -> list[Decision]:
        """The reflections and new goals that are due."""

    async def decide(self, turns: Sequence[Turn]) -> list[Decision]: ...

    async def poll(self, agents: Sequence[int]) -> list[Reading]: ...


@dataclass(frozen=True)
class LocalSwarm:
    world: World
    ensemble: Ensemble
    recall: Recall
    concerns: Sequence[Vector]
    """For each agent, the vector of its reason, which cues its recall."""
    progress: Progress

    async def think(self, agents: Sequence[int]) -> list[Decision]:
        return await self._all(
            self._spared(id, self._think(self.world.agents[id], thought))
            for id in agents
            for thought in (Action.REFLECT, Action.SET_GOAL)
            if is_due(self.world, id, thought)
        )

    async def decide(self, turns: Sequence[Turn]) -> list[Decision]:
        jobs = (self._spared(turn.agent, self._decide(turn)) for turn in turns)
        return await self._all(counted(job, self.progress) for job in jobs)

    async def poll(self, agents: Sequence[int]) -> list[Reading]:
        jobs = (self._spared(id, self._poll(self.world.agents[id])) for id in agents)
        return await self._all(counted(job, self.progress) for job in jobs)

    async def _all(self, jobs: Iterable[Awaitable[T | None]]) -> list[T]:
        await self.recall.catch_up()
        return [result for result in await together(jobs) if result is not None]

    async def _spared(self, agent: int, job: Awaitable[T]) -> T | None:
        try:
            return await job
        except NoUsableReply as failure:
            self.progress.say(f"{self.world.agents[agent].name} is left out this time. {failure}")
            return None

    async def _think(self, agent: Agent, thought: Action) -> Decision | None:
        if thought is Action.SET_GOAL:
            memories = self._memories(agent)
        elif not (memories := self.recall.to_fold(agent.id)):
            return None
        return await self._ask(Stage.THOUGHTS, agent, think(self.world, agent, thought, memories))

    async def _decide(self, due: Turn) -> Decision | None:
        world, agent = self.world, self.world.agents[due.agent]
        system = persona_prompt(agent, world.brief, world.tempers.of(agent.id, world.round))
        view = world.view(due, feed_room(system, world.rules.mind.prompt_tokens))
        if view is None:
            return None
        question = turn(world, agent, system, view, self._memories(agent, view.seen))
        return await self._ask(Stage.TURNS, agent, question)

    async def _poll(self, agent: Agent) -> Reading:
        model = self.ensemble.of(Stage.POLLS, agent)
        return await poll_agent(model, self.world, agent, self._memories(agent))

    def _memories(self, agent: Agent, in_sight: Sequence[int] = ()) -> list[Recollection]:
        return self.recall.recall(agent.id, self.world.round, self.concerns[agent.id], in_sight)

    async def _ask(self, stage: Stage, agent: Agent, question: Question[Decision]) -> Decision:
        decision, reply = await self.ensemble.of(stage, agent).ask_verbatim(question)
        text = "(withheld)" if is_withheld(self.world, decision) else decision.text
        self.progress.action(self.world.headline(decision, unmasked=True), text)
        return replace(decision, reply=reply)
