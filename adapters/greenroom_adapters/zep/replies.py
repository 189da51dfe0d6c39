"""Records as the official client reads them. A list or a summary is never null."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from greenroom_adapters.graph.records import Edge, Episode, Node, Record
from greenroom_adapters.zep.journal.clock import stamp
from greenroom_adapters.zep.journal.connection import Journal
from greenroom_adapters.zep.journal.graphs import Graph
from greenroom_adapters.zep.journal.jobs import State
from greenroom_adapters.zep.journal.threads import Thread

Json = dict[str, Any]


def done(what: str) -> Json:
    return {"message": what}


def shown(journal: Journal, record: Record) -> Json:
    if isinstance(record, Node):
        own = _node(record)
    elif isinstance(record, Edge):
        own = _edge(journal, record)
    else:
        own = _episode(journal, record)
    return {"uuid": record.uuid, "created_at": stamp(record.created_at), **own}


def all_shown(journal: Journal, records: Iterable[Record]) -> list[Json]:
    return [shown(journal, record) for record in records]


def shown_graph(graph: Graph) -> Json:
    own = ("id", "uuid", "created_at", "time_zone")
    common = {name: getattr(graph, name) for name in own} | graph.address
    if graph.profile:
        return common | asdict(graph.profile) | {"graph_uuid": graph.uuid}
    return common | {"name": graph.name, "description": graph.description}


def shown_thread(journal: Journal, thread: Thread) -> Json:
    user = journal.graphs.numbered(thread.graph)
    own = ("uuid", "thread_id", "created_at", "updated_at")
    owner = {"user_id": user.graph_id, "user_uuid": user.uuid, "graph_uuid": user.uuid}
    return {name: getattr(thread, name) for name in own} | owner


def shown_message(journal: Journal, message: Episode) -> Json:
    episode = shown(journal, message)
    own = ("uuid", "created_at", "content", "metadata", "processed", "status", "error")
    return {name: episode[name] for name in own} | {"role": message.role, "name": message.sender}


def labels(node: Node) -> list[str]:
    return list(dict.fromkeys(["Entity", *node.types]))


def _node(node: Node) -> Json:
    return {
        "name": node.name,
        "labels": labels(node),
        "summary": node.summary,
        "attributes": node.attributes,
    }


def _edge(journal: Journal, edge: Edge) -> Json:
    ends: Json = {}
    for end, uuid in (("source", edge.source), ("target", edge.target)):
        if node := journal.records.find(Node, uuid):
            ends |= {f"{end}_node_name": node.name, f"{end}_node_labels": labels(node)}
    return {
        **ends,
        "name": edge.name,
        "fact": edge.fact,
        "source_node_uuid": edge.source,
        "target_node_uuid": edge.target,
        "episodes": list(edge.episodes),
        "attributes": edge.attributes,
        "valid_at": edge.valid_at and stamp(edge.valid_at),
        "invalid_at": edge.invalid_at and stamp(edge.invalid_at),
        "expired_at": edge.expired_at and stamp(edge.expired_at),
    }


def _episode(journal: Journal, episode: Episode) -> Json:
    job = journal.jobs.get(episode.uuid)
    return {
        "content": episode.content,
        "source": episode.source,
        "source_description": episode.source_description,
        "metadata": episode.metadata,
        "processed": job.state == State.SUCCEEDED,
        "task_id": job.task,
        "document_id": episode.document,
        "thread_id": episode.thread and journal.threads.id_of(episode.thread),
        "role": episode.sender,
        "role_type": episode.role,
        # Greenroom's own. The official client keeps fields that it does not know.
        "status": job.state,
        "error": job.error,
        "dropped_names": list(episode.dropped_names),
    }
