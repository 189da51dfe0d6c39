"""Accepting episodes. Each is on disk before the reply, and is processed later."""

from typing import Literal, Self
from uuid import uuid4

from pydantic import Field, model_validator
from pydantic_core import from_json

from greenroom_adapters.graph.records import Episode
from greenroom_adapters.zep.errors import Conflict
from greenroom_adapters.zep.fields import Body, Data, Name, Prose, Time, Values
from greenroom_adapters.zep.journal.clock import now
from greenroom_adapters.zep.journal.connection import Journal
from greenroom_adapters.zep.journal.graphs import Graph
from greenroom_adapters.zep.journal.jobs import State
from greenroom_adapters.zep.replies import Json, shown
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

    def episode(self, type: DataType) -> Episode:
        return Episode(
            str(uuid4()), self.data, self.created_at, type, self.source_description, self.metadata
        )


class _Typed(Content):
    type: DataType

    @model_validator(mode="after")
    def _of_its_type(self) -> Self:
        return self.checked(self.type)


class _Addressed(Body):
    unsupported = ("user_id",)
    graph_id: Name
    strict_ontology: bool = False


class One(_Addressed, _Typed):
    pass


class Several(_Addressed):
    episodes: list[_Typed] = Field(min_length=1, max_length=MOST_AT_ONCE)


async def add(service: Service, asked: One) -> Json:
    return _accept(service, asked, [asked.episode(asked.type)])[0]


async def add_batch(service: Service, asked: Several) -> list[Json]:
    return _accept(service, asked, [each.episode(each.type) for each in asked.episodes])


def _accept(service: Service, asked: _Addressed, episodes: list[Episode]) -> list[Json]:
    journal, graph = service.journal, service.graph(asked.graph_id)
    with journal.transaction():
        task = journal.jobs.open_task("add")
        for episode in episodes:
            draft(journal, graph, episode, task, asked.strict_ontology)
        journal.jobs.start(task)
    service.worker.wake(graph)
    return [shown(journal, episode) for episode in episodes]


def draft(
    journal: Journal, graph: Graph, episode: Episode, task: str, strict: bool = False
) -> None:
    journal.records.put(graph, episode, None, None)
    journal.jobs.add(episode.uuid, task, graph, strict)


async def retry(service: Service, uuid: str) -> Json:
    graph, episode = service.locate(Episode, uuid)
    if (state := service.journal.jobs.get(uuid).state) != State.FAILED:
        raise Conflict(f"Only a failed episode can be retried, and this one is {state}.")
    return _again(service, graph, [episode.uuid])[0]


async def retry_all(service: Service, graph_id: str) -> Json:
    graph = service.graph(graph_id)
    failed = service.journal.jobs.of_graph(graph, State.FAILED)
    return {"episodes": _again(service, graph, [job.episode for job in failed])}


def _again(service: Service, graph: Graph, uuids: list[str]) -> list[Json]:
    journal = service.journal
    with journal.transaction():
        journal.jobs.enqueue(uuids)
    service.worker.wake(graph)
    return [shown(journal, journal.records.get(Episode, uuid)) for uuid in uuids]
