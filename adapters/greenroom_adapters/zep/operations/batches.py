"""The batch API, and tasks."""

from dataclasses import replace
from itertools import islice
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from greenroom_adapters.graph.records import Episode
from greenroom_adapters.zep.errors import Conflict, NotFound, Refusal
from greenroom_adapters.zep.fields import (
    Addressed,
    Body,
    Count,
    Id,
    Name,
    Offset,
    Prose,
    Role,
    Values,
)
from greenroom_adapters.zep.journal.jobs import BATCH, Job, State, Task
from greenroom_adapters.zep.operations.adding import MOST_AT_ONCE, Content, DataType, draft
from greenroom_adapters.zep.operations.threads import Message, opened
from greenroom_adapters.zep.replies import Json, done
from greenroom_adapters.zep.service import Service

_MOST_ITEMS = 100_000


class _EpisodeItem(Addressed, Content):
    type: Literal["graph_episode"]
    data_type: DataType = "text"
    document_id: Id | None = None

    @model_validator(mode="after")
    def _of_its_type(self) -> Self:
        return self.checked(self.data_type)


class _MessageItem(Message):
    type: Literal["thread_message"]
    thread_id: Name
    source_description: Prose = ""
    document_id: Name | None = None
    """As on the hosted service, it has no effect."""


class Create(Body):
    metadata: Values = Field(default_factory=dict)
    ignore_roles: list[Role] = Field(default_factory=list)
    strict_ontology: bool = False


class Items(Body):
    items: list[Annotated[_EpisodeItem | _MessageItem, Field(discriminator="type")]] = Field(
        min_length=1, max_length=MOST_AT_ONCE
    )


class _Page(Body):
    limit: Count | None = None
    cursor: Offset | None = None


class Listing(_Page):
    status: (
        Literal[
            "draft", "invalid", "queued", "processing", "succeeded", "partial", "failed", "canceled"
        ]
        | None
    ) = None


class ItemListing(_Page):
    status: State | Literal["skipped"] | None = None


async def create(service: Service, asked: Create) -> Json:
    options = asked.model_dump(exclude={"metadata"})
    with service.journal.transaction():
        uuid = service.journal.jobs.open_task(service.project, BATCH, asked.metadata, options)
    return await get(service, uuid)


async def get(service: Service, uuid: str) -> Json:
    return _summary(_batch(service, uuid))


async def list_all(service: Service, asked: Listing) -> Json:
    tasks = service.journal.jobs.tasks(service.project, BATCH, asked.cursor or None)
    batches = (batch for batch in tasks if asked.status in (None, batch.status))
    page = list(islice(batches, asked.limit))
    return {
        "batches": list(map(_summary, page)),
        "next_cursor": page[-1].id if next(batches, None) else None,
    }


async def add(service: Service, asked: Items, uuid: str) -> list[Json]:
    journal, batch = service.journal, _draft(service, uuid)
    first, options = batch.states.total(), Create.model_validate(batch.options)
    if first + len(asked.items) > _MOST_ITEMS:
        raise Refusal(f"A batch holds {_MOST_ITEMS:,} items at most.")
    with journal.transaction():
        for item in asked.items:
            if isinstance(item, _MessageItem):
                thread, graph = opened(service, item.thread_id)
                episode = item.episode(thread, options.ignore_roles)
                episode = replace(episode, source_description=item.source_description)
            else:
                graph = service.graph(**item.address)
                episode = item.episode(item.data_type, item.document_id)
            draft(journal, graph, episode, uuid, options.strict_ontology)
    return [_item(service, job) for job in journal.jobs.of_task(uuid, first)]


async def process(service: Service, uuid: str) -> Json:
    journal = service.journal
    if not _draft(service, uuid).states:
        raise Refusal("The batch is empty. Fill it with batch.add.")
    with journal.transaction():
        journal.jobs.start(uuid)
    service.worker.resume()
    return await get(service, uuid)


async def list_items(service: Service, asked: ItemListing, uuid: str) -> Json:
    _batch(service, uuid)
    wanted = asked.limit or _MOST_ITEMS
    found = service.journal.jobs.of_task(uuid, asked.cursor or 0, asked.status, wanted + 1)
    return {
        "items": [_item(service, job) for job in found[:wanted]],
        "next_cursor": found[-1].sequence if found[wanted:] else None,
    }


async def delete(service: Service, uuid: str) -> Json:
    journal = service.journal
    _draft(service, uuid)
    async with service.scrubber.deleting(None, wait=True):
        with journal.transaction():
            for job in journal.jobs.of_task(uuid):
                journal.records.remove(job.episode, None)
            journal.jobs.drop_task(uuid)
    return done("Deleted.")


async def task(service: Service, uuid: str) -> Json:
    found = service.journal.jobs.task(service.project, uuid)
    total = found.states.total()
    status = task_status(found)
    reason = found.error or "An episode or its graph was deleted first."
    progress = f"{total - found.unfinished} of {total} episodes"
    return {
        "task_id": uuid,
        "type": found.type,
        "status": status,
        "started_at": found.started_at,
        "progress": {
            "stage": status,
            "message": f"{progress}. {found.error}" if found.error else progress,
        },
        "error": {"code": found.status, "message": reason} if status == "failed" else None,
        **_times(found),
    }


def task_status(task: Task) -> str:
    """A task has no partial state, and a caller must not take one for a success."""
    known = {"partial": "failed", "canceled": "failed", "draft": "pending"}
    return known.get(task.status, task.status)


def _batch(service: Service, uuid: str) -> Task:
    found = service.journal.jobs.task(service.project, uuid)
    if found.type != BATCH:
        raise NotFound(f"There is no batch {uuid}.")
    return found


def _draft(service: Service, uuid: str) -> Task:
    batch = _batch(service, uuid)
    if batch.started_at:
        raise Conflict(f"The batch {uuid} is no longer a draft: its status is {batch.status}.")
    return batch


def _times(task: Task) -> Json:
    ended = task.started_at and not task.unfinished
    return {
        "created_at": task.created_at,
        "updated_at": task.updated_at,
        "completed_at": task.updated_at if ended else None,
    }


def _summary(batch: Task) -> Json:
    states, total = batch.states, batch.states.total()
    return {
        "batch_id": batch.uuid,
        "status": batch.status,
        "metadata": batch.given,
        **Create.model_validate(batch.options).model_dump(exclude={"metadata"}),
        "item_count": total,
        "processed_at": batch.started_at,
        "progress": {
            "total_items": total,
            **{f"{state}_items": states[state] for state in State if state != State.DRAFT},
            "skipped_items": 0,
            "percent_complete": 100 * (total - batch.unfinished) / total if total else 0,
        },
        "error": batch.error,
        **_times(batch),
    }


def _item(service: Service, job: Job) -> Json:
    journal = service.journal
    episode = journal.records.find(Episode, job.episode)
    graph = journal.graphs.numbered(job.graph) if job.graph else None
    thread = episode and episode.thread
    return {
        "item_id": job.episode,
        "episode_uuid": job.episode,
        "source_uuid": job.episode,
        "kind": "thread_message" if thread else "graph_episode",
        **(graph.address if graph else {"graph_id": job.graph_id or None}),
        "graph_uuid": graph and graph.uuid,
        "thread_id": thread and journal.threads.id_of(thread),
        "thread_uuid": thread,
        "document_id": episode and episode.document,
        "sequence_index": job.sequence,
        "status": job.state,
        "error": {"message": job.error} if job.state == State.FAILED else None,
        "created_at": job.created_at,
        "updated_at": job.updated_at,
    }
