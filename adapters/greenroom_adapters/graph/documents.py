"""The graph of a study's documents."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from uuid import NAMESPACE_OID, uuid5

from greenroom_adapters.graph.database import Database
from greenroom_adapters.graph.records import Edge, Episode, Node, Record
from greenroom_adapters.graph.writer import write
from greenroom_simulation.knowledge import Entity, Fact, Knowledge, Passage
from greenroom_simulation.model import Embedder

_A_WRITE = 32
_ENTITIES = """
MATCH (n:Entity)
RETURN n.number, n.name, n.type, n.speaks, n.public, n.aliases,
       [(n)<-[:MENTIONS]-(e:Episodic) | e.uuid]
ORDER BY n.number
"""
_FACTS = """
MATCH (source:Entity)-[e:RELATES_TO]->(target:Entity)
RETURN source.number, e.relation, target.number, e.fact, e.passage
ORDER BY e.passage, source.number, target.number, e.relation
"""


@dataclass(frozen=True)
class Finding:
    passage: Passage
    entities: Sequence[Entity]
    facts: Sequence[Fact]

    def __post_init__(self) -> None:
        ends = {end for fact in self.facts for end in (fact.source, fact.target)}
        assert ends <= {e.id for e in self.entities}, "Graphiti would drop the fact in silence"


class DocumentGraph:
    def __init__(self, database: Database, id: str, embedder: Embedder) -> None:
        self._database = database
        self.embedder = embedder
        self._created = datetime.now(UTC)
        self.id = id

    async def add(self, findings: Sequence[Finding]) -> None:
        for start in range(0, len(findings), _A_WRITE):
            await self._write(findings[start : start + _A_WRITE])

    async def restore(self, knowledge: Knowledge) -> None:
        """The reverse of `read`."""
        entities, facts = defaultdict[int, list[Entity]](list), defaultdict[int, list[Fact]](list)
        for entity in knowledge.entities:
            for passage in entity.passages:
                entities[passage].append(entity)
        for fact in knowledge.facts:
            facts[fact.passage].append(fact)
        await self.add([Finding(p, entities[p.id], facts[p.id]) for p in knowledge.passages])

    async def _write(self, findings: Sequence[Finding]) -> None:
        """Of an entity that several of them have, the last state counts."""
        nodes = {entity.id: entity for finding in findings for entity in finding.entities}
        records: list[Record] = [
            *map(self._node, nodes.values()),
            *(self._edge(fact) for finding in findings for fact in finding.facts),
            *map(self._episode, findings),
        ]
        vectors = await self.embedder.embed([record.meaning for record in records])
        await write(self._database, self.id, list(zip(records, vectors, strict=True)))

    async def read(self, passages: Sequence[Passage]) -> Knowledge:
        """What FalkorDB holds, which is what the gate counted and the cast is built from."""
        ids = {self._uuid("passage", passage.id): passage.id for passage in passages}
        rows = await self._database.read_all(self.id, _ENTITIES)
        entities = [
            Entity(
                id, name, type, speaks, public, tuple(aliases), tuple(sorted(ids[u] for u in met))
            )
            for id, name, type, speaks, public, aliases, met in rows
        ]
        facts = [Fact(*row) for row in await self._database.read_all(self.id, _FACTS)]
        return Knowledge(passages, entities, facts)

    def _uuid(self, *what: object) -> str:
        return str(uuid5(NAMESPACE_OID, repr((self.id, *what))))

    def _episode(self, finding: Finding) -> Episode:
        passage = finding.passage
        return Episode(
            self._uuid("passage", passage.id),
            passage.text,
            self._created,
            source_description=f"{passage.cite()} ({passage.role}), passage {passage.id}",
            nodes=tuple(self._uuid("entity", entity.id) for entity in finding.entities),
            edges=tuple(self._edge(fact).uuid for fact in finding.facts),
        )

    def _node(self, entity: Entity) -> Node:
        attributes = {
            "number": entity.id,
            "type": entity.type,
            "speaks": entity.speaks,
            "public": entity.public,
            "aliases": list(entity.aliases),
        }
        return Node(
            self._uuid("entity", entity.id), entity.name, self._created, (entity.type,), attributes
        )

    def _edge(self, fact: Fact) -> Edge:
        return Edge(
            uuid=self._uuid("fact", fact.passage, fact.source, fact.relation, fact.target),
            source=self._uuid("entity", fact.source),
            target=self._uuid("entity", fact.target),
            name=fact.relation.upper().replace(" ", "_"),
            fact=fact.sentence,
            created_at=self._created,
            told_at=self._created,
            valid_at=self._created,
            episodes=(self._uuid("passage", fact.passage),),
            attributes={"relation": fact.relation, "passage": fact.passage},
        )
