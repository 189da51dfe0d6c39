"""What every operation works with."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from greenroom_adapters.graph.index import Index
from greenroom_adapters.graph.records import Episode, Record
from greenroom_adapters.server_db.keys import DEFAULT_PROJECT
from greenroom_adapters.zep.errors import NotFound, Refusal
from greenroom_adapters.zep.fields import Addressed, Body
from greenroom_adapters.zep.journal.connection import Journal
from greenroom_adapters.zep.journal.graphs import Graph
from greenroom_adapters.zep.memo import Memo
from greenroom_adapters.zep.scrubbing import Scrubber
from greenroom_adapters.zep.store import Change, Store
from greenroom_adapters.zep.worker import Worker

R = TypeVar("R", bound=Record)
Operation = Callable[..., Coroutine[Any, Any, Any]]
Routes = dict[str, tuple[Operation, type[Body] | None]]
"""By method and path. An operation takes the service, any body, and the path's parts."""


@dataclass(frozen=True)
class Service:
    journal: Journal
    store: Store
    worker: Worker
    scrubber: Scrubber
    memo: Memo
    project: str = DEFAULT_PROJECT
    """Of whoever asks. Nothing of another project can be named."""

    def find(self, graph_id: str | None = None, user_id: str | None = None) -> Graph:
        if bool(graph_id) == bool(user_id):
            raise Refusal("Give either a graph_id or a user_id.")
        id = graph_id or user_id or ""
        if graph := self.journal.graphs.find(self.project, id, is_user=bool(user_id)):
            return graph
        kind, call = ("user", "user.add") if user_id else ("graph", "graph.create")
        raise NotFound(f"There is no {kind} {id}. Create it with {call}.")

    def graph(self, graph_id: str | None = None, user_id: str | None = None) -> Graph:
        """For work on what it holds."""
        return self.store.open(self.find(graph_id, user_id))

    def user(self, uuid: str) -> Graph:
        if not (graph := self.journal.graphs.by_uuid(self.project, uuid)).profile:
            raise NotFound(f"There is no user with the uuid {uuid}.")
        return graph

    def owners(self, graph_ids: Sequence[str], user_ids: Sequence[str]) -> list[Graph | str]:
        """Of a setting. With neither, it is the project's."""
        named: list[Graph | str] = [self.find(graph_id=id) for id in graph_ids]
        return [*named, *(self.find(user_id=id) for id in user_ids)] or [self.project]

    def owner(self, asked: Addressed) -> Graph | str:
        return self.find(**asked.address) if asked.address else self.project

    async def index(self, graph: Graph) -> Index | None:
        try:
            return await self.store.current(graph)
        except asyncio.CancelledError:
            self.worker.wake(graph)  # Refilling a large graph can take longer than a request may.
            raise

    async def change(self, graph: Graph, plan: Callable[[], Change]) -> None:
        """Commit a plan that asks no model, and have FalkorDB catch up."""

        async def planned() -> Change:
            return plan()

        await self.store.change(graph, planned)
        self.worker.wake(graph)

    def locate(self, kind: type[R], uuid: str) -> tuple[Graph, R]:
        """Look-ups by uuid carry no graph id."""
        owner = self.journal.records.owner(uuid)
        graph = owner and self.journal.graphs.numbered(owner[0])
        if not graph or graph.project != self.project:
            raise NotFound(f"There is no {kind.__name__.lower()} {uuid}.")
        if kind is Episode:
            self.journal.jobs.get(uuid)
        return self.store.open(graph), self.journal.records.get(kind, uuid)
