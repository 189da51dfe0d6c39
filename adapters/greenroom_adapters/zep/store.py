"""Changing a graph. A change is committed to the journal, and FalkorDB then catches up with it.

FalkorDB notes the revision that it holds, and writing a record twice does no harm. So whichever
process dies, and however much FalkorDB forgets, catching up gives the same graph.
"""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from greenroom_adapters.embedding_caches import CachedEmbedder
from greenroom_adapters.embeddings import PROBE, alike
from greenroom_adapters.graph import writer
from greenroom_adapters.graph.database import Database
from greenroom_adapters.graph.index import Index
from greenroom_adapters.graph.records import Edge, Episode, Node, Record
from greenroom_adapters.zep.backends import Backends
from greenroom_adapters.zep.errors import Conflict, NotFound
from greenroom_adapters.zep.journal.connection import Journal
from greenroom_adapters.zep.journal.graphs import Embedding, Graph
from greenroom_simulation.model import Vector

_CHUNK = 100
_KINDS: tuple[type[Record], ...] = (Node, Edge, Episode)
_MARK = "MERGE (m:Greenroom) ON CREATE SET m.revision = 0 RETURN m.revision, m.indexed_by"
_ADVANCE = "MATCH (m:Greenroom {revision: $old}) SET m.revision = $new, m.indexed_by = $by RETURN 1"


@dataclass(frozen=True)
class Change:
    put: Sequence[Record] = ()
    remove: Sequence[str] = ()
    also: Callable[[], None] | None = None
    """Further writes to the journal, in the same transaction."""


class Store:
    def __init__(self, journal: Journal, backends: Backends) -> None:
        self.journal = journal
        self.backends = backends
        self._embedding: Embedding | None = None
        self._syncing: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._healed: set[int] = set()

    def open(self, graph: Graph) -> Graph:
        """Refuse a graph whose vectors came from another model: searches would be nonsense."""
        made_by, model = self.journal.graphs.embedding(graph), self.backends.embedding_model
        if made_by and not self.embeds_like(made_by):
            raise Conflict(
                f"The graph {graph.graph_id} was embedded with {made_by.model}, and this server's "
                f"embedding model ({model}) is another. Set GREENROOM_EMBED_MODEL and "
                "GREENROOM_EMBED_URL as they were, or copy the graph with graph.clone, which "
                "embeds it again."
            )
        return graph

    def embeds_like(self, other: Embedding) -> bool:
        """By the last part of its name, and once the embedder has started by a vector too."""
        names = {PurePath(n).name.casefold() for n in (other.model, self.backends.embedding_model)}
        mine = self._embedding.probe if self._embedding else other.probe
        return len(names) == 1 and alike(mine, other.probe)

    async def embedding(self) -> Embedding:
        if self._embedding is None:
            [probe] = await (await self.backends.embedder()).embed([PROBE])
            self._embedding = Embedding(self.backends.embedding_model, probe)
        return self._embedding

    async def embed(self, graph: Graph, texts: Sequence[str]) -> list[Vector]:
        await self.embedding()
        self.open(graph)
        return await CachedEmbedder(await self.backends.embedder()).embed(texts)

    async def change(
        self, graph: Graph, plan: Callable[[], Awaitable[Change]], *, afresh: bool = False
    ) -> None:
        """Commit a plan, made again if the graph changed while it waited for a model.

        No lock is held meanwhile, so a slow model holds up nobody else. `afresh`, no stored vector
        is used again.
        """
        graphs, records = self.journal.graphs, self.journal.records
        vectors: dict[str, Vector] = {}
        while True:
            revision = graphs.revision(graph)
            try:
                change = await plan()
            except NotFound:
                if graphs.revision(graph) == revision:
                    raise
                continue
            for record in () if afresh else change.put:
                old, vector = records.find(type(record), record.uuid), records.vector(record.uuid)
                if old and vector is not None:
                    vectors.setdefault(old.meaning, vector)
            if missing := sorted({record.meaning for record in change.put} - set(vectors)):
                vectors |= zip(missing, await self.embed(graph, missing), strict=True)
            if graphs.revision(graph) == revision:
                break
        with self.journal.transaction():
            if change.also:
                change.also()
            revision = graphs.next_revision(graph)
            if self._embedding and change.put:
                graphs.bind(graph, self._embedding)
            for record in change.put:
                records.put(graph, record, vectors[record.meaning], revision)
            for uuid in change.remove:
                records.remove(uuid, revision)

    async def current(self, graph: Graph) -> Index | None:
        """Bring FalkorDB up to date. None if the graph has never held anything."""
        async with self._syncing[graph.id]:
            embedding = self.journal.graphs.embedding(graph)
            if embedding is None:
                return None
            if graph.id not in self._healed:
                await self._heal(graph, len(embedding.probe))
            database = await self.backends.database()
            while not await self._catch_up(database, graph, len(embedding.probe)):
                pass
            return Index(database, graph.key)

    async def delete(self, graph: Graph) -> None:
        """FalkorDB first: a graph left only there could never be found again."""
        async with self._syncing[graph.id]:
            if self.journal.graphs.embedding(graph):
                await (await self.backends.database()).delete(graph.key)
            with self.journal.transaction():
                self.journal.jobs.cancel_all(graph)
                self.journal.graphs.delete(graph)
        self._syncing.pop(graph.id, None)

    async def _heal(self, graph: Graph, width: int) -> None:
        """Format 1 stored a vector of any width."""
        records = self.journal.records

        async def plan() -> Change:
            return Change([r for kind in _KINDS for r in records.misfits(graph, kind, width)])

        if (await plan()).put:
            await self.change(graph, plan, afresh=True)
        self._healed.add(graph.id)

    async def _catch_up(self, database: Database, graph: Graph, dimension: int) -> bool:
        """False if it must be tried again, because FalkorDB lost the graph on the way."""
        incarnation = await database.incarnation()
        [[reached, indexed_by]] = await database.write(graph.key, _MARK)
        records, revision = self.journal.records, self.journal.graphs.revision(graph)
        if (reached, indexed_by) == (revision, incarnation):
            return True
        if reached > revision:  # The journal was restored from an older backup.
            await database.delete(graph.key)
            return False
        changed = {kind: records.changed(graph, kind, reached) for kind in _KINDS}
        if indexed_by != incarnation:
            database.forget(graph.key)
            await Index(database, graph.key).rebuild(dimension)
        for kind, uuids in changed.items():
            for start in range(0, len(uuids), _CHUNK):
                chunk = uuids[start : start + _CHUNK]
                found = {record.uuid: record for record in records.find_all(kind, chunk)}
                kept = [(r, v) for u, r in found.items() if (v := records.vector(u)) is not None]
                await writer.remove(database, graph.key, kind, [u for u in chunk if u not in found])
                if kept:
                    await writer.write(database, graph.key, kept)
        moved = await database.write(graph.key, _ADVANCE, old=reached, new=revision, by=incarnation)
        return bool(moved)
