"""Graphs and users."""

from typing import Any, Literal

from pydantic import Field

from greenroom_adapters.zep.errors import NotFound, Refusal
from greenroom_adapters.zep.fields import Addressed, Body, Ids, Name
from greenroom_adapters.zep.journal.graphs import Graph
from greenroom_adapters.zep.operations import cloning, graphs, users
from greenroom_adapters.zep.replies import Json, shown_graph, shown_thread
from greenroom_adapters.zep.service import Service
from greenroom_adapters.zep.v4.replies import (
    finished,
    graph_reply,
    record_reply,
    task_reply,
    unnamed,
)
from greenroom_adapters.zep.v4.requests import Given, Paging


class Listing(Paging):
    search: str = ""


class Lookup(Addressed):
    thread_id: Name | None = None


class Lookups(Body):
    graphs: Ids = Field(default_factory=list)
    users: Ids = Field(default_factory=list)
    threads: Ids = Field(default_factory=list)


async def create_graph(service: Service, asked: Given) -> Json:
    made = await graphs.create(service, graphs.Update.model_validate(asked.passed()))
    return graph_reply(service.find(made["graph_id"]))


async def get_graph(service: Service, graph: Graph) -> Json:
    return graph_reply(graph)


async def update_graph(service: Service, asked: graphs.Update, graph: Graph) -> Json:
    await graphs.update(service, asked, **graph.address)
    return graph_reply(service.find(**graph.address))


async def list_graphs(service: Service, asked: Listing) -> Json:
    held = service.journal.graphs.of_project(service.project, users=False)
    texts = {g: f"{g.graph_id} {g.name or ''} {g.description or ''}".casefold() for g in held}
    return asked.page((graph_reply(g) for g in held if asked.search.casefold() in texts[g]), "name")


async def delete_graph(service: Service, graph: Graph) -> Json:
    if graph.profile:
        raise Refusal("That is a user's graph. Delete the user with user.delete.")
    await graphs.delete(service, **graph.address)
    return await finished(service, "delete_graph")


async def clone(service: Service, graph: Graph) -> Json:
    source = {f"source_{name}": id for name, id in graph.address.items()}
    made = await cloning.clone(service, cloning.Clone.model_validate(source))
    task = await task_reply(service, made.pop("task_id"))
    return {"graph": graph_reply(service.find(**made)), "task": task}


async def warm(service: Service, graph: Graph) -> Json:
    await graphs.warm(service, **graph.address)
    return await finished(service, "warm")


async def create_user(service: Service, asked: Given) -> Json:
    body = users.Add if "user_id" in asked.passed() else users.Update
    return unnamed(await users.add(service, body.model_validate(asked.passed())))


async def get_user(service: Service, user: Graph) -> Json:
    return unnamed(shown_graph(user))


async def update_user(service: Service, asked: users.Update, user: Graph) -> Json:
    return unnamed(await users.update(service, asked, user.graph_id))


async def list_users(service: Service, asked: Listing) -> Json:
    page = asked.page(users.matching(service, asked.search), "user_id", "email")
    return page | {"items": [*map(unnamed, page["items"])]}


async def delete_user(service: Service, user: Graph) -> Json:
    await graphs.delete(service, **user.address)
    return await finished(service, "delete_user")


async def user_node(service: Service, user: Graph) -> Json:
    return record_reply(service, user, (await users.node(service, user.graph_id))["node"])


async def look_up(
    kind: Literal["graph", "user", "thread"], service: Service, asked: Lookup
) -> Json:
    if len(asked.model_fields_set) != 1 or (kind == "thread" and not asked.thread_id):
        raise Refusal(f"Give one id, such as {kind}_id.")
    journal = service.journal
    if not asked.thread_id:
        graph = service.find(**asked.address)
    else:
        thread = journal.threads.named(service.project, asked.thread_id)
        if kind == "thread":
            return unnamed(shown_thread(journal, thread))
        graph = journal.graphs.numbered(thread.graph)
    if kind == "user" and not graph.profile:
        raise NotFound(f"The graph {graph.graph_id} is no user's.")
    return unnamed(shown_graph(graph)) if kind == "user" else graph_reply(graph)


async def look_up_all(service: Service, asked: Lookups) -> Json:
    journal, project = service.journal, service.project
    found: list[tuple[str, str, Any]] = [
        *(("user", id, journal.graphs.find(project, id, is_user=True)) for id in asked.users),
        *(("thread", id, journal.threads.find(project, id)) for id in asked.threads),
        *(("graph", id, journal.graphs.find(project, id, is_user=False)) for id in asked.graphs),
    ]
    return {
        "items": [
            {"resource_type": kind, "legacy_id": id, "found": bool(it), "uuid": it and it.uuid}
            for kind, id, it in found
        ]
    }
