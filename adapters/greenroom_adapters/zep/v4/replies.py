"""The operations' replies, as version 4 reads them. Fields that it does not know stay in."""

from greenroom_adapters.graph.records import Episode
from greenroom_adapters.zep.journal.graphs import Graph
from greenroom_adapters.zep.operations import batches
from greenroom_adapters.zep.replies import Json, shown_graph
from greenroom_adapters.zep.service import Service
from greenroom_adapters.zep.v4.requests import rename


def _owned(graph: Graph) -> Json:
    return {"graph_uuid": graph.uuid, "user_uuid": graph.uuid if graph.profile else None}


def graph_reply(graph: Graph) -> Json:
    own = {"name": graph.name, "type": "user" if graph.profile else "graph"}
    return unnamed(shown_graph(graph)) | own | _owned(graph)


def unnamed(reply: Json) -> Json:
    """Without the id of one that was given none."""
    ids = ("graph_id", "user_id", "thread_id")
    return {k: v for k, v in reply.items() if k not in ids or v != reply["uuid"]}


def record_reply(service: Service, graph: Graph, shown: Json) -> Json:
    records, uuid = service.journal.records, shown["uuid"]
    if "fact" in shown:
        return rename(shown, episodes="episode_uuids") | _owned(graph)
    if "labels" in shown:
        own = {
            "episode_uuids": records.mentions(uuid),
            "episode_uuids_truncated": False,
            "degree": records.degree(uuid),
        }
        return shown | own | _owned(graph)
    episode = records.find(Episode, uuid)
    shown = rename(shown, role="role_name", role_type="role")
    return message_reply(episode.thread if episode else None, shown) | _owned(graph)


def message_reply(thread: str | None, shown: Json) -> Json:
    role = None if shown["role"] == "norole" else shown["role"]
    return shown | {"role": role, "thread_uuid": thread, "reference_time": shown["created_at"]}


def batch_reply(shown: Json) -> Json:
    return rename(shown, batch_id="uuid")


def item_reply(shown: Json) -> Json:
    user = shown["graph_uuid"] if "user_id" in shown else None
    return rename(shown, item_id="uuid", kind="type") | {"user_uuid": user}


async def task_reply(service: Service, uuid: str) -> Json:
    return rename(await batches.task(service, uuid), task_id="uuid")


async def finished(service: Service, type: str) -> Json:
    """For what the hosted service does later, and is done here at once."""
    with service.journal.transaction():
        uuid = service.journal.jobs.open_task(service.project, type)
    return {"task": await task_reply(service, uuid)}
