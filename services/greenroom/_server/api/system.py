"""The model, the workers, the queue and the smoke test."""

import asyncio
import logging
from dataclasses import dataclass
from importlib.metadata import version
from typing import IO

from greenroom._ops.smoke.result import Result
from greenroom._results.pretest.wording import record_in_words
from greenroom._results.wording import counted
from greenroom._runtime.cluster.joining import way_to_head
from greenroom._runtime.credentials import records_of
from greenroom._runtime.settings import Settings
from greenroom._runtime.stack import open_stack
from greenroom._server.api.routing import Page, Paging, route, sliced
from greenroom._server.auth import Caller
from greenroom._server.workbench.backtests import Backtesting
from greenroom._server.workbench.workbench import Workbench
from greenroom_adapters import loop
from greenroom_adapters.disk import write_whole
from greenroom_adapters.server_db.jobs import Kind, Task
from greenroom_adapters.server_db.keys import Access
from greenroom_adapters.server_db.studies import Standing
from greenroom_adapters.store.bodies import dump, load
from greenroom_simulation.errors import GreenroomError, Untimely
from greenroom_simulation.progress import Logged
from greenroom_simulation.sections import Section

_UNHEARD = Logged(logging.Logger("greenroom.system", logging.ERROR))


@dataclass(frozen=True)
class Part:
    ok: bool
    detail: str


@dataclass(frozen=True)
class System:
    version: str
    model: Part
    workers: Part
    studies_at_once: int
    record: str | None
    """How the model has done on real experiments. Null if it does not answer."""


@dataclass(frozen=True)
class Queued:
    kind: Kind
    running: bool
    since: str
    study: str | None
    title: str | None
    """These two are null for a study that you may not see."""


@dataclass(frozen=True)
class SmokeTest:
    running: bool
    ended: str | None
    result: Result | None
    """Of the last one that ended."""
    error: str | None


@dataclass(frozen=True)
class LastBacktest:
    name: str | None
    running: bool
    progress: Standing | None
    result: str | None
    """As the command prints it."""
    error: str | None


@dataclass(frozen=True)
class Testing(Section):
    load: bool = False


@route("GET /system")
def system(workbench: Workbench) -> System:
    """Whether the model and the workers answer now."""
    settings = workbench.settings

    async def both() -> tuple[tuple[Part, str | None], Part]:
        return await asyncio.gather(_model(settings), _workers(settings))

    (model, record), workers = loop.run(both())
    return System(version("greenroom"), model, workers, settings.studies_at_once, record)


@route("GET /system/queue")
def queue(workbench: Workbench, caller: Caller, query: Paging) -> Page[Queued]:
    """What is running and waiting, in order."""

    def queued(task: Task) -> Queued:
        entry = workbench.server_db.studies.find(task.study or "", caller.seen_by)
        running = workbench.queue.standing(task.id) is not None
        named = (entry.id, entry.title) if entry else (None, None)
        return Queued(task.kind, running, task.created, *named)

    page = sliced(workbench.server_db.jobs.waiting(), query)
    return Page(list(map(queued, page.items)), page.next, page.total)


@route("GET /system/smoke")
def smoke_test(workbench: Workbench) -> SmokeTest:
    """The last smoke test."""
    tasks = workbench.server_db.jobs.latest("smoke", None, None, limit=2)
    running = any(not task.ended for task in tasks)
    if (last := next((task for task in tasks if task.ended), None)) is None:
        return SmokeTest(running, None, None, None)
    result = load(Result, last.result) if last.result else None
    return SmokeTest(running, last.ended, result, last.error)


@route("POST /system/smoke", Access.ADMIN, "ran the smoke test", status=202)
def run_smoke_test(workbench: Workbench, caller: Caller, body: Testing) -> SmokeTest:
    """Check the whole stack. With `load`, measure its speed too."""
    with workbench.server_db.transaction():
        if not smoke_test(workbench).running:
            workbench.server_db.jobs.add("smoke", None, caller.person, "load" if body.load else "")
    workbench.queue.wake()
    return smoke_test(workbench)


@route("GET /system/backtest", Access.ADMIN)
def last_backtest(workbench: Workbench) -> LastBacktest:
    """The latest backtest."""
    if not (tasks := workbench.server_db.jobs.latest("backtest", None, None)):
        return LastBacktest(None, False, None, None, None)
    task = tasks[0]
    name, progress = load(Backtesting, task.request).name, workbench.queue.standing(task.id)
    return LastBacktest(name, not task.ended, progress, task.result, task.error)


@route("POST /system/backtest", Access.ADMIN, "ran a backtest", status=202)
def run_backtest(
    workbench: Workbench, caller: Caller, query: Backtesting, upload: IO[bytes]
) -> LastBacktest:
    """Measure the model on a table of experiments, which gives it its record, or on a survey."""
    data = upload.read()
    with workbench.server_db.transaction():
        if last_backtest(workbench).running:
            raise Untimely("A backtest is running already.")
        write_whole(query.file(workbench.settings), data)
        workbench.server_db.jobs.add("backtest", None, caller.person, dump(query))
    workbench.queue.wake()
    return last_backtest(workbench)


async def _model(settings: Settings) -> tuple[Part, str | None]:
    try:
        async with open_stack(settings, _UNHEARD) as stack:
            pool = await stack.pool(every_server=True)
            records = records_of(pool.model, stack.tier_of(pool), settings)
    except GreenroomError as error:
        return Part(False, str(error)), None
    servers = counted(len(pool.chats), "model server")
    where = f"on {servers}" if settings.llm_url else "embedded"
    detail = f"{pool.model}, {where}, with a context of {pool.context:,} tokens."
    return Part(True, detail), record_in_words(records)


async def _workers(settings: Settings) -> Part:
    if not settings.ray_address:
        return Part(
            True, "No Ray cluster is set, so each study plays its agents in its own process."
        )
    try:
        await way_to_head(settings)
    except GreenroomError as error:
        return Part(False, str(error))
    return Part(True, f"The Ray cluster at {settings.ray_address} answers.")
