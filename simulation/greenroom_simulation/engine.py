"""The round loop. The model proposes; the engine decides."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from greenroom_simulation.errors import GreenroomError
from greenroom_simulation.events import Event, Statement, headline
from greenroom_simulation.memory import Memory
from greenroom_simulation.polls import Reading, panel
from greenroom_simulation.progress import Progress
from greenroom_simulation.swarm import Swarm
from greenroom_simulation.world import World, announce, arbitrate

_NOBODY = "Stopping: no agent gave a usable {}. Check the model with `greenroom smoke`."


class Journal(Protocol):
    def commit(self, round: int, events: Sequence[Event]) -> None:
        """Store a whole round, or none of it."""

    def log_poll(self, readings: Sequence[Reading]) -> None: ...


@dataclass(frozen=True)
class Schedule:
    rounds: int
    polls: Sequence[int]
    statements: Sequence[Statement] = ()


@dataclass(frozen=True)
class Engine:
    world: World
    swarm: Swarm
    memory: Memory
    journal: Journal
    progress: Progress

    async def play(self, schedule: Schedule) -> None:
        world, polled = self.world, panel(self.world.agents)
        turns = sum(len(world.run.awake(world.agents, n + 1)) for n in range(schedule.rounds))
        self.progress.stage("Debate", turns + len(polled) * len(schedule.polls))
        await self.memory.begin()
        taken = 0
        for world.round in range(schedule.rounds + 1):
            if world.round:
                self.progress.say(f"Round {world.round} of {schedule.rounds}")
                due = [s for s in schedule.statements if s.round == world.round]
                taken += len(await self.play_round(due))
            if world.round in schedule.polls:
                readings = await self.swarm.poll(polled)
                if not readings:
                    raise GreenroomError(_NOBODY.format("answer to a poll"))
                self.journal.log_poll(readings)
        if turns and not taken:
            raise GreenroomError(_NOBODY.format("turn"))

    async def play_round(self, statements: Sequence[Statement]) -> list[Event]:
        """Everyone decides from the same snapshot, so timing cannot change the outcome."""
        opening = await self._open(statements)
        decisions = await self.swarm.decide(self.world.awake())
        events = arbitrate(self.world, decisions)
        self.journal.commit(self.world.round, [*opening, *events])
        self.world.apply(events)
        await self.memory.record(events)
        return events

    async def _open(self, statements: Sequence[Statement]) -> list[Event]:
        events = announce(self.world, statements)
        self.world.apply(events)
        await self.memory.release(statements)
        await self.memory.record(events)
        for event in events:
            author = self.world.agents[event.agent].name
            self.progress.action(f"{headline(author, event.action, None)} (scheduled)", event.text)
        return events
