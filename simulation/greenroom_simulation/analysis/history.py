"""A finished run, indexed for analysis."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from functools import cached_property
from statistics import fmean

from greenroom_simulation.actions import ARRIVE, DIE
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.events import Event, Origin
from greenroom_simulation.polls import Reading
from greenroom_simulation.population.totals import Totals
from greenroom_simulation.readings import Measure
from greenroom_simulation.scene import Run, Scene
from greenroom_simulation.tones import Tone
from greenroom_simulation.world import World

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


_CAMPS = {
    Tone.CRITICAL: Camp.OPPONENTS,
    Tone.NEUTRAL: Camp.UNDECIDED,
    Tone.SUPPORTIVE: Camp.SUPPORTERS,
}


class History:
    def __init__(
        self,
        run: Run,
        scene: Scene,
        events: Sequence[Event],
        readings: Iterable[Reading],
        tones: Mapping[int, Tone],
        totals: Totals | None = None,
    ) -> None:
        self.totals = totals
        """Of the whole population, where only archetypes were played."""
        self.run = run
        self.scene = scene = scene.of(run)
        for event in events if scene.rules.game else ():
            scene.admit(event)
        self.agents = scene.agents
        self.events = events
        self.posts = {event.post: event for event in events if event.post is not None}
        self.tones = tones
        """By post."""
        self.levels: dict[Measure, dict[int, dict[int, float]]] = {}
        """By measure, by round in order, and then by agent."""
        for reading in readings:
            for measure, level in reading.levels.items():
                polls = self.levels.setdefault(measure, {})
                polls.setdefault(reading.round, {})[reading.agent] = level
        self.polls = self.levels.get(Measure.SUPPORT, {})
        self.responses: defaultdict[int | None, list[Event]] = defaultdict(list)
        """By post. A mute, an unfollow or a withheld answer is none: nobody saw it."""
        self.by_round: defaultdict[int, list[Event]] = defaultdict(list)
        for event in events:
            self.by_round[event.round].append(event)
            if event.target is not None and not event.withheld and event.kind.notice != "none":
                self.responses[event.target].append(event)
        latest = {agent: value for poll in self.polls.values() for agent, value in poll.items()}
        self.camps = {agent: Camp.of(support) for agent, support in sorted(latest.items())}
        """Where each agent of the panel ended."""
        self.steady = {id for id in self.camps if all(id in poll for poll in self.polls.values())}
        """Those who answered every poll. With others in a mean, a gap would look like a swing."""

    @cached_property
    def ending(self) -> World:
        """The world as the run left it."""
        world = World(self.run, self.scene)
        for _ in self.replay(world):
            pass
        return world

    def numbered(self) -> Iterator[tuple[int, Event]]:
        """The events on a platform, by the numbers that a report cites and an export shows."""
        return enumerate((event for event in self.events if event.platform is not None), 1)

    @cached_property
    def segments(self) -> dict[str, list[Agent]]:
        segments: dict[str, list[Agent]] = {}
        for agent in self.agents:
            segments.setdefault(agent.segment, []).append(agent)
        return segments

    @cached_property
    def readers(self) -> defaultdict[int, set[int]]:
        """By post, those other than its author who were shown it in a feed."""
        readers: defaultdict[int, set[int]] = defaultdict(set)
        for event in self.events:
            for id in event.seen:
                if self.posts[id].agent != event.agent:
                    readers[id].add(event.actor)
        return readers

    @cached_property
    def written(self) -> list[Event]:
        """The posts that agents wrote themselves."""
        return [post for post in self.posts.values() if not post.scheduled]

    @cached_property
    def criticism(self) -> dict[int, Event]:
        """By id, those of them whose tone is critical."""
        return {post.id: post for post in self.written if self.tones.get(post.id) is Tone.CRITICAL}

    def absent(self, round: int) -> dict[int, Event]:
        """Those who had died by the end of a round or had yet to arrive, each with that event."""
        return {
            event.actor: event
            for event in self.events
            if event.action == (DIE if event.round <= round else ARRIVE).name
        }

    def with_events(self, events: Sequence[Event]) -> "History":
        """The same run and readings, as told by other events."""
        other = History(self.run, self.scene, events, (), self.tones, self.totals)
        other.levels, other.polls = self.levels, self.polls
        other.camps, other.steady = self.camps, self.steady
        return other

    def replay(self, world: World) -> Iterator[Event]:
        """Each event, once it has been applied to a world that was new."""
        for event in self.events:
            world.round = event.round
            world.apply([event])
            yield event

    def camp(self, post: Event) -> Camp | None:
        """The one that it speaks for, by its tone."""
        if post.id in self.tones:
            return _CAMPS[self.tones[post.id]]
        name = self.scene.name(post)
        is_authors = post.origin is Origin.STATEMENT and name == self.scene.brief.author
        return Camp.SUPPORTERS if is_authors else None

    def headline(self, event: Event) -> str:
        target = None if event.target is None else self.posts[event.target]
        return self.scene.headline(event, target, unmasked=True)

    @property
    def public(self) -> list[Agent]:
        return [agent for agent in self.agents if not agent.stakeholder]

    def inferred_segments(self, agents: Sequence[Agent]) -> list[str]:
        """Those of a group of the public, if followers count in its figures."""
        is_inferred = self.totals and not any(agent.stakeholder for agent in agents)
        return list(dict.fromkeys(agent.segment for agent in agents)) if is_inferred else []

    def people(self, ids: Collection[int]) -> int:
        """How many these agents stand for."""
        return round(sum(self.agents[id].weight for id in ids)) if self.totals else len(ids)

    def means(self, agents: Sequence[Agent], measure: Measure) -> dict[int, float]:
        """By round, over those who answered every poll, or over the whole of their segments."""
        if self.totals and (segments := self.inferred_segments(agents)):
            return self.totals.means(segments, measure)
        polls = self.levels.get(measure, {})
        asked = self.steady.intersection(*polls.values())
        weights = {agent.id: agent.weight for agent in agents if agent.id in asked}
        if not weights:
            return {}
        return {
            n: fmean([poll[id] for id in weights], weights.values()) for n, poll in polls.items()
        }

    def support(self, agents: Sequence[Agent]) -> dict[int, float]:
        return self.means(agents, Measure.SUPPORT)

    def actions(self) -> Counter[str]:
        return Counter(event.action for event in self.events if event.is_turn)

    def by_response(self, posts: Iterable[Event]) -> list[Event]:
        """Those that drew the most responses first, then the earliest."""
        return sorted(posts, key=lambda post: (-len(self.responses[post.post]), post.post))
