"""The work of a job: recall, the prompt, the model call and its checks."""

import sys
from collections.abc import Container, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from greenroom_simulation.actions import SET_GOAL
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.errors import NoUsableReply
from greenroom_simulation.events import Decision
from greenroom_simulation.mind.recall import Concerns, Recall, Recollection, Source
from greenroom_simulation.mind.thoughts import think
from greenroom_simulation.mind.turn import turn
from greenroom_simulation.model import Model, Question
from greenroom_simulation.polls import poll_agent
from greenroom_simulation.pretest.reactions import Reaction, comment_on, react
from greenroom_simulation.router import ModelRouter
from greenroom_simulation.rules import Stage
from greenroom_simulation.swarm.jobs import FirstReading, Job, Outcome, Poll, Thought, Update
from greenroom_simulation.tier import Tier
from greenroom_simulation.wordings import measures_for
from greenroom_simulation.world import Turn, World


class Player:
    """The `Executor` of a run in one process, where it reads the engine's own world."""

    def __init__(
        self,
        world: World,
        router: ModelRouter,
        concerns: Concerns,
        agents: Container[int] = range(sys.maxsize),
    ) -> None:
        self._world = world
        self._router = router
        self._concerns = concerns
        self._recall = Recall(world.rules, agents)

    def advance(self, update: Update) -> None:
        self._recall.learn(update.facts)

    async def perform(self, job: Job) -> Outcome:
        world, agent = self._world, self._world.agents[job.agent]
        match job:
            case Turn():
                model = self._router.of(Stage.TURNS, agent)
                recall = partial(self._memories, agent, model.tier)
                return await _decided(model, await turn(model, world, job, recall))
            case Thought():
                model = self._router.of(Stage.THOUGHTS, agent)
                return await _decided(model, await self._thought(model, agent, job.action))
            case Poll():
                model = self._router.of(Stage.POLLS, agent)
                return await poll_agent(model, world, agent, self._memories(agent, model.tier))
            case FirstReading():
                return await self._first_reading(self._router.of(Stage.POLLS, agent), agent, job)

    async def _first_reading(self, model: Model, agent: Agent, job: FirstReading) -> Reaction:
        brief = self._world.brief
        reaction = await react(model, brief, agent, job.draft, measures_for(brief, agent.name))
        if job.comments:
            with suppress(NoUsableReply):  # It is in the journal's failures, and the levels stand.
                comment = await model.ask(comment_on(brief, agent, job.draft, model.tier))
                return replace(reaction, comment=comment)
        return reaction

    async def _thought(self, model: Model, agent: Agent, thought: str) -> Question[Decision] | None:
        if thought == SET_GOAL.name:
            # A goal becomes part of the persona, where a secret would not be marked as one.
            known = self._memories(agent, model.tier)
            memories = [memory for memory in known if memory.source is not Source.SECRET]
        elif not (memories := self._recall.to_fold(agent.id)):
            return None
        return await think(model, self._world, agent, thought, memories)

    def _memories(
        self, agent: Agent, tier: Tier, in_sight: Sequence[int] = ()
    ) -> list[Recollection]:
        concern, around = self._concerns[agent.concern], self._world.surroundings(agent.id)
        return self._recall.recall(agent.id, self._world.round, tier, concern, in_sight, around)


async def _decided(model: Model, question: Question[Decision] | None) -> Decision | None:
    if question is None:
        return None
    decision, reply = await model.ask_verbatim(question)
    return replace(decision, reply=reply)


class Shard(Player):
    """A player elsewhere, which keeps a world of its own in step from the updates."""

    def advance(self, update: Update) -> None:
        self._world.round = update.round
        self._world.apply(update.events)
        super().advance(update)
