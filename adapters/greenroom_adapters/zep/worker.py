"""Turning queued episodes into graphs: read side by side, and written one by one, in order."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from greenroom_adapters.graph.records import TRIPLE, Edge, Episode, Node, Record
from greenroom_adapters.llm.guided import PassingLog
from greenroom_adapters.zep.errors import Conflict, NotFound
from greenroom_adapters.zep.extraction.changes import Changes
from greenroom_adapters.zep.extraction.contradictions import supersede, suspects
from greenroom_adapters.zep.extraction.extractor import Extractor, Plan
from greenroom_adapters.zep.journal.graphs import Graph
from greenroom_adapters.zep.journal.jobs import Job, State
from greenroom_adapters.zep.store import Change, Store
from greenroom_adapters.zep.verdict import settle
from greenroom_simulation.errors import GreenroomError, NoUsableReply

T = TypeVar("T")

_STRIKES = 3
_LONGEST_PAUSE_SECONDS = 10
_END_OF_RUN_SECONDS = 2
_log = logging.getLogger("greenroom.zep")


class Worker:
    def __init__(self, store: Store, extractor: Extractor, ahead: int) -> None:
        """`ahead` is how many episodes of one graph may be read at once."""
        self._store = store
        self._journal = store.journal
        self._extractor = extractor
        self._ahead = ahead
        self._draining: dict[int, tuple[asyncio.Task[None], asyncio.Event]] = {}

    def resume(self) -> None:
        """Take up what an earlier process left."""
        for graph in self._journal.graphs.all():
            if any(self._journal.jobs.of_graph(graph, s, 1) for s in (State.QUEUED, State.HELD)):
                self.wake(graph)

    def wake(self, graph: Graph) -> None:
        """Call it after any change: it also brings FalkorDB up to date."""
        if graph.id not in self._draining:
            woken = asyncio.Event()
            self._draining[graph.id] = asyncio.create_task(self._work(graph, woken)), woken
        self._draining[graph.id][1].set()

    async def stop(self, graph: Graph | None = None) -> None:
        ids = [id for id in self._draining if not graph or id == graph.id]
        tasks = [self._draining.pop(id)[0] for id in ids]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _work(self, graph: Graph, woken: asyncio.Event) -> None:
        told = None
        while woken.is_set():
            woken.clear()
            try:
                await self._drain(graph)
                await self._end_run(graph, woken)
            except NotFound:
                break  # The graph was deleted.
            except Exception as error:  # noqa: BLE001 - nobody awaits this task, and the queue must not stall
                if _reason(error) != told:
                    _log.warning("Work on a graph is paused: %s", told := _reason(error))
                await asyncio.sleep(1)
                woken.set()
        self._draining.pop(graph.id, None)

    async def _drain(self, graph: Graph) -> None:
        reading: dict[str, asyncio.Task[Plan]] = {}
        try:
            while jobs := self._journal.jobs.of_graph(graph, State.QUEUED, self._ahead):
                for job in jobs:
                    if job.episode not in reading:
                        reading[job.episode] = asyncio.create_task(self._read(graph, job))
                await self._write(graph, jobs[0], reading.pop(jobs[0].episode))
        finally:
            for task in reading.values():
                task.cancel()
            await asyncio.gather(*reading.values(), return_exceptions=True)

    async def _read(self, graph: Graph, job: Job) -> Plan:
        records = self._journal.records
        episode = records.get(Episode, job.episode)
        # A retry must not get the replies that failed.
        log, seed = PassingLog(), job.retries

        async def revise() -> list[Record]:
            fresh = list(records.find_all(Edge, episode.edges))
            changes = Changes(records, episode)
            if cases := suspects(fresh, records):  # So triples alone need no chat model.
                await supersede(changes, cases, await self._store.backends.model(log, seed))
            return changes.records()

        async def read() -> Plan:
            self._store.open(graph)
            model = await self._store.backends.model(log, seed)
            return await self._extractor.read(job, graph, episode, model)

        is_given = episode.source == TRIPLE or episode.is_ignored
        return revise if is_given else await self._persist(job, read)

    async def _write(self, graph: Graph, job: Job, reading: Awaitable[Plan]) -> None:
        jobs, records = self._journal.jobs, self._journal.records

        async def change() -> Change:
            changed = await plan()
            latest = records.get(Episode, job.episode)  # Its metadata may have been updated.
            if latest.is_ignored:
                return Change(also=lambda: jobs.mark(job.episode, State.SUCCEEDED))
            put = [
                replace(r, metadata=latest.metadata) if isinstance(r, Episode) else r
                for r in changed
            ]
            typed = latest.source == TRIPLE or any(isinstance(r, Node) and r.types for r in changed)
            state = State.SUCCEEDED if typed else State.HELD
            return Change(put, also=lambda: jobs.mark(job.episode, state))

        try:
            plan = await reading
            await self._persist(job, lambda: self._store.current(graph))
            await self._persist(job, lambda: self._store.change(graph, change))
        except Exception as error:  # noqa: BLE001 - recorded on the episode
            _log.warning("The episode %s failed: %s", job.episode, _reason(error))
            with self._journal.transaction():
                jobs.mark(job.episode, State.FAILED, _reason(error))
        else:
            await settle(self._store, graph, final=False)

    async def _persist(self, job: Job, step: Callable[[], Awaitable[T]]) -> T:
        """Wait out an outage. Only a step that keeps failing while all else works is at fault."""
        strikes, pause = 0, 0.25
        while True:
            try:
                return await step()
            except NoUsableReply:
                raise
            except Conflict as error:
                trouble = str(error)
            except GreenroomError as error:
                trouble = await self._outage() or ""
                strikes = 0 if trouble else strikes + 1
                if strikes == _STRIKES:
                    raise
                trouble = trouble or str(error)
            if self._journal.jobs.get(job.episode).error != trouble:
                with self._journal.transaction():
                    self._journal.jobs.mark(job.episode, State.QUEUED, trouble)
            await asyncio.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

    async def _outage(self) -> str | None:
        try:
            await self._store.backends.check()
        except GreenroomError as error:
            return str(error)
        return None

    async def _end_run(self, graph: Graph, woken: asyncio.Event) -> None:
        await self._store.current(graph)
        if not await settle(self._store, graph, final=False):
            with suppress(TimeoutError):  # The caller may be about to send more.
                await asyncio.wait_for(woken.wait(), _END_OF_RUN_SECONDS)
            if not woken.is_set():
                await settle(self._store, graph, final=True)


def _reason(error: Exception) -> str:
    """Another library's message could quote the episode."""
    explained = isinstance(error, GreenroomError | NotFound)
    return str(error) if explained else f"An internal error ({type(error).__name__})."
