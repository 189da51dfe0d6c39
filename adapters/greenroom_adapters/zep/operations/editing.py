"""Updating and deleting nodes, edges and episodes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, TypeVar

from pydantic import Field

from greenroom_adapters.graph.ontology import Kind, phrase
from greenroom_adapters.graph.records import Edge, Episode, Node, Record
from greenroom_adapters.llm.guided import PassingLog
from greenroom_adapters.zep.errors import Refusal
from greenroom_adapters.zep.fields import Body, Name, Prose, Sentence, Time, Values, bounded
from greenroom_adapters.zep.journal.graphs import Graph
from greenroom_adapters.zep.journal.records import Records
from greenroom_adapters.zep.replies import Json, done, shown
from greenroom_adapters.zep.service import Service
from greenroom_adapters.zep.store import Change
from greenroom_adapters.zep.undoing import without

R = TypeVar("R", bound=Record)
Labels = Annotated[list[Name], Field(max_length=10)]


class NodeUpdate(Body):
    name: Name | None = None
    summary: Prose | None = None
    labels: Labels | None = None
    attributes: Values = Field(default_factory=dict)


class EdgeUpdate(Body):
    clearable = ("valid_at", "invalid_at", "expired_at")
    name: Name | None = None
    fact: Sentence | None = None
    valid_at: Time | None = None
    invalid_at: Time | None = None
    expired_at: Time | None = None
    attributes: Values = Field(default_factory=dict)


class EpisodeUpdate(Body):
    metadata: Values


def merged(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    """A null removes its key."""
    try:
        return bounded({key: value for key, value in {**old, **new}.items() if value is not None})
    except ValueError as error:
        raise Refusal(f"Together, the old and the new values {error}.") from None


def labelled(node: Node, labels: Sequence[str]) -> Node:
    types = tuple(label for label in dict.fromkeys(labels) if label != "Entity")
    return replace(node, types=types, person=node.person or Kind.PERSON in map(phrase, types))


async def update_node(service: Service, asked: NodeUpdate, uuid: str) -> Json:
    def edit(node: Node) -> Change:
        if asked.summary is not None:
            node = replace(node, description=asked.summary, notes=())
        if asked.labels is not None:
            node = labelled(node, asked.labels)
        attributes = merged(node.attributes, asked.attributes)
        return Change([replace(node, name=asked.name or node.name, attributes=attributes)])

    await _apply(service, Node, uuid, edit)
    return shown(service.journal, service.journal.records.get(Node, uuid))


async def update_edge(service: Service, asked: EdgeUpdate, uuid: str) -> Json:
    def edit(edge: Edge) -> Change:
        given = asked.model_dump(exclude_unset=True)
        given["attributes"] = merged(edge.attributes, asked.attributes)
        if given.keys() & {"invalid_at", "expired_at"}:  # Its end is now the caller's.
            given["superseded_by"] = ()
        return Change([replace(edge, **given)])

    await _apply(service, Edge, uuid, edit)
    return shown(service.journal, service.journal.records.get(Edge, uuid))


async def update_episode(service: Service, asked: EpisodeUpdate, uuid: str) -> Json:
    graph, episode = service.locate(Episode, uuid)
    episode = replace(episode, metadata=merged(episode.metadata, asked.metadata))
    with service.journal.transaction():
        service.journal.records.rewrite(episode)
        service.journal.graphs.next_revision(graph)  # So that a plan under way is made again.
    return shown(service.journal, episode)


async def delete_edge(service: Service, uuid: str) -> Json:
    records = service.journal.records
    return await _delete(service, Edge, uuid, lambda e: Change(_forgetting(records, [e]), [uuid]))


async def delete_node(service: Service, uuid: str) -> Json:
    records = service.journal.records

    def edit(node: Node) -> Change:
        edges = records.edges_at(uuid)
        others = [other for other in _forgetting(records, edges) if other.uuid != uuid]
        return Change(others, [*(edge.uuid for edge in edges), uuid])

    return await _delete(service, Node, uuid, edit)


async def delete_episode(service: Service, uuid: str) -> Json:
    graph, _ = service.locate(Episode, uuid)
    await erase(service, graph, lambda: [service.journal.records.get(Episode, uuid)])
    return done("Deleted.")


async def erase(
    service: Service,
    graph: Graph,
    episodes: Callable[[], Sequence[Episode]],
    also: Callable[[], None] = lambda: None,
) -> None:
    """`episodes` is asked again whenever the graph has changed meanwhile."""
    log = PassingLog()

    async def plan() -> Change:
        doomed = episodes()
        change = await without(service.store, graph, doomed, log) if doomed else Change()

        def finish() -> None:
            for episode in doomed:
                service.journal.jobs.disown(episode.uuid)
            also()

        return replace(change, also=finish)

    async with service.scrubber.deleting(graph, wait=True):
        await service.store.change(graph, plan)
        service.worker.wake(graph)


def _forgetting(records: Records, edges: Sequence[Edge]) -> list[Node]:
    """The ends of edges that are about to go, with those facts out of their summaries."""
    ends = (records.get(Node, id) for id in {end for e in edges for end in (e.source, e.target)})
    return [
        replace(node, notes=tuple(n for n in node.notes if not any(n in e.fact for e in edges)))
        for node in ends
    ]


async def _delete(service: Service, kind: type[R], uuid: str, edit: Callable[[R], Change]) -> Json:
    async with service.scrubber.deleting(service.locate(kind, uuid)[0], wait=False):
        await _apply(service, kind, uuid, edit)
    return done("Deleted.")


async def _apply(service: Service, kind: type[R], uuid: str, edit: Callable[[R], Change]) -> None:
    graph, _ = service.locate(kind, uuid)

    async def plan() -> Change:
        return edit(service.journal.records.get(kind, uuid))

    await service.store.change(graph, plan)
    service.worker.wake(graph)
