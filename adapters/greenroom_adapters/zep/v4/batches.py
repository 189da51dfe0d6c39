"""Batches and tasks."""

from itertools import islice

from greenroom_adapters.zep.fields import Body, Count, Name, Offset
from greenroom_adapters.zep.operations import batches
from greenroom_adapters.zep.replies import Json
from greenroom_adapters.zep.service import Service
from greenroom_adapters.zep.v4.replies import batch_reply, item_reply, task_reply
from greenroom_adapters.zep.v4.requests import Given


class _Item(Given):
    graph_uuid: Name | None = None
    user_uuid: Name | None = None
    thread_uuid: Name | None = None


class Items(Body):
    items: list[_Item]


class TaskListing(Body):
    page_size: Count = 50
    cursor: Offset | None = None
    status: str | None = None
    type: str | None = None


async def create(service: Service, asked: batches.Create) -> Json:
    return batch_reply(await batches.create(service, asked))


async def get(service: Service, uuid: str) -> Json:
    return batch_reply(await batches.get(service, uuid))


async def list_all(service: Service, asked: Given) -> Json:
    given = batches.Listing.model_validate({"limit": 50} | asked.passed(page_size="limit"))
    found = await batches.list_all(service, given)
    return _page([*map(batch_reply, found["batches"])], found["next_cursor"])


async def add(service: Service, asked: Items, uuid: str) -> Json:
    journal, items = service.journal, []
    for item in asked.items:
        given = item.passed(reference_time="created_at")
        if item.thread_uuid:
            thread = journal.threads.by_uuid(service.project, item.thread_uuid)
            given = {"role": "norole", "thread_id": thread.thread_id} | given
        if item.graph_uuid:
            given |= journal.graphs.by_uuid(service.project, item.graph_uuid).address
        if item.user_uuid:
            given |= service.user(item.user_uuid).address
        items.append(given)
    added = await batches.add(service, batches.Items.model_validate({"items": items}), uuid)
    return {"items": [*map(item_reply, added)], "rejected_items": []}


async def list_items(service: Service, asked: Given, uuid: str) -> Json:
    given = batches.ItemListing.model_validate({"limit": 50} | asked.passed(page_size="limit"))
    found = await batches.list_items(service, given, uuid)
    return _page([*map(item_reply, found["items"])], found["next_cursor"])


async def process(service: Service, uuid: str) -> Json:
    batch = batch_reply(await batches.process(service, uuid))
    return {"batch": batch, "task": await task_reply(service, uuid)}


async def tasks(service: Service, asked: TaskListing) -> Json:
    held = service.journal.jobs.tasks(service.project, asked.type, asked.cursor)
    wanted = (task for task in held if asked.status in (None, batches.task_status(task)))
    page = list(islice(wanted, asked.page_size))
    items = [await task_reply(service, task.uuid) for task in page]
    return _page(items, page[-1].id if next(wanted, None) else None)


def _page(items: list[Json], cursor: int | None) -> Json:
    return {"items": items, "next_cursor": None if cursor is None else str(cursor)}
