"""Threads. A message is an episode of the user's graph."""

from collections.abc import Collection
from typing import Literal
from uuid import uuid4

from pydantic import Field

from greenroom_adapters.graph.records import Episode
from greenroom_adapters.zep import context
from greenroom_adapters.zep.errors import NotFound
from greenroom_adapters.zep.fields import (
    Body,
    Count,
    Id,
    Name,
    Numbered,
    Offset,
    Role,
    Time,
    Values,
)
from greenroom_adapters.zep.journal.clock import now
from greenroom_adapters.zep.journal.graphs import Graph
from greenroom_adapters.zep.journal.threads import Thread
from greenroom_adapters.zep.operations import editing
from greenroom_adapters.zep.operations.adding import MOST_AT_ONCE, accept
from greenroom_adapters.zep.replies import Json, done, shown, shown_message, shown_thread
from greenroom_adapters.zep.service import Service


class Create(Body):
    thread_id: Id
    user_id: Name


class Listing(Numbered):
    order_by: Literal["created_at", "updated_at", "user_id", "thread_id"] = "created_at"


class Message(Body):
    role: Role
    content: str = Field(max_length=50_000)
    name: str | None = Field(None, max_length=500)
    created_at: Time = Field(default_factory=now)
    metadata: Values = Field(default_factory=dict)
    processed: bool = False
    uuid: str | None = None
    status: str | None = None
    error: str | None = None
    """These four have no effect. A message that was read from a thread has them."""

    def episode(self, thread: Thread, ignored: Collection[str]) -> Episode:
        return Episode(
            str(uuid4()),
            self.content,
            self.created_at,
            "message",
            metadata=self.metadata,
            thread=thread.uuid,
            role=self.role,
            sender=self.name,
            is_ignored=self.role in ignored or not self.content.strip(),
        )


class Messages(Body):
    messages: list[Message] = Field(min_length=1, max_length=MOST_AT_ONCE)
    ignore_roles: list[Role] = Field(default_factory=list)
    return_context: bool = False
    strict_ontology: bool = False


class Reading(Body):
    limit: Count | None = None
    cursor: Offset = 0
    lastn: Count | None = None


class Context(Body):
    unsupported = ("minRating",)
    template_id: Name | None = None
    mode: Literal["basic", "summary"] = "basic"
    """As on the hosted service, it has no effect."""


def opened(service: Service, thread_id: str) -> tuple[Thread, Graph]:
    thread = service.journal.threads.named(service.project, thread_id)
    return thread, service.store.open(service.journal.graphs.numbered(thread.graph))


async def create(service: Service, asked: Create) -> Json:
    journal = service.journal
    with journal.transaction():
        thread = journal.threads.create(service.find(user_id=asked.user_id), asked.thread_id)
    return shown_thread(journal, thread)


async def list_all(service: Service, asked: Listing) -> Json:
    journal = service.journal
    threads = [shown_thread(journal, t) for t in journal.threads.of_project(service.project)]
    page = asked.page(threads, lambda thread: thread[asked.order_by])
    return {"threads": page, "response_count": len(page), "total_count": len(threads)}


async def delete(service: Service, thread_id: str) -> Json:
    """With its messages, and what only they gave to the graph."""
    journal, (thread, graph) = service.journal, opened(service, thread_id)
    await editing.erase(
        service,
        graph,
        lambda: journal.records.episodes_in(graph, thread.uuid),
        also=lambda: journal.threads.delete(thread),
    )
    return done("Deleted.")


async def add_messages(service: Service, asked: Messages, thread_id: str) -> Json:
    thread, graph = opened(service, thread_id)
    messages = [message.episode(thread, asked.ignore_roles) for message in asked.messages]
    block = None
    if asked.return_context:  # First, so that a request that fails has added nothing.
        before = service.journal.records.received_in(graph, thread.uuid, context.QUERY_MESSAGES)
        block = await context.for_thread(service, graph, [*before, *messages])
        service.journal.threads.by_uuid(service.project, thread.uuid)
    task = accept(service, graph, messages, asked.strict_ontology)
    return {"context": block, "message_uuids": [m.uuid for m in messages], "task_id": task}


async def messages(service: Service, asked: Reading, thread_id: str) -> Json:
    """The oldest first. A cursor is how many to skip."""
    thread, graph = opened(service, thread_id)
    held = service.journal.records.received_in(graph, thread.uuid)
    page = held[-asked.lastn :] if asked.lastn else held[asked.cursor :][: asked.limit]
    return {
        "messages": [shown_message(service.journal, message) for message in page],
        "row_count": len(page),
        "total_count": len(held),
        "thread_created_at": thread.created_at,
        "user_id": graph.graph_id,
        "user_uuid": graph.uuid,
    }


async def update_message(service: Service, asked: editing.EpisodeUpdate, uuid: str) -> Json:
    if not service.locate(Episode, uuid)[1].thread:
        raise NotFound(f"There is no message {uuid}.")
    await editing.update_episode(service, asked, uuid)
    return shown_message(service.journal, service.journal.records.get(Episode, uuid))


async def episodes(service: Service, thread_id: str) -> Json:
    thread, graph = opened(service, thread_id)
    held = service.journal.records.received_in(graph, thread.uuid)
    return {"episodes": [shown(service.journal, e) for e in held if not e.is_ignored]}


async def user_context(service: Service, asked: Context, thread_id: str) -> Json:
    journal, (thread, graph) = service.journal, opened(service, thread_id)
    template = asked.template_id and journal.templates.get(service.project, asked.template_id)
    last = journal.records.received_in(graph, thread.uuid, context.QUERY_MESSAGES)
    text = template.template if template else None
    return {"context": await context.for_thread(service, graph, last, text)}
