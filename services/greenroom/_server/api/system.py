"""The model, the workers, the queue and the smoke test."""

import asyncio
import logging
from dataclasses import dataclass
from importlib.metadata import version

from greenroom._ops.smoke.result import Result
from greenroom._results.wording import counted
from greenroom._runtime.cluster.joining import way_to_head
from greenroom._runtime.settings import Settings
from greenroom._runtime.stack import open_stack
from greenroom._server.api.routing import Page, Paging, route, sliced
from greenroom._server.auth import Caller
from greenroom._server.workbench.workbench import Workbench
from greenroom_adapters import loop
from greenroom_adapters.server_db.jobs import Kind, Task
from greenroom_adapters.server_db.keys import Access
from greenroom_adapters.store.bodies import load
from greenroom_simulation.errors import GreenroomError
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
class Testing(Section):
    load: bool = False


@route("GET /system")
def system(workbench: Workbench) -> System:
    """Whether the model and the workers answer now."""
    settings = workbench.settings

    async def both() -> tuple[Part, Part]:
        return await asyncio.gather(_model(settings), _workers(settings))

    return System(version("greenroom"), *loop.run(both()), settings.studies_at_once)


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
    return SmokeTest(
        running, last.ended, load(Result, last.result) if last.result else None, last.error
    )


@route("POST /system/smoke", Access.ADMIN, "ran the smoke test", status=202)
def run_smoke_test(workbench: Workbench, caller: Caller, body: Testing) -> SmokeTest:
    """Check the whole stack. With `load`, measure its speed too."""
    with workbench.server_db.transaction():
        if not smoke_test(workbench).running:
            workbench.server_db.jobs.add("smoke", None, caller.person, "load" if body.load else "")
    workbench.queue.wake()
    return smoke_test(workbench)


async def _model(settings: Settings) -> Part:
    try:
        async with open_stack(settings, _UNHEARD) as stack:
            pool = await stack.pool(every_server=True)
    except GreenroomError as error:
        return Part(False, str(error))
    servers = counted(len(pool.chats), "model server")
    where = f"on {servers}" if settings.llm_url else "embedded"
    return Part(True, f"{pool.model}, {where}, with a context of {pool.context:,} tokens.")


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
