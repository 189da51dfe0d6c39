"""Records as the official client reads them. A list or a summary is never null."""

from datetime import datetime
from typing import Any

from greenroom_adapters.graph.records import Edge, Episode, Node, Record
from greenroom_adapters.zep.journal.clock import stamp
from greenroom_adapters.zep.journal.connection import Journal
from greenroom_adapters.zep.journal.jobs import State

Json = dict[str, Any]


def done(what: str) -> Json:
    return {"message": what}


def shown(journal: Journal, record: Record) -> Json:
    if isinstance(record, Node):
        own = _node(record)
    elif isinstance(record, Edge):
        own = _edge(record)
    else:
        own = _episode(journal, record)
    return {"uuid": record.uuid, "created_at": stamp(record.created_at), **own}


def labels(node: Node) -> list[str]:
    return list(dict.fromkeys(["Entity", *node.types]))


def _node(node: Node) -> Json:
    return {
        "name": node.name,
        "labels": labels(node),
        "summary": node.summary,
        "attributes": node.attributes,
    }


def _edge(edge: Edge) -> Json:
    return {
        "name": edge.name,
        "fact": edge.fact,
        "source_node_uuid": edge.source,
        "target_node_uuid": edge.target,
        "episodes": list(edge.episodes),
        "attributes": edge.attributes,
        "valid_at": _time(edge.valid_at),
        "invalid_at": _time(edge.invalid_at),
        "expired_at": _time(edge.expired_at),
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
        # Greenroom's own. The official client keeps fields that it does not know.
        "status": job.state,
        "error": job.error,
    }


def _time(time: datetime | None) -> str | None:
    return stamp(time) if time else None
