"""What every operation works with."""

import asyncio
from dataclasses import dataclass
from typing import TypeVar

from greenroom_adapters.graph.index import Index
from greenroom_adapters.graph.records import Episode, Record
from greenroom_adapters.zep.errors import NotFound
from greenroom_adapters.zep.journal.connection import Journal
from greenroom_adapters.zep.journal.graphs import Graph
from greenroom_adapters.zep.scrubbing import Scrubber
from greenroom_adapters.zep.store import Store
from greenroom_adapters.zep.worker import Worker

R = TypeVar("R", bound=Record)


@dataclass(frozen=True)
class Service:
    journal: Journal
    store: Store
    worker: Worker
    scrubber: Scrubber

    def graph(self, graph_id: str) -> Graph:
        return self.store.open(self.journal.graphs.named(graph_id))

    async def index(self, graph: Graph) -> Index | None:
        try:
            return await self.store.current(graph)
        except asyncio.CancelledError:
            self.worker.wake(graph)  # Refilling a large graph can take longer than a request may.
            raise

    def locate(self, kind: type[R], uuid: str) -> tuple[Graph, R]:
        """Look-ups by uuid carry no graph id."""
        owner = self.journal.records.owner(uuid)
        if owner is None:
            raise NotFound(f"There is no {kind.__name__.lower()} {uuid}.")
        if kind is Episode:
            self.journal.jobs.get(uuid)
        return self.store.open(self.journal.graphs.numbered(owner[0])), self.journal.records.get(
            kind, uuid
        )
