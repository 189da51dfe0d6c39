"""Copying a graph or a user, with fresh uuids."""

from collections.abc import Callable
from dataclasses import replace
from uuid import UUID, uuid5

from greenroom_adapters.embedding_caches import CachedEmbedder
from greenroom_adapters.graph.records import Edge, Episode, Node, Record
from greenroom_adapters.zep.errors import Refusal
from greenroom_adapters.zep.extraction.statements import home_of_statements, uuid_of_statement
from greenroom_adapters.zep.fields import Body, GraphId, Id, Name
from greenroom_adapters.zep.journal.graphs import Graph
from greenroom_adapters.zep.journal.jobs import State
from greenroom_adapters.zep.replies import Json
from greenroom_adapters.zep.service import Service
from greenroom_adapters.zep.speakers import uuid_of_user
from greenroom_simulation.model import Vector


class Clone(Body):
    source_graph_id: Name | None = None
    source_user_id: Name | None = None
    target_graph_id: GraphId | None = None
    target_user_id: Id | None = None


async def clone(service: Service, asked: Clone) -> Json:
    """The copy is whole when this returns. It is embedded again if the embedding model differs."""
    journal, store = service.journal, service.store
    source = service.find(asked.source_graph_id, asked.source_user_id)
    id = asked.target_user_id if source.profile else asked.target_graph_id
    if asked.target_graph_id if source.profile else asked.target_user_id:
        raise Refusal("A user is cloned to a target_user_id, and a graph to a target_graph_id.")
    embedding, fresh = journal.graphs.embedding(source), dict[str, Vector]()
    stale = embedding is not None and not store.embeds_like(embedding)
    if stale:
        embedding = await store.embedding()
        embedder = CachedEmbedder(await store.backends.embedder())
        while missing := sorted({record.meaning for record in _held(service, source)} - set(fresh)):
            fresh |= zip(missing, await embedder.embed(missing), strict=True)

    with journal.transaction():
        made = journal.graphs.create(service.project, id, source.profile)
        own = ("id", "graph_id", "uuid", "created_at")
        target = replace(source, **{name: getattr(made, name) for name in own})
        journal.graphs.update(target)
        journal.settings.copy(source, target)
        if embedding:
            journal.graphs.bind(target, embedding)
        revision = journal.graphs.next_revision(target)
        task = journal.jobs.open_task(service.project, "add")
        new = _renaming(held := _held(service, source), source, target)
        for record in held:
            vector = fresh[record.meaning] if stale else journal.records.vector(record.uuid)
            journal.records.put(target, _renamed(record, new), vector, revision)
        for job in journal.jobs.received(source):
            if (original := journal.records.get(Episode, job.episode)).is_ignored:
                continue
            episode = _renamed(original, new)
            if journal.records.owner(episode.uuid) is None:
                journal.records.put(target, episode, None, None)
            journal.jobs.add(episode.uuid, task, target, job.strict)
            journal.jobs.enqueue([episode.uuid])
            error = job.error if job.state == State.FAILED else None
            journal.jobs.mark(episode.uuid, job.state, error)
        done_at_once = journal.jobs.open_task(service.project, "clone")
    service.worker.wake(target)
    return target.address | {"task_id": done_at_once}


def _held(service: Service, graph: Graph) -> list[Record]:
    records = service.journal.records
    return [*records.scan(graph, Node), *records.scan(graph, Edge), *records.scan(graph, Episode)]


def _renaming(held: list[Record], source: Graph, target: Graph) -> Callable[[str], str]:
    """Some uuids follow from others, and must do so in the copy too."""
    fixed = {uuid_of(source): uuid_of(target) for uuid_of in (uuid_of_user, home_of_statements)}

    def new(uuid: str) -> str:
        return fixed.get(uuid) or str(uuid5(UUID(target.uuid), uuid))

    for edge in held:
        if isinstance(edge, Edge) and edge.uuid == uuid_of_statement(edge.source, edge.fact):
            fixed[edge.uuid] = uuid_of_statement(new(edge.source), edge.fact)
    return new


def _renamed(record: Record, new: Callable[[str], str]) -> Record:
    """A user's threads are not copied, though what they gave is."""
    if isinstance(record, Edge):
        record = replace(
            record,
            source=new(record.source),
            target=new(record.target),
            episodes=tuple(map(new, record.episodes)),
            superseded_by=tuple(map(new, record.superseded_by)),
        )
    elif isinstance(record, Episode):
        record = replace(
            record,
            nodes=tuple(map(new, record.nodes)),
            edges=tuple(map(new, record.edges)),
            told={new(uuid): told for uuid, told in record.told.items()},
            restated={new(uuid): told for uuid, told in record.restated.items()},
            thread=None,
        )
    return replace(record, uuid=new(record.uuid))
