"""What a study schedules or injects: opening posts, statements, news and rumours."""

import random
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from greenroom_simulation.actions import POST
from greenroom_simulation.arbiter import numbered
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.events import Event, Origin
from greenroom_simulation.world import World


class Choice(StrEnum):
    BEST_CONNECTED = "best_connected"
    LEAST_CONNECTED = "least_connected"
    RANDOM = "random"


@dataclass(frozen=True)
class ScheduledEvent:
    round: int
    """0 for an opening post."""
    origin: Origin
    text: str
    agents: tuple[int, ...] = ()
    """The author, or those who hear a rumour. With none, they are chosen as below."""
    choice: Choice = Choice.RANDOM
    count: int = 1
    segment: str | None = None
    """Where to choose from. None is the whole public."""
    platform: str | None = None
    """None is the study's first."""


def announce(world: World, scheduled: Iterable[ScheduledEvent]) -> list[Event]:
    """The events for what is due, in the order given."""
    random = world.run.chance(world.round, None, "happenings")
    return numbered(world, [_event(world, event, random) for event in scheduled])


def _event(world: World, event: ScheduledEvent, random: random.Random) -> Event:
    origin = event.origin
    agents = () if origin is Origin.NEWS else event.agents or _chosen(world, event, random)
    rumour = origin is Origin.RUMOUR
    platform = event.platform or (world.rules.open_platforms or world.rules.platforms)[0]
    masked = origin is Origin.OPENING and world.arenas[platform].masks(world.agents[agents[0]])
    return Event(
        world.round,
        platform,
        agents[0] if agents and not rumour else None,
        POST.name,
        event.text,
        origin=origin,
        told=agents if rumour else (),
        pseudonymous=masked,
    )


def pool(agents: Iterable[Agent], segment: str | None) -> list[int]:
    if segment is None:
        return [agent.id for agent in agents if not agent.stakeholder]
    return [agent.id for agent in agents if agent.segment.casefold() == segment.casefold()]


def _chosen(world: World, event: ScheduledEvent, random: random.Random) -> tuple[int, ...]:
    candidates = pool(world.agents, event.segment)
    random.shuffle(candidates)  # Which also breaks ties in connection.
    if event.choice is not Choice.RANDOM:
        best = event.choice is Choice.BEST_CONNECTED
        candidates.sort(key=world.network.audiences().__getitem__, reverse=best)
    return tuple(sorted(candidates[: event.count]))
