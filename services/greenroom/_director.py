"""Playing a study's runs, and taking in the events that are injected meanwhile."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

from greenroom._events import Roster, check_event
from greenroom._plan import Injection, Plan
from greenroom_adapters.store import inbox
from greenroom_adapters.store.bodies import load
from greenroom_adapters.store.runs import RunJournal
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.engine import Schedule
from greenroom_simulation.errors import BadInput
from greenroom_simulation.happenings import Happening
from greenroom_simulation.progress import Progress
from greenroom_simulation.scene import Run
from greenroom_simulation.text import nearest


class _Overtaken(Exception):
    """An event has been injected into a round that this run has already opened."""


class Director:
    def __init__(self, plan: Plan, roster: Roster, store: StudyStore, progress: Progress) -> None:
        self._plan = plan
        self._roster = roster
        self._store = store
        self._progress = progress
        self._happenings = {
            variant: [roster.happening(event) for event in events]
            for variant, events in plan.variants.items()
        }
        self._waiting = dict.fromkeys(plan.runs)
        self._opened: dict[Run, int] = {}
        self._forks: dict[Run, int] = {}

    async def direct(
        self, folder: Path, play: Callable[[RunJournal, Schedule], Awaitable[None]]
    ) -> None:
        attending = asyncio.create_task(inbox.attend(folder, self._inject))
        try:
            while self._waiting:
                run = next(iter(self._waiting))
                await self._play(run, play)
                if attending.done():
                    attending.result()
        finally:
            attending.cancel()

    async def _play(
        self, run: Run, play: Callable[[RunJournal, Schedule], Awaitable[None]]
    ) -> None:
        def due(round: int) -> list[Happening]:
            if run in self._forks:
                raise _Overtaken
            self._opened[run] = round
            return [h for h in self._happenings[run.variant] if h.round == round]

        del self._waiting[run]
        at = self._forks.pop(run, 0)
        self._opened[run] = at - 1
        if len(self._plan.runs) > 1 or at:
            again = f", again from round {at}" * bool(at)
            self._progress.say(f"Variant {run.variant}, replicate {run.replicate}{again}")
        journal = self._store.begin_run(run, self._store.runs().get(run), at)
        with suppress(_Overtaken):
            await play(journal, Schedule(self._plan.rounds, self._plan.polls, due))

    def _inject(self, message: str) -> str:
        injection, plan = load(Injection, message), self._plan
        event, wanted = injection.event, injection.variant
        if wanted is not None and wanted not in plan.variants:
            meant = nearest(wanted, plan.variants)
            raise BadInput(f"The study has no variant {wanted}. Did you mean {meant}?")
        variants = list(plan.variants) if wanted is None else [wanted]
        check_event(event, plan, variants[0])
        happening = self._roster.happening(event)
        self._store.inject(injection)
        for variant in variants:
            self._happenings[variant].append(happening)
        runs = [run for run in plan.runs if run.variant in variants]
        past = [run for run in runs if self._opened.get(run, 0) >= event.round]
        for run in past:
            self._forks[run] = min(event.round, self._forks.get(run, event.round))
            self._waiting[run] = None
        answer = (
            f"The {event.origin} is journalled for round {event.round}. Runs that it reaches: "
            f"{len(runs)}. Of those, already past that round and to fork there: {len(past)}."
        )
        self._progress.say(answer)
        return answer
