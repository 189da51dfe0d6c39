"""Writing a round to the journal and the graph while the model works on the next requests."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from greenroom_simulation.events import Event
from greenroom_simulation.mind.memory import RunFact, RunGraph
from greenroom_simulation.tasks import together

T = TypeVar("T")
_HEAD_START_SECONDS = 0.25
"""For the requests to fill the server, since writing takes the same core."""


class Backlog:
    """A crash loses none of it: the replies from which a round follows are already logged."""

    def __init__(self, commit: Callable[[int, Sequence[Event]], None], graph: RunGraph) -> None:
        self._commit = commit
        self._graph = graph
        self.rounds: list[tuple[int, Sequence[Event]]] = []
        self.facts: list[RunFact] = []

    async def during(self, requests: Awaitable[T]) -> T:
        """When it returns, all has been written."""
        asking = asyncio.ensure_future(requests)

        async def write() -> None:
            await asyncio.wait([asking], timeout=_HEAD_START_SECONDS)
            await self.write()

        await together([asking, write()])
        return asking.result()

    async def write(self) -> None:
        self.commit()
        facts, self.facts = self.facts, []
        await self._graph.add(facts)

    def commit(self) -> None:
        rounds, self.rounds = self.rounds, []
        for round, events in rounds:
            self._commit(round, events)
