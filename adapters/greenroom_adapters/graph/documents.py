"""The graph of a study's documents, written through Graphiti's models."""

from collections.abc import Sequence
from datetime import UTC, datetime
from uuid import NAMESPACE_OID, uuid5

from graphiti_core.edges import EntityEdge, EpisodicEdge
from graphiti_core.nodes import EntityNode, EpisodeType, EpisodicNode
from graphiti_core.utils.bulk_utils import add_nodes_and_edges_bulk

from greenroom_adapters.graph.database import Database
from greenroom_adapters.graph.ontology import label
from greenroom_simulation.knowledge import Entity, Fact, Knowledge, Passage
from greenroom_simulation.model import Embedder, Vector

_ENTITIES = """
MATCH (n:Entity)
RETURN n.number, n.name, n.type, n.speaks, n.public, n.aliases, n.passages ORDER BY n.number
"""
_FACTS = """
MATCH (source:Entity)-[e:RELATES_TO]->(target:Entity)
RETURN source.number, e.relation, target.number, e.fact, e.passage
ORDER BY e.passage, source.number, target.number, e.relation
"""


class DocumentGraph:
    def __init__(self, database: Database, id: str, embedder: Embedder) -> None:
        self._database = database
        self._embedder = embedder
        self._created = datetime.now(UTC)
        self.id = id

    async def add(
        self, passage: Passage, entities: Sequence[Entity], facts: Sequence[Fact]
    ) -> None:
        """Both ends of each fact must be among `entities`: Graphiti drops others in silence."""
        assert {end for f in facts for end in (f.source, f.target)} <= {e.id for e in entities}
        vectors = iter(
            await self._embedder.embed([e.name for e in entities] + [f.sentence for f in facts])
        )
        nodes = [self._node(entity, next(vectors)) for entity in entities]
        edges = [self._edge(fact, next(vectors)) for fact in facts]
        episode = self._episode(passage, edges)
        mentions = [
            EpisodicEdge(
                uuid=self._uuid(episode.uuid, node.uuid),
                source_node_uuid=episode.uuid,
                target_node_uuid=node.uuid,
                group_id=self.id,
                created_at=self._created,
            )
            for node in nodes
        ]
        driver = await self._database.driver(self.id)
        with self._database.explained():
            # Everything has its vector already, so Graphiti needs no embedder.
            await add_nodes_and_edges_bulk(driver, [episode], mentions, nodes, edges, None)  # type: ignore[arg-type]

    async def read(self, passages: Sequence[Passage]) -> Knowledge:
        """What FalkorDB holds, which is what the gate counted and the cast is built from."""
        entities = [
            Entity(id, name, type, speaks, public, tuple(aliases), tuple(found_in))
            for id, name, type, speaks, public, aliases, found_in in await self._database.read_all(
                self.id, _ENTITIES
            )
        ]
        facts = [Fact(*row) for row in await self._database.read_all(self.id, _FACTS)]
        return Knowledge(passages, entities, facts)

    def _uuid(self, *what: object) -> str:
        return str(uuid5(NAMESPACE_OID, repr((self.id, *what))))

    def _episode(self, passage: Passage, edges: Sequence[EntityEdge]) -> EpisodicNode:
        return EpisodicNode(
            uuid=self._uuid("passage", passage.id),
            name=f"{passage.document}, passage {passage.id}",
            group_id=self.id,
            source=EpisodeType.text,
            source_description=f"{passage.role} document",
            content=passage.text,
            entity_edges=[edge.uuid for edge in edges],
            created_at=self._created,
            valid_at=self._created,
        )

    def _node(self, entity: Entity, vector: Vector) -> EntityNode:
        return EntityNode(
            uuid=self._uuid("entity", entity.id),
            name=entity.name,
            group_id=self.id,
            labels=["Entity", label(entity.type)],
            name_embedding=vector.tolist(),
            created_at=self._created,
            attributes={
                "number": entity.id,
                "type": entity.type,
                "speaks": entity.speaks,
                "public": entity.public,
                "aliases": list(entity.aliases),
                "passages": list(entity.passages),
            },
        )

    def _edge(self, fact: Fact, vector: Vector) -> EntityEdge:
        return EntityEdge(
            uuid=self._uuid("fact", fact.passage, fact.source, fact.relation, fact.target),
            source_node_uuid=self._uuid("entity", fact.source),
            target_node_uuid=self._uuid("entity", fact.target),
            name=fact.relation.upper().replace(" ", "_"),
            fact=fact.sentence,
            fact_embedding=vector.tolist(),
            episodes=[self._uuid("passage", fact.passage)],
            group_id=self.id,
            created_at=self._created,
            valid_at=self._created,
            attributes={"relation": fact.relation, "passage": fact.passage},
        )
