"""Who speaks in a thread, and the node that stands for a graph's user."""

from dataclasses import replace
from datetime import datetime
from uuid import UUID, uuid5

from greenroom_adapters.graph.records import Episode, Node
from greenroom_adapters.zep.journal.connection import Journal
from greenroom_adapters.zep.journal.graphs import Graph
from greenroom_simulation.text import one_line, words

_NAMELESS = "User"


def uuid_of_user(graph: Graph) -> str:
    return str(uuid5(UUID(graph.uuid), "user"))


def user_node(journal: Journal, graph: Graph) -> Node:
    """As it is stored, or else as it will be, and up to date with the user's profile."""
    assert graph.profile is not None
    profile, uuid = graph.profile, uuid_of_user(graph)
    node = journal.records.find(Node, uuid) or Node(
        uuid, _NAMELESS, datetime.fromisoformat(graph.created_at), ("User", "Person"), person=True
    )
    given = {name: getattr(profile, name) for name in ("first_name", "last_name", "email")}
    attributes = node.attributes | given | graph.address
    return replace(
        node,
        name=profile.name or _NAMELESS,
        attributes={name: value for name, value in attributes.items() if value},
    )


def speaker(graph: Graph, episode: Episode) -> str | None:
    """Of a thread's message. No name, or any form of the user's, stands for the user."""
    if not (episode.role and graph.profile):
        return None
    sender, user = one_line(episode.sender or ""), graph.profile.name
    given, own = set(words(sender)), set(words(user))
    is_theirs = (
        given <= own or (own and own <= given) or sender in (graph.graph_id, graph.profile.email)
    )
    if episode.role == "user" and is_theirs:
        return user or _NAMELESS
    return sender or episode.role.capitalize()


def names_of_user(graph: Graph, episode: Episode) -> list[str]:
    """In lower case. A user with no name is whoever speaks in that role."""
    assert graph.profile is not None
    names = [graph.profile.name or _NAMELESS]
    if episode.role == "user" and not graph.profile.name:
        names.append(speaker(graph, episode) or _NAMELESS)
    return [name.casefold() for name in names]
