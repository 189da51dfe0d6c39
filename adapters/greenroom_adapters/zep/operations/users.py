"""Users. Each is a graph with a profile, so getting, warming and deleting one is as for a graph."""

from dataclasses import replace
from typing import Literal

from greenroom_adapters.graph.records import Node
from greenroom_adapters.zep.fields import Body, Id, Numbered, Prose, Values, Zone
from greenroom_adapters.zep.journal.clock import stamp
from greenroom_adapters.zep.journal.graphs import Graph, Profile
from greenroom_adapters.zep.operations.editing import merged
from greenroom_adapters.zep.replies import Json, shown, shown_graph, shown_thread
from greenroom_adapters.zep.service import Service
from greenroom_adapters.zep.speakers import user_node, uuid_of_user
from greenroom_adapters.zep.store import Change
from greenroom_adapters.zep.summaries import summarised_user


class Update(Body):
    unsupported = ("fact_rating_instruction", "content_policy")
    clearable = ("time_zone",)
    first_name: Prose | None = None
    last_name: Prose | None = None
    email: Prose | None = None
    metadata: Values | None = None
    disable_default_ontology: bool | None = None
    time_zone: Zone | None = None


class Add(Update):
    user_id: Id


class Listing(Numbered):
    search: str = ""
    order_by: Literal["created_at", "user_id", "email"] = "created_at"


async def add(service: Service, asked: Update) -> Json:
    """Version 4 need give no id."""
    id = asked.user_id if isinstance(asked, Add) else None
    with service.journal.transaction():
        user = service.journal.graphs.create(service.project, id, Profile())
        return shown_graph(_updated(service, user, asked))


async def update(service: Service, asked: Update, user_id: str) -> Json:
    with service.journal.transaction():
        user = _updated(service, service.find(user_id=user_id), asked)
    if service.journal.records.find(Node, uuid_of_user(user)):
        await _store_node(service, user)
    return shown_graph(user)


def _updated(service: Service, user: Graph, asked: Update) -> Graph:
    assert user.profile is not None
    given = asked.model_dump(exclude_unset=True, exclude={"user_id"})
    zone = given.pop("time_zone", user.time_zone)
    given["metadata"] = merged(user.profile.metadata, asked.metadata or {})
    user = replace(user, time_zone=zone, profile=replace(user.profile, **given, updated_at=stamp()))
    service.journal.graphs.update(user)
    service.journal.graphs.next_revision(user)  # So that a plan under way is made again.
    return user


def matching(service: Service, search: str) -> list[Json]:
    users = map(shown_graph, service.journal.graphs.of_project(service.project, users=True))
    texts = ("user_id", "first_name", "last_name", "email")
    return [u for u in users if search.casefold() in " ".join(u[t] or "" for t in texts).casefold()]


async def list_all(service: Service, asked: Listing) -> Json:
    users = matching(service, asked.search)
    page = asked.page(users, lambda user: user[asked.order_by])
    return {"users": page, "row_count": len(page), "total_count": len(users)}


async def node(service: Service, user_id: str) -> Json:
    user = service.graph(user_id=user_id)
    if not service.journal.records.find(Node, uuid_of_user(user)):
        await _store_node(service, user)
    return {"node": shown(service.journal, await summarised_user(service, user))}


async def _store_node(service: Service, user: Graph) -> None:
    """It needs the embedder, so it is not made with the user."""

    def plan() -> Change:
        return Change([user_node(service.journal, service.journal.graphs.numbered(user.id))])

    await service.change(user, plan)


async def threads(service: Service, user_id: str) -> list[Json]:
    held = service.journal.threads.of_user(service.find(user_id=user_id))
    return [shown_thread(service.journal, thread) for thread in held]
