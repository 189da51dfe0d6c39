"""The round loop. The model proposes; the engine decides."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from greenroom_simulation.arbiter import arbitrate
from greenroom_simulation.backlog import Backlog
from greenroom_simulation.errors import GreenroomError
from greenroom_simulation.events import Decision, Event
from greenroom_simulation.mind.memory import UNFORGETTABLE, Memory, RunFact, RunGraph
from greenroom_simulation.model import Model
from greenroom_simulation.polls import Reading, panel
from greenroom_simulation.progress import Progress
from greenroom_simulation.scene import Scene
from greenroom_simulation.scheduled import ScheduledEvent, announce
from greenroom_simulation.swarm.swarm import Swarm
from greenroom_simulation.tones import Tone, read_tones
from greenroom_simulation.world import Turn, World

_NOBODY = "Stopping: no agent gave a usable {}. Check the model with `greenroom smoke`."


class Journal(Protocol):
    def commit(self, round: int, events: Sequence[Event]) -> None:
        """Store a whole round, or none of it."""

    def committed(self, round: int) -> list[Event] | None: ...

    def log_poll(self, readings: Sequence[Reading]) -> None: ...

    def polled(self, round: int) -> set[int]: ...

    def log_tones(self, tones: Mapping[int, Tone]) -> None: ...

    def tones(self) -> dict[int, Tone]: ...


@dataclass(frozen=True)
class Schedule:
    rounds: int
    polls: Sequence[int]
    due: Callable[[int], Sequence[ScheduledEvent]]
    """Asked as each round opens, so that an event can be added while the run is under way."""


def expected_steps(scene: Scene, rounds: int, polls: Sequence[int]) -> int:
    """For a progress bar. The engine corrects it as each round opens."""
    return sum(map(scene.expected_turns, range(rounds + 1))) + len(polls) * len(panel(scene))


@dataclass(frozen=True)
class Engine:
    world: World
    swarm: Swarm
    memory: Memory
    graph: RunGraph
    journal: Journal
    tone_reader: Model
    progress: Progress

    @cached_property
    def _backlog(self) -> Backlog:
        return Backlog(self.journal.commit, self.graph)

    async def play(self, schedule: Schedule) -> None:
        """Rounds that the journal already holds are taken from it, with no model call."""
        try:
            await self._play(schedule)
        finally:
            self._backlog.commit()

    async def _play(self, schedule: Schedule) -> None:
        world, journal = self.world, self.journal
        polled = [agent.id for agent in panel(world.scene)]
        self._remember([], await self.memory.begin())
        acted = False
        for world.round in range(schedule.rounds + 1):
            if (events := journal.committed(world.round)) is not None:
                self.progress.more(-world.scene.expected_turns(world.round))
                await self._happen(events)
                await self._backlog.write()
            else:
                events = await self.play_round(schedule)
            acted = acted or any(event.is_turn for event in events)
            if world.round in schedule.polls:
                await self._poll(polled)
        await self._backlog.write()
        if not acted:
            if any(world.scene.woken(world.run, n) for n in range(1, schedule.rounds + 1)):
                raise GreenroomError(_NOBODY.format("turn"))
            self.progress.say("Take care: nobody woke in this run. Check `clock` and `activity`.")
        if schedule.polls:
            at_once = self.swarm.dispatch.at_once
            known = journal.tones()
            tones = await read_tones(self.tone_reader, world, known, at_once, self.progress)
            journal.log_tones(tones)

    async def play_round(self, schedule: Schedule) -> list[Event]:
        """Everyone decides from the same snapshot, so timing cannot change the outcome."""
        world = self.world
        opening = await self._open(schedule)
        turns = world.turns() if world.round else []
        self.progress.more(len(turns) - world.scene.expected_turns(world.round))
        thoughts, decisions = await self._backlog.during(self._ask(turns))
        actions = arbitrate(world, decisions)
        self._backlog.rounds.append((world.round, events := [*opening, *thoughts, *actions]))
        await self._happen(actions)
        for event in actions:
            if not event.is_turn and event.kind.importance >= UNFORGETTABLE:
                self.progress.action(world.headline(event, unmasked=True), event.text)
        return events

    async def _ask(self, turns: Sequence[Turn]) -> tuple[list[Decision], list[Decision]]:
        thoughts = await self.swarm.think([turn.agent for turn in turns])
        await self._happen(thoughts)
        return thoughts, await self.swarm.decide(turns)

    async def _poll(self, agents: Sequence[int]) -> None:
        """On a replay, only those whom it missed are asked."""
        done = self.journal.polled(self.world.round)
        self.progress.more(-len(done))
        left = [id for id in agents if id not in done]
        readings = await self._backlog.during(self.swarm.poll(left, len(agents)))
        if readings:
            self.journal.log_poll(readings)
        elif not done:
            raise GreenroomError(_NOBODY.format("answer to a poll"))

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
        self._remember(events, await self.memory.record(events))

    def _remember(self, events: Sequence[Event], facts: Sequence[RunFact]) -> None:
        self.swarm.advance(events, facts)
        self._backlog.facts += facts
