"""Fitting what lean extraction found into what a graph already holds."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from uuid import uuid4

from greenroom_adapters.graph.changes import Changes
from greenroom_adapters.graph.details import UNTYPED, Mention, Relation
from greenroom_adapters.graph.extraction import Extraction
from greenroom_adapters.graph.names import EntityResolver, Name, fullest_first, name_of
from greenroom_adapters.graph.ontology import EntityType, Kind, Ontology, phrase
from greenroom_adapters.graph.records import Edge, Node
from greenroom_adapters.graph.tenses import stated_date
from greenroom_simulation.knowledge import Passage
from greenroom_simulation.model import Model
from greenroom_simulation.text import spelling


def best_types(node: Node, type: EntityType) -> tuple[str, ...]:
    """A specific type takes the place of a general one, and nothing else changes a type."""
    general = all(phrase(held) in list(Kind) for held in node.types)
    is_no_better = node.types and phrase(type.name) in list(Kind)
    return (type.name,) if type.declared and general and not is_no_better else node.types


class Merge:
    def __init__(
        self, changes: Changes, ontology: Ontology, model: Model, known: Mapping[str, str]
    ) -> None:
        """`known` has the uuids that some names, in lower case, are sure to stand for."""
        self._changes = changes
        self._known = known
        self._relations = {type.name: type for type in ontology.relations}
        self._resolver = EntityResolver(lambda: str(uuid4()), model, self._stored)

    async def add(self, passage: Passage, extraction: Extraction, *, typed_only: bool) -> None:
        self._changes.dropped_names += extraction.dropped
        ids = {
            name: await self._meet(name, mention, passage)
            for name in fullest_first(extraction.entities)
            if (mention := extraction.entities[name]).type.declared
            or not typed_only
            or name.casefold() in self._known
        }
        for relation in extraction.relations:
            source, target = ids.get(relation.source), ids.get(relation.target)
            if source and target and source != target:
                self._relate(source, target, relation)

    def _stored(self, keys: Sequence[str]) -> dict[str, Name]:
        return {node.uuid: name_of(node) for node in self._changes.held.filed_under(keys)}

    async def _meet(self, text: str, mention: Mention, passage: Passage) -> str:
        changes = self._changes
        if uuid := self._known.get(text.casefold()):
            node = changes.nodes[uuid]
        else:
            uuid = await self._resolver.meet(text, mention, passage)
            name = self._resolver.names[uuid]
            node = changes.node(uuid) or Node(uuid, text, changes.now)
            node = replace(
                node,
                name=name.text,
                types=best_types(node, mention.type),
                person=name.person,
                titles=tuple(sorted(name.titles)),
            )
        notes = [sentence for sentence in passage.sentences if spelling(text, sentence)]
        attributes = mention.attributes if mention.type.name in node.types else {}
        changes.mention(node, notes, attributes, called=text)
        return uuid

    def _relate(self, source: str, target: str, relation: Relation) -> None:
        changes, episode = self._changes, self._changes.episode
        mine = [
            edge
            for edge in changes.edges.values()
            if {edge.source, edge.target} == {source, target}
        ]
        known = [*mine, *changes.held.between(source, target)]
        standing = [edge for edge in known if not edge.invalid_at]
        for edge in known:
            # A fact that was overtaken is news again if it is told again later.
            overtaken = edge.expired_at or (
                edge.invalid_at and any(e.told_at > edge.told_at for e in standing)
            )
            if edge.fact == relation.sentence and not (
                overtaken and episode.created_at > edge.told_at
            ):
                changes.state(edge)
                return
        # A node keeps its type, which may not be the one that this passage gave it.
        type = self._relations.get(relation.name)
        if type and not type.permits(changes.nodes[source].types, changes.nodes[target].types):
            relation = replace(relation, name=UNTYPED, attributes={})
        when = stated_date(relation.sentence) or episode.created_at
        uuid = str(uuid4())
        changes.edges[uuid] = Edge(
            uuid=uuid,
            source=source,
            target=target,
            name=relation.name,
            fact=relation.sentence,
            created_at=changes.now,
            told_at=episode.created_at,
            valid_at=None if relation.ended else when,
            invalid_at=when if relation.ended else None,
            episodes=(episode.uuid,),
            attributes=dict(relation.attributes),
        )
