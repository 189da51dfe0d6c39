"""Running many coroutines as one."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Any, TypeVar, cast

S = TypeVar("S")
T = TypeVar("T")


async def together(jobs: Iterable[Awaitable[T]]) -> list[T]:
    """Results in the order given. The first failure cancels the rest and is raised as it is."""
    tasks = [asyncio.ensure_future(job) for job in jobs]
    try:
        return await asyncio.gather(*tasks)
    finally:
        await _cancel(tasks)


async def each(items: Sequence[S], job: Callable[[S], Awaitable[T]], at_once: int) -> list[T]:
    """The same, with only so many begun at a time."""
    results: dict[int, T] = {}
    waiting = iter(enumerate(items))
    hands = [asyncio.Event() for _ in range(min(at_once, len(items)) + 1)]
    hands[0].set()

    async def work(hand: int) -> None:
        # They start one by one, so that the first request is sent before the last is prepared.
        await hands[hand].wait()
        asyncio.get_running_loop().call_soon(hands[hand + 1].set)
        for place, item in waiting:
            results[place] = await job(item)

    await together(map(work, range(len(hands) - 1)))
    return [results[place] for place in range(len(items))]


async def alongside(job: Awaitable[T], *services: Awaitable[object]) -> T:
    """Do a job while services run that never end by themselves. If one fails, so does the job."""
    tasks = [asyncio.ensure_future(work) for work in (job, *services)]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        return cast(T, min(done, key=tasks.index).result())
    finally:
        await _cancel(tasks)


async def _cancel(tasks: Sequence[asyncio.Future[Any]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
