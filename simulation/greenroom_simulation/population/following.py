"""A played run, lived again by the whole population, with no model.

Each follower wakes by its own luck and reads its own feed. For each post there, it does what an
archetype like it did on seeing that post. A round depends on no later one, and on nothing but the
journal, so a resumed study or a branch gives the same followers. Played agents do not hear them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from greenroom_simulation.actions import DO_NOTHING
from greenroom_simulation.analysis.cascades import passes_on
from greenroom_simulation.analysis.history import History
from greenroom_simulation.arenas.microblog.arena import Microblog
from greenroom_simulation.chance import seed_for
from greenroom_simulation.events import Event
from greenroom_simulation.population.donors import Donors
from greenroom_simulation.population.exposure import Exposure, Posts
from greenroom_simulation.population.people import STANCES, Ids, Population
from greenroom_simulation.population.timelines import Timelines
from greenroom_simulation.world import World

_AT_ONCE, _GLANCE = 50_000, 8


class Following:
    def __init__(self, history: History, population: Population, watched: Sequence[int] = ()):
        """The people who are `watched` get events, as the agents that follow the played cast."""
        assert history.scene.headcount is not None
        self._history, self._population = history, population
        self._archetypes = history.scene.headcount.archetype_ids
        self._world = World(history.run, history.scene)
        self._posts = Posts(history, self._archetypes.start)
        segments, names = population.columns["segment"].codes, population.segments
        self.everyone = Exposure(self._posts, segments, names)
        self.played = Exposure(self._posts, segments[population.played], names)
        """What the played agents were really shown."""
        self._timelines = Timelines(self._world, population, self._posts, self.everyone)
        self._activity = population.columns["activity"].numbers()[population.public]
        self._kin, self._most_kin = population.kin[population.played], len(names) * len(STANCES)
        self._unheard: set[tuple[int, int]] = set()
        self._latest: dict[str, list[Event]] = {}
        """By platform, the archetypes' turns in the last round that had any."""
        self._sightings: list[tuple[int, int, int]] = []
        """A post, the kin of an archetype that saw it, and its place in `_acts` or else -1."""
        self._acts: list[Event] = []
        self._ids = np.full(len(population), -1)
        self._ids[list(watched)] = len(history.agents) + np.arange(len(watched))
        self.lived: list[Event] = []

    def rounds(self, last: int) -> Iterator[int]:
        """Each, once it has been lived."""
        world, platforms = self._world, self._world.rules.open_platforms
        for world.round in range(last + 1):
            events = self._history.by_round.get(world.round, [])
            world.apply(scheduled := [event for event in events if event.scheduled])
            for event in scheduled:
                self._as_played(event)
            turns = [event for event in events if event.is_turn]
            own = [turn for turn in turns if self._is_its_own(turn)]
            typical = (t for t in turns if t.agent in self._archetypes and t.platform in platforms)
            self._learn([turn for turn in typical if turn not in own])
            if world.round and platforms:
                self._follow([*range(self._archetypes.start), *(turn.actor for turn in own)])
            for turn in filter(self._would_happen, own):
                self._as_played(turn)
            actors = np.array([turn.actor for turn in turns], int)
            self.played.see(world.round, actors, _padded([turn.seen for turn in turns]))
            world.apply(event for event in events if not event.scheduled)
            yield world.round

    def _is_its_own(self, turn: Event) -> bool:
        """Only archetypes stand for others, and not when they are told a rumour directly."""
        heard = self._unheard.intersection((id, turn.actor) for id in turn.seen)
        self._unheard -= heard
        return bool(heard) or turn.actor < self._archetypes.start

    def _would_happen(self, turn: Event) -> bool:
        """A rumour told to ten is far likelier to reach a stakeholder among hundreds than among a
        million, and a stakeholder's answer is heard by all. So it is kept by those odds.
        """
        if turn.target is None:
            return True
        root = self._world.post(self._posts.roots[self._posts.cascade[turn.target]])
        if root.id not in self._posts.planted or turn.actor in root.told:
            return True
        draw = self._world.run.uniform(turn.round, turn.actor, "would happen")
        return draw * self.played.share(root.id) <= self.everyone.share(root.id)

    def _as_played(self, event: Event) -> None:
        round, people = self._world.round, self._population.played
        if event.told:
            self._unheard.update((event.id, agent) for agent in event.told)
            told, feeds = np.array(event.told), np.full((len(event.told), 1), event.id)
            self.played.see(round, told, feeds)
            self.everyone.see(round, people[told], feeds)
            return
        who = None if event.agent is None else people[[event.agent]]
        if who is not None:
            self.everyone.see(round, who, _padded([event.seen]))
            if event.target is not None and passes_on(event):
                self.everyone.pass_on(who, np.array([event.target]))
        if event.platform == Microblog.name and (shared := _shared(event)):
            self._timelines.share(who, np.array([shared], np.int32))

    def _learn(self, turns: Sequence[Event]) -> None:
        for platform in {str(turn.platform) for turn in turns}:
            self._latest[platform] = [turn for turn in turns if turn.platform == platform]
        for turn in turns:
            kin, act = int(self._kin[turn.actor]), len(self._acts)
            self._acts.append(turn)
            self._sightings += ((id, kin, act if id == turn.target else -1) for id in turn.seen)

    def _follow(self, busy: Sequence[int]) -> None:
        world, population, run = self._world, self._population, self._world.run
        random = np.random.default_rng(seed_for(run.seed, run.replicate, world.round, "followers"))
        # Drawn for everyone, so that the variants of a replicate wake the same people.
        wake, place = random.random((2, len(population.public)))
        awake = wake < self._activity * world.rules.clock.activity(world.round)
        awake &= ~np.isin(population.public, population.played[list(busy)])
        platforms = world.rules.open_platforms
        shares = np.cumsum([getattr(world.rules, platform).share for platform in platforms])
        places = np.searchsorted(shares, place * shares[-1])
        seen, kin, acts = np.array(self._sightings, np.int32).reshape(-1, 3).T
        self._readers = Donors(seen, kin, self._posts.size, self._most_kin)
        # The last of each is for -1: no sighting, or no act.
        self._act_of = np.append(acts, -1)
        self._shared_by = np.array([*map(_shared, self._acts), 0], np.int32)
        self._passes = np.array([*map(passes_on, self._acts), False])
        for number, platform in enumerate(platforms):
            self._visit(platform, population.public[awake & (places == number)], random)

    def _visit(self, platform: str, people: Ids, random: np.random.Generator) -> None:
        """Each takes the turn of an archetype like it as a model. Where there are no ties, the
        platform shows everyone much the same, so it gets that archetype's feed.
        """
        turns = self._latest.get(platform) or [self._glance(platform)]
        has_ties = platform == Microblog.name
        kin = self._kin[[turn.actor for turn in turns]]
        models = Donors(np.zeros_like(kin), kin, 1, self._most_kin)
        feeds = _padded([turn.seen for turn in turns])
        written = np.array([t.post or 0 if t.target is None else 0 for t in turns], np.int32)
        shares = []
        if has_ties:
            self._timelines.open_round()
        for start in range(0, len(people), _AT_ONCE):
            who = people[start : start + _AT_ONCE]
            kin = self._population.kin[who]
            model = models.draw(np.zeros_like(kin), kin, random)
            feed = feeds[model]
            if has_ties:
                feed = self._timelines.feeds(who, np.count_nonzero(feed, 1), random)
            feed = self.everyone.see(self._world.round, who, feed)
            acts = self._act_of[self._readers.draw(feed, kin[:, None], random)]
            rows, places = np.nonzero(self._passes[acts])
            self.everyone.pass_on(who[rows], feed[rows, places])
            shares.append((who[rows], self._shared_by[acts[rows, places]]))
            shares.append((who[written[model] > 0], written[model][written[model] > 0]))
            for row in np.flatnonzero(self._ids[who] >= 0):
                self.lived += self._events(platform, int(self._ids[who[row]]), feed[row], acts[row])
        for who, posts in shares if has_ties else ():
            self._timelines.share(who, posts)

    def _glance(self, platform: str) -> Event:
        """A model for while no archetype has been there: a look at the latest posts."""
        world = self._world
        posts = [post.id for post in world.posts if post.platform == platform and not post.told]
        seen = tuple(posts[-_GLANCE:])
        return Event(world.round, platform, self._archetypes.start, DO_NOTHING.name, seen=seen)

    def _events(self, platform: str, agent: int, feed: Ids, acts: Ids) -> Iterator[Event]:
        """What it saw, liked and passed on. No archetype's words are put in its mouth."""
        seen = tuple(dict.fromkeys(feed[feed > 0].tolist()))
        looked = Event(self._world.round, platform, agent, DO_NOTHING.name, seen=seen, muted=True)
        yield looked
        for act in (self._acts[place] for place in dict.fromkeys(acts[acts >= 0].tolist())):
            if act.kind.aim == "post" and not act.kind.writes:
                yield replace(
                    looked, seen=(), action=act.action, target=act.target, addressee=act.addressee
                )


def with_followers(
    history: History, population: Population, people: Sequence[int], last: int
) -> History:
    """Up to round `last`, with these people after the cast, each with its own history."""
    following = Following(history, population, people)
    for _ in following.rounds(last):
        pass
    added = (population.agent(person, id) for id, person in enumerate(people, len(history.agents)))
    scene = replace(history.scene, agents=[*history.agents, *added])
    events = sorted([*history.events, *following.lived], key=lambda event: event.round)
    return History(history.run, scene, events, (), history.tones)


def _shared(event: Event) -> int:
    """The post that it puts before those who hear its author, or 0."""
    return (event.target if event.kind.reposts else event.post) or 0


def _padded(feeds: Sequence[Sequence[int]]) -> Ids:
    width = max(map(len, feeds), default=0)
    rows = [[*feed, *[0] * (width - len(feed))] for feed in feeds]
    return np.array(rows, np.int32).reshape(len(feeds), width)
