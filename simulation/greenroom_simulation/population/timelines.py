"""The microblog's feeds for a whole population at once, ranked as `Timeline` ranks one.

Interests, mutes, answers to the reader and changes in ties are left out.
"""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from greenroom_simulation.arenas.microblog.arena import Microblog
from greenroom_simulation.arenas.microblog.rules import MicroblogRules
from greenroom_simulation.arenas.microblog.timeline import ADDRESSED, LATEST, NOISE, popularity
from greenroom_simulation.population.exposure import Exposure, Posts
from greenroom_simulation.population.people import Ids, Numbers, Population, sides_of
from greenroom_simulation.world import World

_SHARES_KEPT, _TIES_READ = 2, 16
"""Of each account, and in one visit."""


class Timelines:
    def __init__(
        self, world: World, population: Population, posts: Posts, exposure: Exposure
    ) -> None:
        self._world, self._population = world, population
        self._posts, self._exposure = posts, exposure
        self._rules: MicroblogRules = getattr(world.rules, Microblog.name)
        self._window = world.rules.clock.rounds(self._rules.window_hours)
        self._shared, self._when = np.zeros((2, len(population), _SHARES_KEPT), np.int32)
        self._shares, self._visited = np.zeros((2, len(population)), np.int32)
        self._recent: deque[tuple[int, Ids]] = deque()

    def share(self, who: Ids | None, posts: Ids) -> None:
        """None is for a post from outside the cast."""
        self._recent.append((self._world.round, posts))
        if who is not None:
            place = self._shares[who] % _SHARES_KEPT
            self._shared[who, place], self._when[who, place] = posts, self._world.round
            self._shares[who] += 1

    def open_round(self) -> None:
        world, rules = self._world, self._rules
        self._oldest = world.round - self._window
        while self._recent and self._recent[0][0] < self._oldest:
            self._recent.popleft()
        rounds, posts = zip(*self._recent or [(0, np.zeros(1, np.int32))], strict=True)
        self._pool = np.concatenate(posts)
        self._pool_rounds = np.repeat(np.array(rounds, np.int32), list(map(len, posts)))
        self._appeal, self._side = np.zeros((2, self._posts.size), np.float32)
        for post in world.posts:
            self._appeal[post.id] = rules.popularity * popularity(world, post)
            if post.agent is not None:
                self._side[post.id] = (post.view or world.view_of(post.agent)).side
        ages = world.rules.clock.hours(1) * (world.round - np.arange(world.round + 1))
        self._freshness = (rules.recency * np.exp2(-ages)).astype(np.float32)
        notices = (p for p in world.posts if p.is_notice and p.platform == Microblog.name)
        self._notices = [post for post in notices if post.round >= self._oldest][-LATEST:]

    def feeds(self, who: Ids, sizes: Ids, random: np.random.Generator) -> Ids:
        """The best posts for each, and then 0s."""
        rules, notices = self._rules, self._notices
        found = random.integers(len(self._pool), size=(len(who), rules.discovery))
        each = len(who), len(notices)
        offers = (
            (self._pool[found], self._pool_rounds[found], np.zeros(found.shape, np.float32)),
            self._from_ties(who, random),
            (
                np.broadcast_to(np.array([post.id for post in notices], np.int32), each),
                np.broadcast_to(np.array([post.round for post in notices], np.int32), each),
                np.full(each, ADDRESSED, np.float32),
            ),
        )
        posts, rounds, scores = (np.hstack(parts) for parts in zip(*offers, strict=True))
        rows, places = np.nonzero(self._posts.is_single[posts])
        stale = self._exposure.has_met(who[rows], posts[rows, places])
        posts[rows[stale], places[stale]] = 0
        sides = sides_of(self._population.kin[who, None]).astype(np.float32)
        scores += self._appeal[posts] + self._freshness[rounds]
        scores += rules.echo_chamber * sides * self._side[posts]
        scores += NOISE * random.random(scores.shape, np.float32)
        best = np.argsort(np.where(posts, -scores, np.inf), 1, kind="stable")[:, : sizes.max()]
        self._visited[who] = self._world.round
        is_shown = np.arange(best.shape[1]) < sizes[:, None]
        return np.where(is_shown, np.take_along_axis(posts, best, 1), 0)

    def _from_ties(self, who: Ids, random: np.random.Generator) -> tuple[Ids, Ids, Numbers]:
        """What was shared since each one's last visit and crosses the tie, when, and its pull."""
        population = self._population
        first = population.first_ties[who, None]
        counts = population.first_ties[who + 1, None] - first
        steps = np.arange(min(counts.max(), _TIES_READ))
        turned = (steps + random.integers(1 << 20, size=counts.shape)) % np.maximum(counts, 1)
        ties = np.where(steps < counts, first + turned, 0)
        strengths = (population.strengths[ties] * (steps < counts)).astype(np.float32)
        heard, shape = population.targets[ties], (len(who), len(steps) * _SHARES_KEPT)
        posts, rounds = self._shared[heard].reshape(shape), self._when[heard].reshape(shape)
        posts *= rounds >= np.maximum(self._visited[who, None], self._oldest)
        pulls = np.repeat(strengths, _SHARES_KEPT, 1)
        posts *= self._crosses(posts, pulls, random)
        return posts, rounds, self._rules.follows * pulls

    def _crosses(
        self, posts: Ids, strengths: Numbers, random: np.random.Generator
    ) -> NDArray[np.bool_]:
        rules, draws = self._world.rules.network, random.random(posts.shape, np.float32)
        if rules.exposure == "independent_cascade":
            return draws < strengths
        same = posts[:, :, None] == posts[:, None, :]
        total = np.maximum(strengths.sum(1, keepdims=True) / _SHARES_KEPT, 1)
        pressure: Numbers = np.einsum("pab,pb->pa", same, strengths) / total
        return (strengths > 0) & (pressure >= (rules.threshold or draws))
