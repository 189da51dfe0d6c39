"""The round loop. The model proposes; the engine decides."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from greenroom_simulation.arbiter import arbitrate
from greenroom_simulation.errors import GreenroomError
from greenroom_simulation.events import Event
from greenroom_simulation.happenings import Happening, announce
from greenroom_simulation.mind.memory import Memory
from greenroom_simulation.polls import Reading, panel
from greenroom_simulation.progress import Progress
from greenroom_simulation.swarm import Swarm
from greenroom_simulation.world import World

_NOBODY = "Stopping: no agent gave a usable {}. Check the model with `greenroom smoke`."


class Journal(Protocol):
    def commit(self, round: int, events: Sequence[Event]) -> None:
        """Store a whole round, or none of it."""

    def committed(self, round: int) -> list[Event] | None: ...

    def log_poll(self, readings: Sequence[Reading]) -> None: ...

    def has_poll(self, round: int) -> bool: ...


@dataclass(frozen=True)
class Schedule:
    rounds: int
    polls: Sequence[int]
    due: Callable[[int], Sequence[Happening]]
    """Asked as each round opens, so that an event can be added while the run is under way."""


@dataclass(frozen=True)
class Engine:
    world: World
    swarm: Swarm
    memory: Memory
    journal: Journal
    progress: Progress

    async def play(self, schedule: Schedule) -> None:
        """Rounds that the journal already holds are taken from it, with no model call."""
        world, journal = self.world, self.journal
        polled = [agent.id for agent in panel(world.agents)]
        polls = [round for round in schedule.polls if not journal.has_poll(round)]
        rounds = range(schedule.rounds + 1)
        woken = {n: len(world.scene.woken(world.run, n)) if n else 0 for n in rounds}
        self.progress.stage("Debate", sum(woken.values()) + len(polled) * len(polls))
        await self.memory.begin()
        acted = False
        for world.round in rounds:
            self.progress.more(-woken[world.round])
            if (events := journal.committed(world.round)) is not None:
                await self._happen(events)
            else:
                events = await self.play_round(schedule)
            acted = acted or any(event.is_turn for event in events)
            if world.round in polls:
                readings = await self.swarm.poll(polled)
                if not readings:
                    raise GreenroomError(_NOBODY.format("answer to a poll"))
                journal.log_poll(readings)
        if any(woken.values()) and not acted:
            raise GreenroomError(_NOBODY.format("turn"))

    async def play_round(self, schedule: Schedule) -> list[Event]:
        """Everyone decides from the same snapshot, so timing cannot change the outcome."""
        world = self.world
        opening = await self._open(schedule)
        turns = world.turns() if world.round else []
        self.progress.more(len(turns))
        thoughts = await self.swarm.think([turn.agent for turn in turns])
        await self._happen(thoughts)
        actions = arbitrate(world, await self.swarm.decide(turns))
        self.journal.commit(world.round, [*opening, *thoughts, *actions])
        await self._happen(actions)
        return [*opening, *thoughts, *actions]

    async def _open(self, schedule: Schedule) -> list[Event]:
        world = self.world
        events = announce(world, schedule.due(world.round))
        if world.round:
            time = world.rules.clock.time(world.round)
            self.progress.say(f"Round {world.round} of {schedule.rounds}, {time:%A %H:%M}")
        await self._happen(events)
        for event in events:
            headline = world.headline(event, unmasked=True)
            self.progress.action(f"{headline} ({event.origin})", event.text)
        return events

    async def _happen(self, events: Sequence[Event]) -> None:
        self.world.apply(events)
        await self.memory.record(events)
