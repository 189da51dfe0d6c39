"""Work that is done once however often it is asked for, and that outlasts the request."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from typing import Any, TypeVar

T = TypeVar("T")

_KEPT = 1000


class Memo:
    """It is in memory alone, so that no deleted text can stay on disk in it."""

    def __init__(self) -> None:
        self._work: dict[tuple[str, Hashable], asyncio.Task[Any]] = {}

    async def once(
        self, project: str, key: Hashable, work: Callable[[], Coroutine[Any, Any, T]]
    ) -> T:
        """A failure is not kept."""
        task = self._work.pop((project, key), None)
        if task is None or (task.done() and (task.cancelled() or task.exception())):
            task = asyncio.create_task(work())
            task.add_done_callback(lambda done: done.cancelled() or done.exception())
        self._work[project, key] = task
        if len(self._work) > _KEPT and self._work[oldest := next(iter(self._work))].done():
            del self._work[oldest]
        result: T = await asyncio.shield(task)
        return result

    def forget(self, project: str) -> None:
        for key in [key for key, task in self._work.items() if key[0] == project and task.done()]:
            del self._work[key]

    async def stop(self) -> None:
        for task in self._work.values():
            task.cancel()
        await asyncio.gather(*self._work.values(), return_exceptions=True)
