"""Finding records in FalkorDB: by vector, by word and by nearness in the graph.

Graphiti's own search compares the query with every vector, and its full-text query finds nothing
for Chinese or for a long text.
"""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass

from greenroom_adapters.graph import terms
from greenroom_adapters.graph.database import PAGE, Database
from greenroom_adapters.graph.records import Edge, Episode, Node, Record
from greenroom_simulation.model import Vector

_FARTHEST_HOPS = 3
_NEIGHBOURS = f"""
UNWIND $uuids AS uuid
MATCH (:Entity {{uuid: uuid}})-[e:RELATES_TO]-(other:Entity)
RETURN e.uuid, other.uuid LIMIT {PAGE}
"""


@dataclass(frozen=True)
class _Shape:
    label: str
    vector: str
    entity: str

    @property
    def pattern(self) -> str:
        return f"(x:{self.label})" if self.entity == "node" else f"()-[x:{self.label}]-()"

    @property
    def procedure(self) -> str:
        return f"query{self.entity.capitalize()}s"


_SHAPES: dict[type, _Shape] = {
    Node: _Shape("Entity", "name_embedding", "node"),
    Edge: _Shape("RELATES_TO", "fact_embedding", "relationship"),
    Episode: _Shape("Episodic", "content_embedding", "node"),
}


@dataclass(frozen=True)
class Index:
    database: Database
    graph: str

    async def rebuild(self, dimension: int) -> None:
        """After FalkorDB restarts, a vector index gives too few results until it is made anew."""
        database, graph = self.database, self.graph
        await database.driver(graph)
        await self._built()
        fields = dict(
            map(tuple, await database.read(graph, "CALL db.indexes() YIELD label, properties"))
        )
        options = f"{{dimension: {dimension}, similarityFunction: 'cosine', efRuntime: 200}}"
        for shape in _SHAPES.values():
            vector = f"VECTOR INDEX FOR {shape.pattern} ON (x.{shape.vector})"
            if shape.vector in fields.get(shape.label, ()):
                await database.write(graph, f"DROP {vector}")
            await database.write(
                graph, f"CREATE FULLTEXT INDEX FOR {shape.pattern} ON (x.{terms.PROPERTY})"
            )
            await database.write(graph, f"CREATE {vector} OPTIONS {options}")
        await self._built()

    async def nearest(self, kind: type[Record], vector: Vector, count: int) -> list[str]:
        """Approximate, and in no order."""
        shape = _SHAPES[kind]
        query = (
            f"CALL db.idx.vector.{shape.procedure}('{shape.label}', '{shape.vector}', $count, "
            f"vecf32($vector)) YIELD {shape.entity} AS x RETURN x.uuid"
        )
        rows = await self.database.read(
            self.graph, query, count=count, vector=vector.astype(float).round(5).tolist()
        )
        return [uuid for [uuid] in rows]

    async def matching(self, kind: type[Record], text: str, count: int) -> list[str]:
        """The best first."""
        shape, wanted = _SHAPES[kind], terms.query(text)
        if wanted is None:
            return []
        query = (
            f"CALL db.idx.fulltext.{shape.procedure}('{shape.label}', $wanted) "
            f"YIELD {shape.entity} AS x, score WITH x, score ORDER BY score DESC LIMIT {count} "
            "RETURN x.uuid"
        )
        return [uuid for [uuid] in await self.database.read(self.graph, query, wanted=wanted)]

    async def hops_from(self, nodes: Collection[str]) -> dict[str, int]:
        """The hops to each node and edge nearby, nearest first. An edge has its nearer end's."""
        hops, frontier = dict.fromkeys(nodes, 0), list(nodes)
        for hop in range(_FARTHEST_HOPS):
            rows = sorted(await self.database.read(self.graph, _NEIGHBOURS, uuids=frontier))
            frontier = list(dict.fromkeys(node for _, node in rows if node not in hops))
            hops |= {edge: hop for edge, _ in rows if edge not in hops}
            hops |= dict.fromkeys(frontier, hop + 1)
        return hops

    async def _built(self) -> None:
        """Indexes are built in the background, and a query fails or misses things until then."""
        while True:
            states = await self.database.read(self.graph, "CALL db.indexes() YIELD status")
            if all(state == "OPERATIONAL" for [state] in states):
                return
            await asyncio.sleep(0.02)
