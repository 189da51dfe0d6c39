"""Running the checks in order, up to the first failure."""

import asyncio
import tempfile
from contextlib import AsyncExitStack, aclosing
from pathlib import Path
from time import monotonic

from greenroom._ops.smoke.result import Check, Result
from greenroom._ops.smoke.steps import GRAPH_CHECKS, LOAD_CHECK, SERVER_CHECK, STACK_CHECKS, Steps
from greenroom._runtime.settings import Settings
from greenroom._runtime.stack import Stack
from greenroom_simulation.errors import GreenroomError, Unreachable
from greenroom_simulation.progress import Progress

_RETRY_SECONDS = 10


async def smoke(
    settings: Settings,
    progress: Progress,
    *,
    graph: str | None = None,
    load: bool = False,
    wait: float = 0,
    server: str | None = None,
) -> Result:
    """For `wait` seconds, a service that does not answer is taken to be still starting."""
    deadline = monotonic() + wait
    while True:
        result = await _attempt(settings, progress, graph, load, server)
        if result.exit_status != Unreachable.exit_status or monotonic() >= deadline:
            return result
        progress.say(f"Waiting: {result.checks[-1].detail.splitlines()[0]}")
        await asyncio.sleep(min(_RETRY_SECONDS, deadline - monotonic()))


async def _attempt(
    settings: Settings, progress: Progress, graph: str | None, load: bool, server: str | None
) -> Result:
    checks: list[Check] = []
    of_stack: tuple[str, ...] = (*STACK_CHECKS, LOAD_CHECK) if load else STACK_CHECKS
    of_stack = (SERVER_CHECK, *of_stack) if server else of_stack
    names = of_stack if graph is None else GRAPH_CHECKS
    async with AsyncExitStack() as exits:
        scratch = Path(exits.enter_context(tempfile.TemporaryDirectory(prefix="greenroom-")))
        steps = Steps(settings, Stack(settings, progress, exits), exits, progress)
        findings = steps.of_stack(scratch, server) if graph is None else steps.of_graph(graph)
        async with aclosing(findings):
            for name in names:
                began, status = monotonic(), 0
                try:
                    detail = await anext(findings)
                except GreenroomError as error:
                    detail, status = str(error), error.exit_status
                checks.append(Check(name, detail, round(monotonic() - began, 2), status))
                if status:
                    break
    return Result(checks, names[len(checks) :], steps.levels)
