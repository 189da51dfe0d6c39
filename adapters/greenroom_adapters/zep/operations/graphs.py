"""Creating, listing, changing, cloning and deleting graphs."""

from dataclasses import asdict, replace
from typing import Literal
from uuid import UUID, uuid4, uuid5

from pydantic import Field

from greenroom_adapters.embedding_caches import CachedEmbedder
from greenroom_adapters.graph.records import Edge, Episode, Node, Record
from greenroom_adapters.zep.errors import Refusal
from greenroom_adapters.zep.fields import Body, Count, GraphId, Name, Prose
from greenroom_adapters.zep.journal.graphs import Graph
from greenroom_adapters.zep.journal.jobs import State
from greenroom_adapters.zep.replies import Json, done
from greenroom_adapters.zep.service import Service
from greenroom_simulation.model import Vector


class Update(Body):
    unsupported = ("fact_rating_instruction", "time_zone")
    name: Prose | None = None
    description: Prose | None = None


class Create(Update):
    graph_id: GraphId


class Listing(Body):
    page_number: Count = Field(1, alias="pageNumber")
    page_size: Count | None = Field(None, alias="pageSize")
    search: str = ""
    order_by: Literal["created_at", "group_id", "graph_id", "name"] = "created_at"
    asc: bool = False


class Clone(Body):
    unsupported = ("source_user_id", "target_user_id")
    source_graph_id: Name
    target_graph_id: GraphId = Field(default_factory=lambda: str(uuid4()))


async def create(service: Service, asked: Create) -> Json:
    with service.journal.transaction():
        return asdict(service.journal.graphs.create(asked.graph_id, asked.name, asked.description))


async def get(service: Service, graph_id: str) -> Json:
    return asdict(service.journal.graphs.named(graph_id))


async def update(service: Service, asked: Update, graph_id: str) -> Json:
    graph = replace(service.journal.graphs.named(graph_id), **asked.model_dump(exclude_none=True))
    with service.journal.transaction():
        service.journal.graphs.update(graph)
    return asdict(graph)


async def list_all(service: Service, asked: Listing) -> Json:
    graphs = [
        g for g in service.journal.graphs.all() if asked.search.casefold() in g.graph_id.casefold()
    ]
    column = asked.order_by.replace("group", "graph")
    graphs.sort(key=lambda graph: (getattr(graph, column) or "", graph.id), reverse=not asked.asc)
    size = asked.page_size or len(graphs)
    page = graphs[(asked.page_number - 1) * size :][:size]
    return {"graphs": list(map(asdict, page)), "row_count": len(page), "total_count": len(graphs)}


async def warm(service: Service, graph_id: str) -> Json:
    await service.store.embedding()
    await service.index(service.graph(graph_id))
    return done("Warm.")


async def delete(service: Service, graph_id: str) -> Json:
    graph = service.journal.graphs.named(graph_id)
    async with service.scrubber.deleting(graph, wait=True):
        await service.store.delete(graph)
        await service.worker.stop(graph)
    return done("Deleted.")


async def clone(service: Service, asked: Clone) -> Json:
    """The copy is whole when this returns. It is embedded again if the embedding model differs."""
    journal, store = service.journal, service.store
    source = journal.graphs.named(asked.source_graph_id)
    if journal.graphs.find(asked.target_graph_id):
        raise Refusal(f"The graph {asked.target_graph_id} already exists.")
    embedding, fresh = journal.graphs.embedding(source), dict[str, Vector]()
    stale = embedding is not None and not store.embeds_like(embedding)
    if stale:
        embedding = await store.embedding()
        while missing := sorted({record.meaning for record in _held(service, source)} - set(fresh)):
            fresh |= zip(
                missing,
                await CachedEmbedder(await store.backends.embedder()).embed(missing),
                strict=True,
            )

    with journal.transaction():
        target = journal.graphs.create(asked.target_graph_id, source.name, source.description)
        journal.graphs.copy_ontology(source, target)
        if embedding:
            journal.graphs.bind(target, embedding)
        revision, task = journal.graphs.next_revision(target), journal.jobs.open_task("add")
        for record in _held(service, source):
            vector = fresh[record.meaning] if stale else journal.records.vector(record.uuid)
            journal.records.put(target, _renamed(record, target), vector, revision)
        for job in journal.jobs.latest(source):
            episode = _renamed(journal.records.get(Episode, job.episode), target)
            if journal.records.owner(episode.uuid) is None:
                journal.records.put(target, episode, None, None)
            journal.jobs.add(episode.uuid, task, target, job.strict)
            journal.jobs.enqueue([episode.uuid])
            journal.jobs.mark(
                episode.uuid, job.state, job.error if job.state == State.FAILED else None
            )
        done_at_once = journal.jobs.open_task("clone")
    service.worker.wake(target)
    return {"graph_id": target.graph_id, "task_id": done_at_once}


def _held(service: Service, graph: Graph) -> list[Record]:
    records = service.journal.records
    return [*records.scan(graph, Node), *records.scan(graph, Edge), *records.scan(graph, Episode)]


def _renamed(record: Record, target: Graph) -> Record:
    def new(uuid: str) -> str:
        return str(uuid5(UUID(target.uuid), uuid))

    if isinstance(record, Edge):
        episodes = tuple(map(new, record.episodes))
        record = replace(
            record, source=new(record.source), target=new(record.target), episodes=episodes
        )
    elif isinstance(record, Episode):
        record = replace(
            record, nodes=tuple(map(new, record.nodes)), edges=tuple(map(new, record.edges))
        )
    return replace(record, uuid=new(record.uuid))
