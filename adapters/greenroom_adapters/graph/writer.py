"""Writing records to FalkorDB through Graphiti. Writing one twice leaves the same graph."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from graphiti_core.driver.falkordb_driver import FalkorDriverSession
from graphiti_core.edges import EntityEdge, EpisodicEdge
from graphiti_core.nodes import EntityNode, EpisodeType, EpisodicNode
from graphiti_core.utils.bulk_utils import add_nodes_and_edges_bulk_tx

from greenroom_adapters.graph import terms
from greenroom_adapters.graph.database import Database
from greenroom_adapters.graph.ontology import label, phrase
from greenroom_adapters.graph.records import Edge, Episode, Node, Record
from greenroom_simulation.model import Vector
from greenroom_simulation.text import words

_PLAIN_KEY = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,63}")
_LABELS = "UNWIND $uuids AS uuid MATCH (n:Entity {uuid: uuid}) RETURN n.uuid, labels(n)"
_FINISH_EPISODES = f"""
UNWIND $episodes AS episode
MATCH (n:Episodic {{uuid: episode.uuid}})
SET n.{terms.PROPERTY} = episode.terms, n.content_embedding = vecf32(episode.vector)
"""
_REMOVALS: dict[type, str] = {
    Edge: "UNWIND $uuids AS uuid MATCH ()-[e:RELATES_TO {uuid: uuid}]->() DELETE e",
    Node: "UNWIND $uuids AS uuid MATCH (n:Entity {uuid: uuid}) DETACH DELETE n",
    Episode: "UNWIND $uuids AS uuid MATCH (n:Episodic {uuid: uuid}) DETACH DELETE n",
}


class _Batching(FalkorDriverSession):
    """Graphiti makes a query for each node. Here nodes with the same labels share one."""

    async def run(self, query: str | list[tuple[str, dict[str, Any]]], **parameters: Any) -> None:
        if isinstance(query, list):
            alike = defaultdict[str, list[Any]](list)
            for text, own in query:
                alike[text] += own["nodes"]
            query = [(text, {"nodes": nodes}) for text, nodes in alike.items()]
        await super().run(query, **parameters)


async def write(database: Database, graph: str, records: Sequence[tuple[Record, Vector]]) -> None:
    """An edge's ends must be there already or among the records: Graphiti drops it otherwise."""
    nodes = [_node(r, vector, graph) for r, vector in records if isinstance(r, Node)]
    edges = [_edge(r, vector, graph) for r, vector in records if isinstance(r, Edge)]
    episodes = [(r, vector) for r, vector in records if isinstance(r, Episode)]
    mentions = [
        EpisodicEdge(
            uuid=f"{episode.uuid}:{node}",
            source_node_uuid=episode.uuid,
            target_node_uuid=node,
            group_id=graph,
            created_at=episode.created_at,
        )
        for episode, _ in episodes
        for node in episode.nodes
    ]
    sources = [_episode(episode, graph) for episode, _ in episodes]
    driver = await database.driver(graph)
    await _drop_old_labels(database, graph, {node.uuid: node.labels for node in nodes})
    session = _Batching(driver.client.select_graph(graph))
    with database.explained():
        # Everything has its vector already, so Graphiti needs no embedder.
        await add_nodes_and_edges_bulk_tx(session, sources, mentions, nodes, edges, None, driver)  # type: ignore[arg-type]
    if episodes:
        rows = [
            {"uuid": e.uuid, "terms": terms.indexed(e.content), "vector": _floats(v)}
            for e, v in episodes
        ]
        await database.write(graph, _FINISH_EPISODES, episodes=rows)


async def remove(database: Database, graph: str, kind: type[Record], uuids: Sequence[str]) -> None:
    if uuids:
        await database.write(graph, _REMOVALS[kind], uuids=list(uuids))


async def _drop_old_labels(database: Database, graph: str, wanted: Mapping[str, list[str]]) -> None:
    for uuid, labels in await database.read(graph, _LABELS, uuids=list(wanted)) if wanted else ():
        for old in set(labels) - set(wanted[uuid]):
            await database.write(
                graph, f"MATCH (n:Entity {{uuid: $uuid}}) REMOVE n:`{old}`", uuid=uuid
            )


def _node(node: Node, vector: Vector, graph: str) -> EntityNode:
    return EntityNode(
        uuid=node.uuid,
        name=node.name,
        group_id=graph,
        labels=["Entity", *map(label, node.types)],
        summary=node.summary,
        name_embedding=_floats(vector),
        created_at=node.created_at,
        # The name counts several times, so that it outweighs a mention in another's summary.
        attributes=_properties(node.attributes, f"{node.name} " * 3 + node.summary),
    )


def _edge(edge: Edge, vector: Vector, graph: str) -> EntityEdge:
    return EntityEdge(
        uuid=edge.uuid,
        source_node_uuid=edge.source,
        target_node_uuid=edge.target,
        name=edge.name,
        fact=edge.fact,
        fact_embedding=_floats(vector),
        episodes=list(edge.episodes),
        group_id=graph,
        created_at=edge.created_at,
        reference_time=edge.told_at,
        valid_at=edge.valid_at,
        invalid_at=edge.invalid_at,
        expired_at=edge.expired_at,
        attributes=_properties(edge.attributes, _searched_by(edge)),
    )


def _searched_by(edge: Edge) -> str:
    """FalkorDB divides a score by the count of the text's commonest term, so the words of a name
    that the fact has too would halve it.
    """
    said = set(words(edge.fact))
    return " ".join([*(word for word in words(phrase(edge.name)) if word not in said), edge.fact])


def _episode(episode: Episode, graph: str) -> EpisodicNode:
    return EpisodicNode(
        uuid=episode.uuid,
        name=episode.source_description,
        group_id=graph,
        source=EpisodeType(episode.source),
        source_description=episode.source_description,
        content=episode.content,
        entity_edges=list(episode.edges),
        created_at=episode.created_at,
        valid_at=episode.created_at,
    )


def _floats(vector: Vector) -> list[float]:
    """Rounded, because a query carries them as text."""
    return list(vector.astype(float).round(6).tolist())


def _properties(attributes: Mapping[str, Any], text: str) -> dict[str, Any]:
    """FalkorDB would fail mid-write on the other attributes, so only a journal holds them."""
    held = {k: v for k, v in attributes.items() if _PLAIN_KEY.fullmatch(k) and _storable(v)}
    return held | {terms.PROPERTY: terms.indexed(text)}


def _storable(value: object) -> bool:
    if isinstance(value, list):
        return all(_storable(item) and not isinstance(item, list) for item in value)
    return isinstance(value, str) or (isinstance(value, int | float) and abs(value) < 1e15)
