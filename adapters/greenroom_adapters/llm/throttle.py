"""The one queue in which all of a process's model work waits, wherever it is then done."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from time import monotonic

from greenroom_adapters.llm.limit import Limit
from greenroom_simulation.errors import Paused

_PROMPT_WEIGHT = 0.05
"""A prompt's token takes about this share of the time that a reply's does."""


@dataclass
class Slot:
    work: float = 0

    def did(self, prompt_tokens: int, reply_tokens: int) -> None:
        self.work += 1 + _PROMPT_WEIGHT * prompt_tokens + reply_tokens


class Throttle:
    def __init__(self, most: int) -> None:
        self.most = most
        self.check: Callable[[], None] = lambda: None
        """May raise `Paused`. It is passed on once the work in flight has ended, and is logged."""
        self._limit = Limit(most)
        self._in_flight = 0
        self._queues: dict[bool, deque[asyncio.Future[bool]]] = {True: deque(), False: deque()}
        self._idle = asyncio.Event()

    @asynccontextmanager
    async def slot(self, *, urgent: bool = False, follows: bool = False) -> AsyncIterator[Slot]:
        """One that `follows` on from a request that has just ended goes to the head of its queue.
        Behind hundreds of others, it would find their shared prefix gone from the server's cache.
        """
        trial = self._limit.begin(queueing=await self._admit(urgent, follows))
        slot, began = Slot(), monotonic()
        try:
            yield slot
        finally:
            self._limit.end(trial, monotonic() - began, slot.work)
            self._release()

    async def _admit(self, urgent: bool, follows: bool) -> bool:
        """Whether it took the last slot, with others waiting."""
        admitted: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        queue = self._queues[urgent]
        queue.insert(0 if follows else len(queue), admitted)
        self._fill()
        try:
            await admitted
            self.check()
        except asyncio.CancelledError:
            if not admitted.cancelled():
                self._release()
            raise
        except Paused:
            self._release()
            await self._idle.wait()
            raise
        return admitted.result()

    def _release(self) -> None:
        self._in_flight -= 1
        self._fill()
        if not self._in_flight:
            self._idle.set()

    def _fill(self) -> None:
        for queue in self._queues.values():
            while queue and self._in_flight < int(self._limit):
                if not (waiting := queue.popleft()).cancelled():
                    self._in_flight += 1
                    waiting.set_result(bool(queue) and self._in_flight == int(self._limit))
                    self._idle.clear()
