"""Adding a fact as it is given. It is there at once; its task only looks for contradictions."""

from dataclasses import replace
from typing import Any, TypeVar
from uuid import UUID, uuid4

from pydantic import Field

from greenroom_adapters.graph.merge import name_of
from greenroom_adapters.graph.names import Name as KnownName
from greenroom_adapters.graph.names import same_entity
from greenroom_adapters.graph.records import Edge, Episode, Node, latest_notes
from greenroom_adapters.zep.errors import Conflict, Refusal
from greenroom_adapters.zep.fields import Body, Name, Prose, Sentence, Time, Values
from greenroom_adapters.zep.journal.clock import now
from greenroom_adapters.zep.journal.graphs import Graph
from greenroom_adapters.zep.journal.records import Records
from greenroom_adapters.zep.operations.adding import draft
from greenroom_adapters.zep.operations.editing import Labels, labelled, merged
from greenroom_adapters.zep.replies import Json, shown
from greenroom_adapters.zep.service import Service
from greenroom_adapters.zep.store import Change
from greenroom_adapters.zep.worker import TRIPLE
from greenroom_simulation.text import bare_name

R = TypeVar("R", Node, Edge)


class Triple(Body):
    unsupported = ("user_id",)
    graph_id: Name
    fact: Sentence
    fact_name: Name
    fact_uuid: UUID | None = None
    edge_attributes: Values = Field(default_factory=dict)
    metadata: Values = Field(default_factory=dict)
    created_at: Time = Field(default_factory=now)
    valid_at: Time | None = None
    invalid_at: Time | None = None
    expired_at: Time | None = None
    source_node_name: Name | None = None
    source_node_uuid: UUID | None = None
    source_node_summary: Prose | None = None
    source_node_labels: Labels = Field(default_factory=list)
    source_node_attributes: Values = Field(default_factory=dict)
    target_node_name: Name | None = None
    target_node_uuid: UUID | None = None
    target_node_summary: Prose | None = None
    target_node_labels: Labels = Field(default_factory=list)
    target_node_attributes: Values = Field(default_factory=dict)


async def add(service: Service, asked: Triple) -> Json:
    journal, graph = service.journal, service.graph(asked.graph_id)
    reply: Json = {}
    # Made once, so that planning again asks the embedder for nothing new.
    episode = Episode(str(uuid4()), asked.fact, asked.created_at, TRIPLE, metadata=asked.metadata)

    async def plan() -> Change:
        source = _end(journal.records, graph, asked, "source", None)
        target = _end(journal.records, graph, asked, "target", source)
        edge = _edge(journal.records, graph, asked, source.uuid, target.uuid)
        edge = replace(edge, episodes=(*edge.episodes, episode.uuid))
        nodes = {source.uuid: source, target.uuid: target}

        def queue() -> None:
            task = journal.jobs.open_task("add_fact_triple")
            draft(journal, graph, replace(episode, nodes=tuple(nodes), edges=(edge.uuid,)), task)
            journal.jobs.start(task)
            parts: dict[str, Node | Edge] = {
                "edge": edge,
                "source_node": nodes[source.uuid],
                "target_node": target,
            }
            reply.update({name: shown(journal, part) for name, part in parts.items()}, task_id=task)

        return Change([*nodes.values(), edge], also=queue)

    await service.store.change(graph, plan)
    service.worker.wake(graph)
    return reply


def _end(records: Records, graph: Graph, asked: Triple, end: str, other: Node | None) -> Node:
    def given(field: str) -> Any:
        return getattr(asked, f"{end}_node_{field}")

    name, uuid = given("name"), given("uuid") and str(given("uuid"))
    if uuid:
        node = other if other and other.uuid == uuid else _claimed(records, graph, Node, uuid)
    else:
        node = _named(records, graph, name, other) if name else None
    if node is None and name is None:
        raise Refusal(f"Give {end}_node_name, or the {end}_node_uuid of a node that exists.")
    node = node or Node(uuid or str(uuid4()), name, asked.created_at)
    summary = given("summary")
    # A person who was known by surname alone takes the full name, or a namesake would join too.
    fuller = name and node.person and len(bare_name(name)) > len(node.name)
    node = replace(
        node,
        name=name if uuid and name else bare_name(name) if fuller else node.name,
        attributes=merged(node.attributes, given("attributes")),
        description=node.description if summary is None else summary,
        notes=node.notes
        if node.description
        else latest_notes(*node.notes, asked.fact)
        if summary is None
        else (),
    )
    return labelled(node, given("labels")) if given("labels") else node


def _named(records: Records, graph: Graph, name: str, other: Node | None) -> Node | None:
    """A caller's names are exact, so "C" and "C++" stay two. Only people have short forms."""
    known = records.held(graph).filed_under(KnownName(name, person=False).keys)
    for node in [other, *known] if other else known:
        if node.name.casefold().split() == name.casefold().split():
            return node
    people = [node for node in known if node.person]
    found = same_entity(KnownName(bare_name(name), person=True), list(map(name_of, people)))
    return None if found is None else people[found]


def _edge(records: Records, graph: Graph, asked: Triple, source: str, target: str) -> Edge:
    uuid = asked.fact_uuid and str(asked.fact_uuid)
    if uuid:
        old = _claimed(records, graph, Edge, uuid)
        if uuid in (source, target) or (old and (old.source, old.target) != (source, target)):
            raise Conflict(f"The uuid {uuid} belongs to a node, or to an edge between other nodes.")
    else:  # The same request, sent again.
        said = (source, asked.fact_name, asked.fact, asked.expired_at)
        standing = records.held(graph).between(source, target)
        old = next((e for e in standing if (e.source, e.name, e.fact, e.expired_at) == said), None)
    old = old or Edge(
        uuid or str(uuid4()), source, target, "", "", asked.created_at, asked.created_at
    )
    times = asked.model_dump(include={"valid_at", "invalid_at", "expired_at"}, exclude_none=True)
    attributes = merged(old.attributes, asked.edge_attributes)
    return replace(old, name=asked.fact_name, fact=asked.fact, attributes=attributes, **times)


def _claimed(records: Records, graph: Graph, kind: type[R], uuid: str) -> R | None:
    owner, record = records.owner(uuid), records.find(kind, uuid)
    if owner and (owner[0] != graph.id or record is None):
        raise Conflict(f"The uuid {uuid} belongs, or once belonged, to something else.")
    return record
