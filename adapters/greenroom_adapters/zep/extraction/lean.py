"""The extraction that studies use, whose facts are the episode's own sentences."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import uuid4

from greenroom_adapters.graph.details import UNTYPED, Mention, Relation
from greenroom_adapters.graph.extraction import Extraction, extract
from greenroom_adapters.graph.names import EntityResolver, Name, fullest_first, name_of
from greenroom_adapters.graph.records import Edge, Node
from greenroom_adapters.graph.tenses import stated_date
from greenroom_adapters.zep.extraction.changes import Changes, best_types
from greenroom_adapters.zep.extraction.contradictions import supersede, suspects
from greenroom_adapters.zep.extraction.reading import Merging, Reading
from greenroom_simulation.knowledge import Passage
from greenroom_simulation.model import Embedder
from greenroom_simulation.tasks import together
from greenroom_simulation.text import spelling


async def read(reading: Reading, embedder: Embedder) -> Merging:
    model, ontology = reading.model, reading.ontology
    found = await together(extract(model, embedder, ontology, part) for part in reading.passages)

    async def merging(changes: Changes) -> None:
        merge = _Merge(reading, changes)
        for passage, extraction in zip(reading.passages, found, strict=True):
            await merge.add(passage, extraction)
        fresh = [edge for edge in changes.edges.values() if not changes.held.find(Edge, edge.uuid)]
        await supersede(changes, suspects(fresh, changes.held), model)

    return merging


class _Merge:
    """Fits what was found into what the graph already holds."""

    def __init__(self, reading: Reading, changes: Changes) -> None:
        self._reading = reading
        self._changes = changes
        self._relations = {type.name: type for type in reading.ontology.relations}
        self._resolver = EntityResolver(lambda: str(uuid4()), reading.model, self._stored)

    async def add(self, passage: Passage, extraction: Extraction) -> None:
        self._changes.dropped_names += extraction.dropped
        ids = {
            name: await self._meet(name, mention, passage)
            for name in fullest_first(extraction.entities)
            if (mention := extraction.entities[name]).type.declared
            or not self._reading.strict
            or name.casefold() in self._changes.known
        }
        for relation in extraction.relations:
            source, target = ids.get(relation.source), ids.get(relation.target)
            if source and target and source != target:
                self._relate(source, target, relation)

    def _stored(self, keys: Sequence[str]) -> dict[str, Name]:
        filed = self._changes.held.filed_under(self._reading.graph, keys)
        return {node.uuid: name_of(node) for node in filed}

    async def _meet(self, text: str, mention: Mention, passage: Passage) -> str:
        changes = self._changes
        if uuid := changes.known.get(text.casefold()):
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
        mine = [e for e in changes.edges.values() if {e.source, e.target} == {source, target}]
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
