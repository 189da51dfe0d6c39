"""The microblog's state, and the feed that each agent gets from it."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Sequence

from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.events import Action, Event

FEED_SIZE = 3
FEED_ROUNDS = 2
"""A post older than this is in no feed. Only memory can bring it back."""
_STRANGERS = 12


class Timeline:
    def __init__(self, agents: Sequence[Agent]) -> None:
        self.posts: dict[int, Event] = {}
        self.follows = [set(agent.follows) for agent in agents]
        self._responses: Counter[int] = Counter()
        self._seen: defaultdict[int, set[int]] = defaultdict(set)
        self._written: defaultdict[int, list[int]] = defaultdict(list)
        # By round and agent: the posts that it wrote or reposted, and those that answer it.
        self._shared: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
        self._answers: defaultdict[tuple[int, int], list[int]] = defaultdict(list)

    def apply(self, event: Event) -> None:
        self._seen[event.agent].update(event.seen)
        if event.post is not None:
            self.posts[event.post] = event
            self._seen[event.agent].add(event.post)
            self._written[event.round].append(event.post)
            self._shared[event.round, event.agent].append(event.post)
            if event.addressee is not None:
                self._answers[event.round, event.addressee].append(event.post)
        if event.target is not None and event.addressee is not None:
            self._responses[event.target] += 1
            if event.action is Action.REPOST:
                self._shared[event.round, event.agent].append(event.target)
            elif event.action is Action.FOLLOW:
                self.follows[event.agent].add(event.addressee)

    def feed(self, agent: int, round: int, random: random.Random) -> list[Event]:
        """The best posts that the agent has not seen: answers to it, follows, then strangers."""
        pull: dict[int, float] = {}
        for past in range(round - FEED_ROUNDS, round + 1):
            written = self._written.get(past, [])
            pull |= dict.fromkeys(random.sample(written, min(len(written), _STRANGERS)), 0.0)
        for past in range(round - FEED_ROUNDS, round + 1):
            for followed in sorted(self.follows[agent]):
                pull |= dict.fromkeys(self._shared.get((past, followed), ()), 1.0)
        for past in range(round - FEED_ROUNDS, round + 1):
            pull |= dict.fromkeys(self._answers.get((past, agent), ()), 2.5)

        def score(id: int) -> float:
            post = self.posts[id]
            popularity = math.log1p(self._responses[id]) / 2 + 2 * post.scheduled
            return pull[id] + popularity - (round - post.round) / 2 + 1.5 * random.random()

        fresh = [
            id
            for id in sorted(pull)
            if id not in self._seen.get(agent, ()) and self.posts[id].round >= round - FEED_ROUNDS
        ]
        return [self.posts[id] for id in sorted(fresh, key=score, reverse=True)[:FEED_SIZE]]
