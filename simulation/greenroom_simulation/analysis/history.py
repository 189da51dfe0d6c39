"""A finished run, indexed for analysis."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from enum import StrEnum
from statistics import fmean

from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.events import Action, Event
from greenroom_simulation.polls import Reading
from greenroom_simulation.world import Run

UNDECIDED_BAND = (0.4, 0.6)


class Camp(StrEnum):
    OPPONENTS = "opponents"
    SUPPORTERS = "supporters"
    UNDECIDED = "undecided"

    @classmethod
    def of(cls, support: float) -> "Camp":
        low, high = UNDECIDED_BAND
        return (
            cls.OPPONENTS if support < low else cls.SUPPORTERS if support > high else cls.UNDECIDED
        )


class History:
    def __init__(
        self,
        run: Run,
        agents: Sequence[Agent],
        events: Sequence[Event],
        readings: Iterable[Reading],
    ) -> None:
        self.run = run
        self.agents = agents
        self.events = events
        self.posts = {event.post: event for event in events if event.post is not None}
        self.polls: dict[int, dict[int, float]] = {}
        """By round, in order, and then by agent."""
        for reading in readings:
            self.polls.setdefault(reading.round, {})[reading.agent] = reading.support
        self.responses: defaultdict[int | None, list[Event]] = defaultdict(list)
        for event in events:
            if event.target is not None:
                self.responses[event.target].append(event)
        latest = {agent: value for poll in self.polls.values() for agent, value in poll.items()}
        self.camps = {agent: Camp.of(support) for agent, support in sorted(latest.items())}
        """Where each agent of the panel ended."""
        self.steady = {id for id in self.camps if all(id in poll for poll in self.polls.values())}
        """Those who answered every poll. With others in a mean, a gap would look like a swing."""

    @property
    def public(self) -> list[Agent]:
        return [agent for agent in self.agents if not agent.stakeholder]

    @property
    def stakeholders(self) -> list[Agent]:
        return [agent for agent in self.agents if agent.stakeholder]

    def support(self, agents: Iterable[Agent]) -> dict[int, float]:
        """The mean support of those of the agents who answered every poll, by round."""
        ids = [agent.id for agent in agents if agent.id in self.steady]
        return {n: fmean(poll[id] for id in ids) for n, poll in self.polls.items() if ids}

    def actions(self) -> Counter[Action]:
        return Counter(event.action for event in self.events if not event.scheduled)

    def by_response(self, posts: Iterable[Event]) -> list[Event]:
        """Those that drew the most responses first, then the earliest."""
        return sorted(posts, key=lambda post: (-len(self.responses[post.post]), post.post))
