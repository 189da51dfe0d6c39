"""A run as one agent lived it."""

from collections.abc import Iterator
from dataclasses import dataclass

from greenroom_simulation.analysis.history import History
from greenroom_simulation.events import Event
from greenroom_simulation.mind.state import Temper
from greenroom_simulation.world import World


@dataclass(frozen=True)
class Entry:
    event: Event
    own: bool
    """False for something done or told to the agent."""
    temper: Temper
    """Just afterwards."""


def diary(history: History, agent: int) -> Iterator[Entry]:
    world = World(history.run, history.scene)
    for event in history.replay(world):
        if agent in (event.agent, *event.informs):
            yield Entry(event, event.agent == agent, world.tempers.of(agent, event.round))
