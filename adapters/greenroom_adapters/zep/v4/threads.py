"""Threads and their messages."""

from greenroom_adapters.graph.records import Episode
from greenroom_adapters.zep.errors import NotFound
from greenroom_adapters.zep.fields import Body, Name
from greenroom_adapters.zep.journal.threads import Thread
from greenroom_adapters.zep.operations import editing, summaries, threads
from greenroom_adapters.zep.replies import Json, shown_message, shown_thread
from greenroom_adapters.zep.service import Service
from greenroom_adapters.zep.v4.replies import (
    finished,
    message_reply,
    record_reply,
    task_reply,
    unnamed,
)
from greenroom_adapters.zep.v4.requests import Given, Paging


class Create(Body):
    user_uuid: Name


class Listing(Paging):
    user_uuid: Name | None = None


class Messages(Given):
    messages: list[Given]


async def create(service: Service, asked: Create) -> Json:
    journal = service.journal
    with journal.transaction():
        thread = journal.threads.create(service.user(asked.user_uuid), None)
    return await get(service, thread)


async def get(service: Service, thread: Thread) -> Json:
    return unnamed(shown_thread(service.journal, thread))


async def list_all(service: Service, asked: Listing) -> Json:
    held, user = service.journal.threads, asked.user_uuid and service.user(asked.user_uuid)
    found = held.of_user(user) if user else held.of_project(service.project)
    return asked.page([await get(service, thread) for thread in found], "updated_at")


async def delete(service: Service, thread: Thread) -> Json:
    await threads.delete(service, thread.thread_id)
    return await finished(service, "delete_thread")


async def add_messages(service: Service, asked: Messages, thread: Thread) -> Json:
    messages = [{"role": "norole"} | m.passed(reference_time="created_at") for m in asked.messages]
    given = threads.Messages.model_validate(asked.passed() | {"messages": messages})
    added = await threads.add_messages(service, given, thread.thread_id)
    return {
        "context": added["context"],
        "messages": [await message(service, thread, uuid) for uuid in added["message_uuids"]],
        "task": await task_reply(service, added["task_id"]),
    }


async def message(service: Service, thread: Thread, uuid: str) -> Json:
    if (found := service.locate(Episode, uuid)[1]).thread != thread.uuid:
        raise NotFound(f"There is no message {uuid} in this thread.")
    return message_reply(thread.uuid, shown_message(service.journal, found))


async def update_message(
    service: Service, asked: editing.EpisodeUpdate, thread: Thread, uuid: str
) -> Json:
    await message(service, thread, uuid)
    return message_reply(thread.uuid, await threads.update_message(service, asked, uuid))


async def messages(service: Service, asked: Paging, thread: Thread) -> Json:
    held = (await threads.messages(service, threads.Reading(), thread.thread_id))["messages"]
    return asked.in_turn([message_reply(thread.uuid, each) for each in held])


async def episodes(service: Service, asked: Paging, thread: Thread) -> Json:
    graph = service.journal.graphs.numbered(thread.graph)
    held = (await threads.episodes(service, thread.thread_id))["episodes"]
    return asked.in_turn([record_reply(service, graph, episode) for episode in held])


async def context(service: Service, asked: Given, thread: Thread) -> Json:
    given = threads.Context.model_validate(asked.passed(template_uuid="template_id"))
    return await threads.user_context(service, given, thread.thread_id)


async def summary(service: Service, thread: Thread) -> Json:
    return await summaries.of_thread(service, thread.thread_id) | {"thread_uuid": thread.uuid}
