"""Fitting what an episode says into what a graph already holds."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Protocol
from uuid import uuid4

from greenroom_adapters.graph.details import UNTYPED, Mention, Relation
from greenroom_adapters.graph.extraction import Extraction
from greenroom_adapters.graph.names import EntityResolver, Name, fullest_first
from greenroom_adapters.graph.ontology import Kind, Ontology, phrase
from greenroom_adapters.graph.records import Edge, Episode, Node, latest_notes
from greenroom_adapters.graph.tenses import stated_date
from greenroom_simulation.knowledge import Passage
from greenroom_simulation.text import spelling


class Held(Protocol):
    """Look-ups whose cost does not grow with the graph."""

    def filed_under(self, keys: Sequence[str]) -> list[Node]: ...

    def between(self, one: str, other: str) -> list[Edge]:
        """In either direction, the latest first."""

    def sharing_an_end(self, edge: Edge) -> list[Edge]:
        """The latest few that still hold, with its name and its source or its target."""


def name_of(node: Node) -> Name:
    return Name(node.name, node.person, frozenset(node.titles))


class Merge:
    """Gathers the new state of each node and edge that one episode touches. It writes nothing."""

    def __init__(self, held: Held, ontology: Ontology, episode: Episode, now: datetime) -> None:
        self._held = held
        self._relations = {type.name: type for type in ontology.relations}
        self._episode = episode
        self._now = now
        self._fetched: dict[str, Node] = {}
        self._resolver = EntityResolver(lambda: str(uuid4()), self._stored)
        self.nodes: dict[str, Node] = {}
        self.edges: dict[str, Edge] = {}

    def add(self, passage: Passage, extraction: Extraction, *, typed_only: bool) -> None:
        ids = {
            name: self._meet(name, mention, passage)
            for name in fullest_first(extraction.entities)
            if (mention := extraction.entities[name]).type.declared or not typed_only
        }
        for relation in extraction.relations:
            source, target = ids.get(relation.source), ids.get(relation.target)
            if source and target and source != target:
                self._relate(source, target, relation)

    def _stored(self, keys: Sequence[str]) -> dict[str, Name]:
        nodes = self._held.filed_under(keys)
        self._fetched.update((node.uuid, node) for node in nodes)
        return {node.uuid: name_of(node) for node in nodes}

    def _meet(self, text: str, mention: Mention, passage: Passage) -> str:
        uuid = self._resolver.meet(text, mention, passage)
        name = self._resolver.names[uuid]
        node = self.nodes.get(uuid) or self._fetched.get(uuid) or Node(uuid, text, self._now)
        # A specific type takes the place of a general one, and nothing else changes a type.
        general = all(phrase(type) in list(Kind) for type in node.types)
        retype = (
            mention.type.declared
            and general
            and not (node.types and phrase(mention.type.name) in list(Kind))
        )
        types = (mention.type.name,) if retype else node.types
        self.nodes[node.uuid] = replace(
            node,
            name=name.text,
            types=types,
            attributes=node.attributes
            | dict(mention.attributes if mention.type.name in types else {}),
            person=name.person,
            titles=tuple(sorted(name.titles)),
            notes=latest_notes(*node.notes, *(s for s in passage.sentences if spelling(text, s))),
        )
        return node.uuid

    def _relate(self, source: str, target: str, relation: Relation) -> None:
        episode = self._episode
        mine = [
            edge for edge in self.edges.values() if {edge.source, edge.target} == {source, target}
        ]
        known = [*mine, *self._held.between(source, target)]
        standing = [edge for edge in known if not edge.invalid_at]
        for edge in known:
            # A fact that was overtaken is news again if it is told again later.
            overtaken = edge.expired_at or (
                edge.invalid_at and any(e.told_at > edge.told_at for e in standing)
            )
            if edge.fact == relation.sentence and not (
                overtaken and episode.created_at > edge.told_at
            ):
                self.edges[edge.uuid] = replace(
                    edge, episodes=tuple(dict.fromkeys((*edge.episodes, episode.uuid)))
                )
                return
        # A node keeps its type, which may not be the one that this passage gave it.
        type = self._relations.get(relation.name)
        if type and not type.permits(self.nodes[source].types, self.nodes[target].types):
            relation = replace(relation, name=UNTYPED, attributes={})
        when = stated_date(relation.sentence) or episode.created_at
        uuid = str(uuid4())
        self.edges[uuid] = Edge(
            uuid=uuid,
            source=source,
            target=target,
            name=relation.name,
            fact=relation.sentence,
            created_at=self._now,
            told_at=episode.created_at,
            valid_at=None if relation.ended else when,
            invalid_at=when if relation.ended else None,
            episodes=(episode.uuid,),
            attributes=dict(relation.attributes),
        )
