"""Handing a round's jobs to an executor, and gathering what comes of them."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from greenroom_simulation.arbiter import is_withheld
from greenroom_simulation.attendance import attend
from greenroom_simulation.errors import NoUsableReply
from greenroom_simulation.events import Decision, Event
from greenroom_simulation.mind.memory import Memory, RunFact
from greenroom_simulation.mind.thoughts import THOUGHTS, is_due
from greenroom_simulation.polls import Reading
from greenroom_simulation.progress import Progress
from greenroom_simulation.swarm.jobs import Executor, Job, Outcome, Poll, Thought, Update
from greenroom_simulation.world import Turn, World


@dataclass(frozen=True)
class Dispatch:
    """What the swarms of a study's runs share."""

    at_once: int
    """The most jobs that a run begins at a time, which bounds its memory."""
    polling: defaultdict[int, asyncio.Lock] = field(
        default_factory=lambda: defaultdict(asyncio.Lock)
    )
    """By agent. Its first poll is the same in every run, and only one should pay."""


@dataclass
class Swarm:
    """An agent with no usable reply is left out of the results: it is not said to do nothing."""

    world: World
    memory: Memory
    executor: Executor
    dispatch: Dispatch
    progress: Progress
    _untold: list[Event] = field(default_factory=list)
    _facts: list[RunFact] = field(default_factory=list)
    _step: int = -1
    _was_crowded: bool = False

    def advance(self, events: Sequence[Event], facts: Sequence[RunFact]) -> None:
        self._untold += events
        self._facts += facts

    async def think(self, agents: Sequence[int]) -> list[Decision]:
        """The reflections and new goals that are due."""
        due = [
            Thought(id, thought)
            for id in agents
            for thought in THOUGHTS
            if is_due(self.world, id, thought)
        ]
        return [done for done in await self._all(due, "thought") if isinstance(done, Event)]

    async def decide(self, turns: Sequence[Turn]) -> list[Decision]:
        return [done for done in await self._all(turns, "turn") if isinstance(done, Event)]

    async def poll(self, agents: Sequence[int], among: int) -> list[Reading]:
        found = await self._all(list(map(Poll, agents)), "answer to a poll", among)
        return [done for done in found if isinstance(done, Reading)]

    async def _all(
        self, jobs: Sequence[Job], what: str, among: int | None = None
    ) -> list[Outcome | NoUsableReply]:
        if jobs:
            self.executor.advance(Update(self.world.round, self._untold, self._facts))
            self._untold, self._facts = [], []
            self._step = -self._step
        # To and fro, so that those who go first are those whom a full prefix cache still holds.
        step = self._step
        found = (await attend(jobs[::step], self._one, self.dispatch.at_once, what, among))[::step]
        for job, done in zip(jobs, found, strict=True):
            if isinstance(done, NoUsableReply):
                name = self.world.agents[job.agent].name
                self.progress.say(f"{name} is left out this time. {done}")
                self.progress.more(0 if isinstance(job, Thought) else -1)
        return found

    async def _one(self, job: Job) -> Outcome:
        world = self.world
        if isinstance(job, Poll) and not world.round:
            async with self.dispatch.polling[job.agent]:
                outcome = await self.executor.perform(job)
        else:
            outcome = await self.executor.perform(job)
        if isinstance(outcome, Event):
            text = "(withheld)" if is_withheld(world, outcome) else outcome.text
            self.progress.action(world.headline(outcome, unmasked=True), text)
            if outcome.crowded and not self._was_crowded:
                self._was_crowded = True
                self.progress.say(
                    "Some turns have no room for all of their posts and memories, and get fewer. "
                    "Raise the model's context, or `prompt_tokens` if that is set."
                )
            await self.memory.expect(outcome)
        if not isinstance(job, Thought):
            self.progress.step()
        return outcome
