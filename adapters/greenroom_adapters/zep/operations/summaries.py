"""The summaries of threads and of documents."""

from collections.abc import Sequence
from typing import Literal
from uuid import UUID, uuid5

from greenroom_adapters.graph.records import Episode
from greenroom_adapters.zep.errors import NotFound
from greenroom_adapters.zep.fields import Body, Count
from greenroom_adapters.zep.journal.clock import stamp
from greenroom_adapters.zep.journal.graphs import Graph
from greenroom_adapters.zep.journal.records import Order
from greenroom_adapters.zep.operations.paging import Direction, Page, paged
from greenroom_adapters.zep.operations.threads import opened
from greenroom_adapters.zep.replies import Json
from greenroom_adapters.zep.service import Service
from greenroom_adapters.zep.summaries import summary_of
from greenroom_simulation.tasks import together
from greenroom_simulation.text import has_words

_A_PAGE = 20


class Listing(Body):
    unsupported = ("filters", "uuid_cursor")
    limit: Count = _A_PAGE
    cursor: str = ""
    order_by: Order = "uuid"
    direction: Direction = "desc"


async def of_thread(service: Service, thread_id: str) -> Json:
    thread, graph = opened(service, thread_id)
    held = [e for e in service.journal.records.received_in(graph, thread.uuid) if _counts(e)]
    if not held:
        raise NotFound(f"The thread {thread_id} has no messages yet, and so no summary.")
    return await _summarised(service, graph, held)


async def page(
    kind: Literal["thread", "document"], service: Service, asked: Listing, **address: str
) -> Page[Json]:
    graph, parts = service.graph(**address), dict[str, list[Episode]]()
    for episode in service.journal.received(graph):
        if (part := getattr(episode, kind)) and _counts(episode):
            parts.setdefault(part, []).append(episode)

    def place(held: Sequence[Episode]) -> tuple[str, str]:
        uuid = _uuid(graph, held)
        return uuid if asked.order_by == "uuid" else stamp(held[0].created_at), uuid

    found = paged(parts.values(), place, asked.direction, asked.cursor, min(asked.limit, _A_PAGE))
    written = await together(_summarised(service, graph, held) for held in found.items)
    return Page(written, found.next_cursor)


def _counts(episode: Episode) -> bool:
    return has_words(episode.content) and not episode.is_ignored


def _uuid(graph: Graph, episodes: Sequence[Episode]) -> str:
    return str(uuid5(UUID(graph.uuid), f"summary of {episodes[0].part_of}"))


async def _summarised(service: Service, graph: Graph, episodes: Sequence[Episode]) -> Json:
    return {
        "uuid": _uuid(graph, episodes),
        "summary": await summary_of(service, graph, episodes),
        "thread_id": service.journal.threads.id_of(episodes[0].thread),
        "document_id": episodes[0].document,
        "created_at": stamp(episodes[0].created_at),
        "last_summarized_at": stamp(),
        "last_summarized_episode_valid_at": stamp(episodes[-1].created_at),
    }
