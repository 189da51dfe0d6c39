"""The microblog's state, and the feed that each agent gets from it."""

import math
import random
from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from greenroom_simulation.arenas.action_prompts import Item
from greenroom_simulation.arenas.board import LIKE, REPLY
from greenroom_simulation.arenas.microblog.rules import QUOTE, REPOST, MicroblogRules
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.events import Event
from greenroom_simulation.network.exposure import carrier
from greenroom_simulation.society import Society
from greenroom_simulation.text import stems

LATEST = 8
"""Only this many of an account's latest shares, or of the answers to it, are on offer."""
ADDRESSED = 2.5
NOISE = 1.5


class _Share(NamedTuple):
    """The writing or the reposting of a post."""

    round: int
    post: int
    by: int | None


class Timeline:
    def __init__(self, society: Society, rules: MicroblogRules) -> None:
        self._society = society
        self._rules = rules
        self._window = society.rules.clock.rounds(self._rules.window_hours)
        self._seen: defaultdict[int, set[int]] = defaultdict(set)
        self._shares: list[_Share] = []
        self._sharers: defaultdict[int, set[int]] = defaultdict(set)
        self._by: defaultdict[int, deque[_Share]] = defaultdict(partial(deque, maxlen=LATEST))
        self._to: defaultdict[int, deque[_Share]] = defaultdict(partial(deque, maxlen=LATEST))
        self._notices: deque[_Share] = deque(maxlen=LATEST)

    def apply(self, event: Event) -> None:
        if event.agent is not None:
            self._seen[event.agent].update(event.seen)
        if event.kind is REPOST and event.target is not None:
            self._share(_Share(event.round, event.target, event.agent))
        elif event.post is not None and not event.told:
            share = _Share(event.round, event.post, event.agent)
            self._share(share)
            if event.addressee is not None:
                self._to[event.addressee].append(share)
            if event.is_notice:
                self._notices.append(share)

    def feed(self, agent: Agent, usual: int, random: random.Random) -> list[Item]:
        """The best of the posts that have reached the agent and that it has not seen."""
        society, rules = self._society, self._rules
        interests = [stems(interest) for interest in agent.interests]
        muted = society.network.muted.get(agent.id, ())

        def score(share: _Share, pull: float) -> float:
            post = society.post(share.post)
            matches = sum(not interest.isdisjoint(stems(post.text)) for interest in interests)
            return (
                pull
                + rules.interests * min(matches, 2)
                + rules.popularity * popularity(society, post)
                + rules.recency * math.exp2(-society.rules.clock.hours(society.round - share.round))
                + rules.echo_chamber * society.side(agent.id, post)
                + NOISE * random.random()
            )

        scored = [
            (score(share, pull), share)
            for share, pull in self._reaching(agent.id, random).values()
            if not muted or {share.by, *_voices(society.post(share.post))}.isdisjoint(muted)
        ]
        scored.sort(key=lambda entry: -entry[0])
        return [self._item(agent, share) for _, share in scored[: rules.feed or usual]]

    def _share(self, share: _Share) -> None:
        self._shares.append(share)
        if share.by is not None:
            self._seen[share.by].add(share.post)
            self._sharers[share.post].add(share.by)
            self._by[share.by].append(share)

    def _reaching(self, agent: int, random: random.Random) -> dict[int, tuple[_Share, float]]:
        """By post, how it reached the agent and what that adds to its score."""
        society, seen = self._society, self._seen.get(agent, ())
        oldest, ties = society.round - self._window, society.network.ties_of(agent)

        def fresh(shares: Iterable[_Share]) -> list[_Share]:
            return [share for share in shares if share.round >= oldest and share.post not in seen]

        recent = range(bisect_left(self._shares, (oldest,)), len(self._shares))
        discovered = random.sample(recent, min(len(recent), self._rules.discovery))
        reached = {s.post: (s, 0.0) for s in fresh(self._shares[place] for place in discovered)}
        offered = {s.post: s for target in ties for s in fresh(self._by.get(target, ()))}
        for post, share in offered.items():
            draw = partial(society.run.uniform, "exposure", post, agent)
            if tie := carrier(society.rules.network, ties, self._sharers[post], draw):
                reached[post] = share._replace(by=tie.target), self._rules.follows * tie.strength
        for share in fresh([*self._notices, *self._to.get(agent, ())]):
            reached[share.post] = share, ADDRESSED + reached.get(share.post, (share, 0))[1]
        return reached

    def _item(self, agent: Agent, share: _Share) -> Item:
        society = self._society
        post, notes = society.post(share.post), []
        via = None if share.by == post.agent else share.by
        if via is not None:
            notes.append(f"reposted by {society.agents[via].name}")
        if post.agent is not None and society.network.follows(agent.id, post.agent):
            notes.append(f"you follow {society.agents[post.agent].name}")
        if (responses := society.responses.get(post.id)) and responses[LIKE.name]:
            notes.append(f"likes: {responses[LIKE.name]}")
        return Item(post, "; ".join(notes), via)


def popularity(society: Society, post: Event) -> float:
    responses = society.responses.get(post.id)
    fame = 0.0
    if post.agent is not None:
        fame = society.agents[post.agent].influence + society.tempers.reputation(post.agent)
    # Nobody can see who has muted or unfollowed an author.
    shown = responses and sum(responses[action.name] for action in (LIKE, REPOST, REPLY, QUOTE))
    return (math.log1p(shown or 0) + fame) / 2


def _voices(post: Event) -> set[int | None]:
    """Those whose words it shows."""
    return {post.agent, post.addressee if post.kind is QUOTE else post.agent}
