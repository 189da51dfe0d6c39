"""The agents' side of a round: recall, prompts, model calls and validation."""

from collections.abc import Awaitable, Iterable, Sequence
from typing import Protocol, TypeVar

from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.errors import NoUsableReply
from greenroom_simulation.events import Decision, headline
from greenroom_simulation.mind import turn
from greenroom_simulation.model import Model, Vector
from greenroom_simulation.polls import Reading, poll_agent
from greenroom_simulation.progress import Progress
from greenroom_simulation.recall import Recall
from greenroom_simulation.tasks import together
from greenroom_simulation.world import World

T = TypeVar("T")


class Swarm(Protocol):
    """An agent with no usable reply is left out of the results: it is not said to do nothing."""

    async def decide(self, agents: Sequence[Agent]) -> list[Decision]: ...

    async def poll(self, agents: Sequence[Agent]) -> list[Reading]: ...


class LocalSwarm:
    def __init__(
        self,
        world: World,
        model: Model,
        recall: Recall,
        concerns: Sequence[Vector],
        progress: Progress,
    ) -> None:
        """`concerns` has, for each agent, the vector of its reason, which cues its recall."""
        self._world = world
        self._model = model
        self._recall = recall
        self._concerns = concerns
        self._progress = progress

    async def decide(self, agents: Sequence[Agent]) -> list[Decision]:
        return await self._each(agents, map(self._decide, agents))

    async def poll(self, agents: Sequence[Agent]) -> list[Reading]:
        return await self._each(agents, map(self._poll, agents))

    async def _each(self, agents: Sequence[Agent], jobs: Iterable[Awaitable[T]]) -> list[T]:
        await self._recall.catch_up()
        results = await together(map(self._attempt, agents, jobs))
        return [result for result in results if result is not None]

    async def _attempt(self, agent: Agent, job: Awaitable[T]) -> T | None:
        try:
            result = await job
        except NoUsableReply as failure:
            self._progress.say(f"{agent.name} is left out this time. {failure}")
            result = None
        self._progress.step()
        return result

    async def _decide(self, agent: Agent) -> Decision:
        world = self._world
        view = world.arena.view(agent, world.round, world.run.chance(world.round, agent.id, "view"))
        memories = self._recall.recall(agent.id, world.round, self._concerns[agent.id], view.seen)
        decision = await self._model.ask(turn(world, agent, view, memories))
        target = decision.target
        addressee = None if target is None else world.agents[world.post(target).agent].name
        self._progress.action(headline(agent.name, decision.action, addressee), decision.text)
        return decision

    async def _poll(self, agent: Agent) -> Reading:
        memories = self._recall.recall(agent.id, self._world.round, self._concerns[agent.id])
        return await poll_agent(self._model, self._world, agent, memories)
