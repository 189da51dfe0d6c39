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
    def edit(node: Node) -> Node:
        if asked.summary is not None:
            node = replace(node, description=asked.summary, notes=())
        if asked.labels is not None:
            node = labelled(node, asked.labels)
        attributes = merged(node.attributes, asked.attributes)
        return replace(node, name=asked.name or node.name, attributes=attributes)

    return await _update(service, Node, uuid, edit)


async def update_edge(service: Service, asked: EdgeUpdate, uuid: str) -> Json:
    def edit(edge: Edge) -> Edge:
        given = asked.model_dump(exclude_unset=True)
        given["attributes"] = merged(edge.attributes, asked.attributes)
        if given.keys() & {"invalid_at", "expired_at"}:  # Its end is now the caller's.
            given["superseded_by"] = ()
        return replace(edge, **given)

    return await _update(service, Edge, uuid, edit)


async def _update(service: Service, kind: type[R], uuid: str, edit: Callable[[R], R]) -> Json:
    graph, _ = service.locate(kind, uuid)
    records = service.journal.records
    await service.change(graph, lambda: Change([edit(records.get(kind, uuid))]))
    return shown(service.journal, records.get(kind, uuid))


async def update_episode(service: Service, asked: EpisodeUpdate, uuid: str) -> Json:
    graph, episode = service.locate(Episode, uuid)
    episode = replace(episode, metadata=merged(episode.metadata, asked.metadata))
    with service.journal.transaction():
        service.journal.records.rewrite(episode)
        service.journal.graphs.next_revision(graph)  # So that a plan under way is made again.
    return shown(service.journal, episode)


async def delete(kind: type[Record], service: Service, uuid: str) -> Json:
    graph, _ = service.locate(kind, uuid)
    records = service.journal.records
    if kind is Episode:
        await erase(service, graph, lambda: [records.get(Episode, uuid)])
    else:
        async with service.scrubber.deleting(graph, wait=False):
            await service.change(graph, lambda: _removal(records, records.get(kind, uuid)))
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


def _removal(records: Records, record: Record) -> Change:
    """Of an edge, or of a node with its edges. Their facts leave the other ends' summaries."""
    edges = [record] if isinstance(record, Edge) else records.edges_at(record.uuid)
    ends = {end for edge in edges for end in (edge.source, edge.target)} - {record.uuid}
    kept = [
        replace(node, notes=tuple(n for n in node.notes if not any(n in e.fact for e in edges)))
        for node in records.find_all(Node, ends)
    ]
    return Change(kept, list({record.uuid, *(edge.uuid for edge in edges)}))
