"""The work of a job: recall, the prompt, the model call and its checks."""

from collections.abc import Container, Sequence
from dataclasses import replace

from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.events import Action, Decision
from greenroom_simulation.mind.prompts import feed_room, persona_prompt
from greenroom_simulation.mind.recall import Concerns, Recall, Recollection, Source
from greenroom_simulation.mind.thoughts import think
from greenroom_simulation.mind.turn import turn
from greenroom_simulation.model import Question
from greenroom_simulation.polls import poll_agent
from greenroom_simulation.router import ModelRouter
from greenroom_simulation.rules import Stage
from greenroom_simulation.swarm.jobs import Job, Outcome, Poll, Thought, Update
from greenroom_simulation.world import Turn, World


class Player:
    """The `Executor` of a run in one process, where it reads the engine's own world."""

    def __init__(
        self,
        world: World,
        router: ModelRouter,
        concerns: Concerns,
        agents: Container[int] | None = None,
    ) -> None:
        self._world = world
        self._router = router
        self._concerns = concerns
        self._recall = Recall(world.rules, range(len(world.agents)) if agents is None else agents)

    def advance(self, update: Update) -> None:
        self._recall.learn(update.facts)

    async def perform(self, job: Job) -> Outcome:
        agent = self._world.agents[job.agent]
        match job:
            case Turn():
                return await self._decide(agent, job)
            case Thought():
                return await self._think(agent, job.action)
            case Poll():
                model = self._router.of(Stage.POLLS, agent)
                return await poll_agent(model, self._world, agent, self._memories(agent))

    async def _think(self, agent: Agent, thought: Action) -> Decision | None:
        if thought is Action.SET_GOAL:
            # A goal becomes part of the persona, where a secret would not be marked as one.
            memories = [m for m in self._memories(agent) if m.source is not Source.SECRET]
        elif not (memories := self._recall.to_fold(agent.id)):
            return None
        return await self._ask(Stage.THOUGHTS, agent, think(self._world, agent, thought, memories))

    async def _decide(self, agent: Agent, due: Turn) -> Decision | None:
        world = self._world
        system = persona_prompt(agent, world.brief, world.tempers.of(agent.id, world.round))
        view = world.view(due, feed_room(system, world.rules.mind.prompt_tokens))
        if view is None:
            return None
        question = turn(world, agent, system, view, self._memories(agent, view.seen))
        return await self._ask(Stage.TURNS, agent, question)

    def _memories(self, agent: Agent, in_sight: Sequence[int] = ()) -> list[Recollection]:
        concern = self._concerns[agent.reason]
        return self._recall.recall(agent.id, self._world.round, concern, in_sight)

    async def _ask(self, stage: Stage, agent: Agent, question: Question[Decision]) -> Decision:
        decision, reply = await self._router.of(stage, agent).ask_verbatim(question)
        return replace(decision, reply=reply)


class Shard(Player):
    """A player elsewhere, which keeps a world of its own in step from the updates."""

    def advance(self, update: Update) -> None:
        self._world.round = update.round
        self._world.apply(update.events)
        super().advance(update)
