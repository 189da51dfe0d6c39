"""Greenroom's own way from an episode to a change: the extraction that studies use."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Protocol

from greenroom_adapters.embedding_caches import CachedEmbedder, LazyEmbedder
from greenroom_adapters.graph.contradictions import superseded, suspects
from greenroom_adapters.graph.declared import Declared, applicable
from greenroom_adapters.graph.extraction import extract
from greenroom_adapters.graph.merge import Merge
from greenroom_adapters.graph.ontology import Ontology
from greenroom_adapters.graph.records import Edge, Episode, Node, Record
from greenroom_adapters.zep.episodes import passages
from greenroom_adapters.zep.journal.clock import now
from greenroom_adapters.zep.journal.graphs import Graph
from greenroom_adapters.zep.journal.records import Records
from greenroom_adapters.zep.store import Store
from greenroom_simulation.model import Model
from greenroom_simulation.tasks import together

_KEPT_ONTOLOGIES = 64

Plan = Callable[[], Awaitable[list[Record]]]
"""Gives an episode and all that it changes, as the graph stands now. It writes nothing."""


class Extractor(Protocol):
    async def read(self, graph: Graph, episode: Episode, model: Model, strict: bool) -> Plan:
        """Do the work that does not depend on the graph, which episodes can do side by side."""


class Lean:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._journal = store.journal
        self._embedder = CachedEmbedder(LazyEmbedder(store.backends.embedder))
        self._ontologies: dict[Declared, Ontology] = {}
        self._sorting = asyncio.Lock()

    async def read(self, graph: Graph, episode: Episode, model: Model, strict: bool) -> Plan:
        declared = self._journal.graphs.ontology(graph)
        ontology = await self._applicable(declared, model)
        parts = passages(episode, model.tier)
        found = await together(
            extract(model, self._embedder, ontology, passage) for passage in parts
        )

        async def plan() -> list[Record]:
            if self._journal.graphs.ontology(graph) != declared:
                return await (await self.read(graph, episode, model, strict))()
            merge = Merge(self._journal.records.held(graph), ontology, episode, now())
            for passage, extraction in zip(parts, found, strict=True):
                merge.add(passage, extraction, typed_only=strict)
            fresh = [e for e in merge.edges.values() if not self._journal.records.owner(e.uuid)]
            whole = replace(episode, nodes=tuple(merge.nodes), edges=tuple(merge.edges))
            return await revised(
                self._journal.records,
                graph,
                [*merge.nodes.values(), *merge.edges.values(), whole],
                fresh,
                model,
            )

        return plan

    async def _applicable(self, declared: Declared, model: Model) -> Ontology:
        if declared in self._ontologies:
            return self._ontologies[declared]
        async with self._sorting:
            if declared not in self._ontologies:
                if len(self._ontologies) == _KEPT_ONTOLOGIES:
                    del self._ontologies[next(iter(self._ontologies))]
                self._ontologies[declared] = await applicable(declared, model)
            return self._ontologies[declared]


async def revised(
    stored: Records, graph: Graph, records: Sequence[Record], fresh: Sequence[Edge], model: Model
) -> list[Record]:
    """The records, with the facts that the fresh ones supersede dated and out of summaries."""
    changed = {record.uuid: record for record in records}

    def node(uuid: str) -> Node:
        found = changed.get(uuid)
        return found if isinstance(found, Node) else stored.get(Node, uuid)

    cases = suspects(fresh, stored.held(graph))
    # Looked up now, because a node may be deleted while the model thinks.
    ends = {end: node(end) for case in cases for end in (case.earlier.source, case.earlier.target)}
    for ended in await superseded(cases, lambda uuid: ends[uuid].name, model, now()):
        restated = changed.get(ended.uuid)
        changed[ended.uuid] = (
            replace(ended, episodes=restated.episodes) if isinstance(restated, Edge) else ended
        )
        for end in (ended.source, ended.target):
            notes = tuple(note for note in ends[end].notes if note not in ended.fact)
            changed[end] = ends[end] = replace(ends[end], notes=notes)
    return list(changed.values())
