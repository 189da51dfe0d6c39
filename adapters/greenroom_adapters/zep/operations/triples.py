"""Adding facts and nodes as given. They are there at once; a task looks for contradictions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar
from uuid import UUID, uuid4

from pydantic import Field

from greenroom_adapters.graph.names import Name as KnownName
from greenroom_adapters.graph.names import name_of, same_entity
from greenroom_adapters.graph.records import TRIPLE, Edge, Episode, Node, Told, latest_notes
from greenroom_adapters.zep.errors import Conflict, Refusal
from greenroom_adapters.zep.fields import Addressed, Body, Name, Prose, Sentence, Time, Values
from greenroom_adapters.zep.journal.clock import now
from greenroom_adapters.zep.journal.graphs import Graph
from greenroom_adapters.zep.journal.records import Records
from greenroom_adapters.zep.operations.adding import MOST_AT_ONCE, queue
from greenroom_adapters.zep.operations.editing import Labels, labelled, merged
from greenroom_adapters.zep.replies import Json, shown
from greenroom_adapters.zep.service import Service
from greenroom_adapters.zep.store import Change
from greenroom_simulation.text import bare_name

R = TypeVar("R", Node, Edge)


class Triple(Addressed):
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


class _GivenNode(Body):
    name: Name
    label: Name | None = None
    summary: Prose = ""
    attributes: Values = Field(default_factory=dict)
    metadata: Values = Field(default_factory=dict)
    created_at: Time = Field(default_factory=now)


class Nodes(Addressed):
    nodes: list[_GivenNode] = Field(min_length=1, max_length=MOST_AT_ONCE)


async def add(service: Service, asked: Triple) -> Json:
    task, [edge] = await add_all(service, service.graph(**asked.address), [asked])
    journal, ends = service.journal, {"source_node": edge.source, "target_node": edge.target}
    nodes = {name: shown(journal, journal.records.get(Node, uuid)) for name, uuid in ends.items()}
    return {"task_id": task, "edge": shown(journal, edge), **nodes}


async def add_all(
    service: Service, graph: Graph, triples: Sequence[Triple]
) -> tuple[str, list[Edge]]:
    """All or none. Returns their task, and their edges."""
    records, edges, tasks = service.journal.records, list[Edge](), list[str]()
    uuids = [str(uuid4()) for _ in triples]

    def plan() -> Change:
        nodes, episodes = dict[str, Node](), list[Episode]()
        edges.clear()
        for uuid, asked in zip(uuids, triples, strict=True):
            ends, told = [], dict[str, Told]()
            for end in ("source", "target"):
                node = _end(records, graph, asked, end, nodes)
                nodes[node.uuid] = node
                ends.append(node.uuid)
                told[node.uuid] = _told(asked, end, node, told.get(node.uuid, Told(node.name)))
            edge = _edge(records, graph, asked, *ends)
            edge = next((e for e in edges[::-1] if e.uuid == edge.uuid), edge)
            edges.append(replace(edge, episodes=(*edge.episodes, uuid)))
            episode = Episode(uuid, asked.fact, asked.created_at, TRIPLE, metadata=asked.metadata)
            episodes.append(replace(episode, nodes=tuple(told), edges=(edge.uuid,), told=told))
        return Change(
            [*nodes.values(), *edges],
            also=lambda: tasks.append(queue(service, graph, episodes, "add_fact_triple")),
        )

    await service.change(graph, plan)
    return tasks[0], edges


async def add_nodes(service: Service, asked: Nodes) -> Json:
    """Each is a new node, whatever its name. An episode stands for its coming."""
    graph, tasks = service.graph(**asked.address), list[str]()
    nodes, episodes, added = [], [], []
    for given in asked.nodes:
        node = Node(str(uuid4()), given.name, given.created_at, description=given.summary)
        node = replace(node, attributes=merged({}, given.attributes))
        nodes.append(labelled(node, [given.label] if given.label else []))
        told = Told(node.name, (), node.attributes, node.description)
        episode = Episode(str(uuid4()), given.name, given.created_at, TRIPLE, nodes=(node.uuid,))
        episodes.append(replace(episode, metadata=given.metadata, told={node.uuid: told}))
        added.append(given.model_dump(mode="json") | {"uuid": node.uuid})
    change = Change(nodes, also=lambda: tasks.append(queue(service, graph, episodes, "add_nodes")))
    await service.change(graph, lambda: change)
    return {"nodes": added, "task_id": tasks[0]}


def _end(records: Records, graph: Graph, asked: Triple, end: str, met: dict[str, Node]) -> Node:
    def given(field: str) -> Any:
        return getattr(asked, f"{end}_node_{field}")

    name, uuid = given("name"), given("uuid") and str(given("uuid"))
    if uuid:
        node = met.get(uuid) or _claimed(records, graph, Node, uuid)
    else:
        node = _named(records, graph, name, met) if name else None
    if node is None and name is None:
        raise Refusal(f"Give {end}_node_name, or the {end}_node_uuid of a node that exists.")
    node = node or Node(uuid or str(uuid4()), name, asked.created_at)
    # A person who was known by surname alone takes the full name, or a namesake would join too.
    if name and (uuid or (node.person and len(bare_name(name)) > len(node.name))):
        node = replace(node, name=name if uuid else bare_name(name))
    if (summary := given("summary")) is not None:
        node = replace(node, description=summary, notes=node.notes if node.description else ())
    elif not node.description:
        node = replace(node, notes=latest_notes(*node.notes, asked.fact))
    node = replace(node, attributes=merged(node.attributes, given("attributes")))
    return labelled(node, given("labels")) if given("labels") else node


def _told(asked: Triple, end: str, node: Node, before: Told) -> Told:
    """A node may be both ends."""
    name, summary, values = (
        getattr(asked, f"{end}_node_{f}") for f in ("name", "summary", "attributes")
    )
    summary = before.description if summary is None else summary
    notes = (asked.fact,) if summary is None else ()
    return Told(name or node.name, notes, merged(before.attributes, values), summary)


def _named(records: Records, graph: Graph, name: str, met: dict[str, Node]) -> Node | None:
    """A caller's names are exact, so "C" and "C++" stay two. Only people have short forms."""
    filed = records.filed_under(graph, KnownName(name, person=False).keys)
    known = [met.get(node.uuid, node) for node in filed]
    for node in [*met.values(), *known]:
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
        standing = records.between(source, target)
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
