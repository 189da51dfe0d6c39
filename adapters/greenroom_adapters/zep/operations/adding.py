"""Accepting episodes. Each is on disk before the reply, and is processed later."""

from typing import Literal, Self
from uuid import uuid4

from pydantic import Field, model_validator
from pydantic_core import from_json

from greenroom_adapters.graph.records import Episode
from greenroom_adapters.zep.errors import Conflict
from greenroom_adapters.zep.fields import Addressed, Body, Data, Id, Prose, Time, Values
from greenroom_adapters.zep.journal.clock import now
from greenroom_adapters.zep.journal.connection import Journal
from greenroom_adapters.zep.journal.graphs import Graph
from greenroom_adapters.zep.journal.jobs import State
from greenroom_adapters.zep.replies import Json, all_shown
from greenroom_adapters.zep.service import Service

MOST_AT_ONCE = 500
DataType = Literal["text", "json", "message"]


class Content(Body):
    data: Data
    created_at: Time = Field(default_factory=now)
    source_description: Prose = ""
    metadata: Values = Field(default_factory=dict)

    def checked(self, type: DataType) -> Self:
        if type == "json":
            try:
                from_json(self.data)
            except ValueError as error:
                raise ValueError(f"the type is json, but the data is not ({error})") from None
        return self

    def episode(self, type: DataType, document: str | None) -> Episode:
        given = self.data, self.created_at, type, self.source_description, self.metadata
        return Episode(str(uuid4()), *given, document=document)


class _Typed(Content):
    type: DataType

    @model_validator(mode="after")
    def _of_its_type(self) -> Self:
        return self.checked(self.type)


class _Addressed(Addressed):
    document_id: Id | None = None
    strict_ontology: bool = False


class One(_Addressed, _Typed):
    pass


class Several(_Addressed):
    episodes: list[_Typed] = Field(min_length=1, max_length=MOST_AT_ONCE)


async def add(service: Service, asked: One) -> Json:
    return _accept(service, asked, [asked.episode(asked.type, asked.document_id)])[0]


async def add_batch(service: Service, asked: Several) -> list[Json]:
    episodes = [each.episode(each.type, asked.document_id) for each in asked.episodes]
    return _accept(service, asked, episodes)


def _accept(service: Service, asked: _Addressed, episodes: list[Episode]) -> list[Json]:
    accept(service, service.graph(**asked.address), episodes, asked.strict_ontology)
    return all_shown(service.journal, episodes)


def accept(service: Service, graph: Graph, episodes: list[Episode], strict: bool) -> str:
    """Returns their task."""
    with service.journal.transaction():
        task = queue(service, graph, episodes, "add", strict)
    service.worker.wake(graph)
    return task


def queue(
    service: Service, graph: Graph, episodes: list[Episode], type: str, strict: bool = False
) -> str:
    task = service.journal.jobs.open_task(service.project, type)
    for episode in episodes:
        draft(service.journal, graph, episode, task, strict)
    service.journal.jobs.start(task)
    return task


def draft(journal: Journal, graph: Graph, episode: Episode, task: str, strict: bool) -> None:
    journal.records.put(graph, episode, None, None)
    journal.jobs.add(episode.uuid, task, graph, strict)
    if episode.thread:
        journal.threads.touch(episode.thread)


async def retry(service: Service, uuid: str) -> Json:
    graph, episode = service.locate(Episode, uuid)
    if (state := service.journal.jobs.get(uuid).state) != State.FAILED:
        raise Conflict(f"Only a failed episode can be retried, and this one is {state}.")
    return _again(service, graph, [episode.uuid])[0]


async def retry_all(service: Service, **address: str) -> Json:
    graph = service.graph(**address)
    failed = service.journal.jobs.of_graph(graph, State.FAILED)
    return {"episodes": _again(service, graph, [job.episode for job in failed])}


def _again(service: Service, graph: Graph, uuids: list[str]) -> list[Json]:
    journal = service.journal
    with journal.transaction():
        journal.jobs.enqueue(uuids)
    service.worker.wake(graph)
    return all_shown(journal, journal.records.find_all(Episode, uuids))
