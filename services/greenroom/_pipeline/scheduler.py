"""Which runs are still to be played and from where, with the events that are injected meanwhile.

Runs that could send the same request go in turn, so that each can fork from the one that it has
most in common with, and no reply is paid for twice. All others go side by side.
"""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from greenroom._runtime.stored import ALREADY_INJECTED, aimed, known_variant
from greenroom._spec.events import Roster, check_event
from greenroom._spec.plan import RUNS_AT_ONCE, Injection, Plan, with_injections
from greenroom_adapters.store import inbox
from greenroom_adapters.store.bodies import load
from greenroom_adapters.store.runs import RunJournal
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.engine import Schedule
from greenroom_simulation.errors import BadInput, Untimely
from greenroom_simulation.progress import Progress
from greenroom_simulation.scene import Run
from greenroom_simulation.scheduled import ScheduledEvent
from greenroom_simulation.tasks import alongside, each

Play = Callable[[RunJournal, Schedule], Awaitable[None]]


class _Overtaken(Exception):
    """An event has been injected into a round that this run has already opened."""


class Scheduler:
    def __init__(
        self,
        plan: Plan,
        roster: Roster,
        store: StudyStore,
        check_fit: Callable[[Injection], Awaitable[None]],
        progress: Progress,
    ) -> None:
        self._plan = plan
        self._roster = roster
        self._store = store
        self._progress = progress
        self._check_fit = check_fit
        self._schedule()
        self._journals = store.runs()
        self._waiting = set(plan.runs)
        self._opened = {run: journal.last_round() for run, journal in self._journals.items()}
        self._forks: dict[Run, int] = {}
        self._steps = 0
        # The study may have stopped between journalling an event and forking for it.
        for round in sorted({injection.event.round for injection in store.injections(Injection)}):
            for run, journal in self._journals.items():
                events, due = journal.committed(round), self._due(run.variant, round)
                if events is not None and sum(event.scheduled for event in events) < len(due):
                    self._forks.setdefault(run, round)

    async def play_all(self, folder: Path, play: Play, steps: int, *, batches: bool) -> None:
        """`steps` is the progress expected of one run. A server that never `batches` would only
        lose its cache if drafts took turns on it.
        """
        self._steps = steps
        self._progress.stage(
            "Rounds" if self._plan.rules.game else "Debate", steps * len(self._waiting)
        )
        self._progress.say("All that agents say here is simulated, whoever they are named after.")
        while self._waiting:
            lanes: dict[object, list[Run]] = {}
            for run in sorted(self._plan.runs, key=lambda run: run.replicate):
                # Every prompt holds these, from the first round on.
                releases = (e.text for e in self._due(run.variant, 1) if e.origin.is_release)
                game = self._plan.rules_of(run.variant).game
                prefix = (*releases, game and game.published())
                lanes.setdefault((run.replicate, batches and prefix), []).append(run)
            playing = each([*lanes.values()], lambda runs: self._in_turn(runs, play), RUNS_AT_ONCE)
            await alongside(playing, inbox.attend(folder, self._inject))

    async def _in_turn(self, runs: list[Run], play: Play) -> None:
        while run := next(filter(self._waiting.__contains__, runs), None):
            self._waiting.remove(run)
            siblings = [other for other in runs if other.lean is run.lean]
            self._journals[run] = journal = self._journal(run, siblings)
            self._opened[run] = journal.last_round()
            with suppress(_Overtaken):
                await play(journal, self._schedule_of(run))

    def _journal(self, run: Run, siblings: list[Run]) -> RunJournal:
        if run in self._forks:
            return self._store.begin_run(run, self._journals[run], self._forks.pop(run))
        if run in self._journals:
            return self._journals[run]
        shared = {other: self._shared(run, other) for other in siblings if other in self._journals}
        if not any(shared.values()):
            return self._store.begin_run(run)
        parent = max(shared, key=shared.__getitem__)
        return self._store.begin_run(run, self._journals[parent], shared[parent])

    def _shared(self, run: Run, other: Run) -> int:
        """The first round that a run cannot take from another."""
        if self._plan.rules_of(run.variant) != self._plan.rules_of(other.variant):
            return 0
        rounds = {h.round for r in (run, other) for h in self._scheduled[r.variant]}
        differ = [n for n in rounds if self._due(run.variant, n) != self._due(other.variant, n)]
        played = self._journals[other].last_round() + 1
        return min(played, self._forks.get(other, played), *differ)

    def _schedule_of(self, run: Run) -> Schedule:
        def due(round: int) -> list[ScheduledEvent]:
            if run in self._forks:
                raise _Overtaken
            self._opened[run] = round
            return self._due(run.variant, round)

        return Schedule(self._plan.rounds, self._plan.polls, due)

    def _due(self, variant: str, round: int) -> list[ScheduledEvent]:
        return [event for event in self._scheduled[variant] if event.round == round]

    def _schedule(self) -> None:
        variants = with_injections(self._plan.variants, self._store.injections(Injection))
        self._scheduled = {n: list(map(self._roster.event, own)) for n, own in variants.items()}

    async def _inject(self, message: str) -> str:
        try:
            injection, plan = aimed(self._store, load(Injection, message)), self._plan
        except Untimely as refusal:
            raise BadInput(str(refusal)) from None
        except ValidationError:
            raise BadInput("Send the event with the Greenroom that runs the study.") from None
        event = injection.event
        if injection in self._store.injections(Injection):
            return ALREADY_INJECTED
        check_event(event, plan, known_variant(plan, injection.variant or plan.runs[0].variant))
        self._roster.event(event)
        await self._check_fit(injection)
        self._store.inject(injection)
        self._schedule()
        runs = [run for run in plan.runs if injection.variant in (None, run.variant)]
        past = [run for run in runs if self._opened.get(run, 0) >= event.round]
        for run in past:
            self._forks[run] = min(event.round, self._forks.get(run, event.round))
            if run not in self._waiting:
                self._progress.more(self._steps)
            self._waiting.add(run)
        answer = (
            f"The {event.origin} is journalled for round {event.round}. Runs that it reaches: "
            f"{len(runs)}. Of those, already past that round and to fork there: {len(past)}."
        )
        self._progress.say(answer)
        return answer
