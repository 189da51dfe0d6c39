"""What one episode changes in a graph, gathered before any of it is written."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from greenroom_adapters.graph.ontology import EntityType, Kind, phrase
from greenroom_adapters.graph.records import Edge, Episode, Node, Record, Told, latest_notes
from greenroom_adapters.zep.journal.clock import now
from greenroom_adapters.zep.journal.records import Records


def best_types(node: Node, type: EntityType) -> tuple[str, ...]:
    """A specific type takes the place of a general one, and nothing else changes a type."""
    general = all(phrase(held) in list(Kind) for held in node.types)
    is_no_better = node.types and phrase(type.name) in list(Kind)
    return (type.name,) if type.declared and general and not is_no_better else node.types


class Changes:
    def __init__(self, held: Records, episode: Episode) -> None:
        self.held = held
        self.episode = episode
        self.now = now()
        self.nodes: dict[str, Node] = {}
        self.edges: dict[str, Edge] = {}
        self.told: dict[str, Told] = {}
        self.restated: dict[str, Told] = {}
        self.names: dict[str, str] = {}
        """Each that the episode has for a node, with the node's uuid."""
        self.known: dict[str, str] = {}
        """The uuids that some names, in lower case, are sure to stand for."""
        self.dropped_names: list[str] = []

    @property
    def stated(self) -> list[Edge]:
        return [edge for edge in self.edges.values() if self.episode.uuid in edge.episodes]

    def node(self, uuid: str) -> Node | None:
        return self.nodes.get(uuid) or self.held.find(Node, uuid)

    def edge(self, uuid: str) -> Edge | None:
        return self.edges.get(uuid) or self.held.find(Edge, uuid)

    def mention(
        self,
        node: Node,
        notes: Sequence[str] = (),
        attributes: Mapping[str, Any] | None = None,
        called: str | None = None,
    ) -> None:
        before, given = self.told.get(node.uuid), dict(attributes or {})
        self.names |= dict.fromkeys(filter(None, (node.name, called)), node.uuid)
        told = before or Told(called or node.name)
        self.told[node.uuid] = Told(
            max(told.name, called or "", key=len),
            tuple(dict.fromkeys((*told.notes, *notes))),
            told.attributes | given,
        )
        self.nodes[node.uuid] = replace(
            node, notes=latest_notes(*node.notes, *notes), attributes=node.attributes | given
        )

    def state(self, edge: Edge) -> None:
        episodes = tuple(dict.fromkeys((*edge.episodes, self.episode.uuid)))
        self.edges[edge.uuid] = replace(edge, episodes=episodes)

    def end(self, edge: Edge) -> None:
        """A superseded fact leaves its nodes' summaries."""
        self.edges[edge.uuid] = replace(edge, episodes=self.edges.get(edge.uuid, edge).episodes)
        for node in filter(None, map(self.node, {edge.source, edge.target})):
            notes = tuple(note for note in node.notes if note not in edge.fact)
            self.nodes[node.uuid] = replace(node, notes=notes)

    def records(self) -> list[Record]:
        episode = self.episode
        whole = replace(
            episode,
            nodes=tuple(dict.fromkeys((*episode.nodes, *self.told))),
            edges=tuple(dict.fromkeys((*episode.edges, *(edge.uuid for edge in self.stated)))),
            told=episode.told | self.told,
            restated=episode.restated | self.restated,
            dropped_names=tuple(dict.fromkeys(self.dropped_names)),
        )
        return [*self.nodes.values(), *self.edges.values(), whole]
