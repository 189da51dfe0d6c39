"""The forum's state: threads, their points and ranking, and an index for search."""

import heapq
import math
from bisect import bisect_left
from collections import Counter, defaultdict, deque
from functools import partial

from greenroom_simulation.arenas.forum.rules import COMMENT, DOWNVOTE, UPVOTE
from greenroom_simulation.events import Event
from greenroom_simulation.society import Society
from greenroom_simulation.text import stems

_HOT = 40
_BEST_COMMENTS = 100
_NEW_COMMENTS = 4
_INDEXED = 100
_LIFETIMES = 4
"""After this many times `hot_hours`, a thread is off the front page whatever its points."""


class Threads:
    def __init__(self, society: Society, hot_hours: float) -> None:
        self._society = society
        self._hot_hours = hot_hours
        self._listed: list[tuple[int, int]] = []
        """The round in which each thread appeared, and its first post."""
        self._root: dict[int, int] = {}
        self._comments: defaultdict[int, list[int]] = defaultdict(list)
        self._index: defaultdict[str, deque[int]] = defaultdict(partial(deque, maxlen=_INDEXED))
        # Rankings are worked out once for a snapshot, not once for each agent.
        self._hot: tuple[int, list[int]] | None = None
        self._best: dict[int, list[int]] = {}

    def __bool__(self) -> bool:
        return bool(self._listed)

    def apply(self, event: Event) -> None:
        self._hot = None
        if event.target is not None:
            if event.target not in self._root:
                if event.kind not in (COMMENT, UPVOTE):
                    return
                # A rumour appears only once someone who heard it takes it up.
                self._add(self._society.post(event.target), None, event.round)
            self._best.pop(self._root[event.target], None)
        if event.post is not None and not event.told:
            self._add(event, event.target, event.round)

    def points(self, post: int) -> int:
        votes = self._society.responses.get(post)
        return 1 + (votes[UPVOTE.name] - votes[DOWNVOTE.name] if votes else 0)

    def root(self, post: int) -> int:
        return self._root.get(post, post)

    def hot(self) -> list[int]:
        """By the logarithm of a thread's points, less its age."""
        clock, now = self._society.rules.clock, self._society.round

        def heat(listed: tuple[int, int]) -> tuple[float, int]:
            round, root = listed
            points = self.points(root)
            worth = math.copysign(math.log10(1 + abs(points)), points)
            return worth + clock.hours(round) / self._hot_hours, root

        if self._hot is None or self._hot[0] != now:
            first = bisect_left(self._listed, (now - clock.rounds(_LIFETIMES * self._hot_hours),))
            self._hot = now, [root for _, root in heapq.nlargest(_HOT, self._listed[first:], heat)]
        return self._hot[1]

    def best(self, root: int) -> list[int]:
        """A thread's leading comments: those with most points, and of those the latest."""
        if root not in self._best:
            self._best[root] = heapq.nlargest(
                _BEST_COMMENTS, self._comments.get(root, ()), lambda id: (self.points(id), id)
            )
        return self._best[root]

    def newest(self, root: int) -> list[int]:
        return self._comments.get(root, [])[-_NEW_COMMENTS:]

    def search(self, query: str) -> list[int]:
        """Posts of any age, by how many of the query's words they have, and then the latest."""
        hits = Counter(id for stem in stems(query) for id in self._index.get(stem, ()))
        return sorted(hits, key=lambda id: (-hits[id], -id))

    def _add(self, post: Event, parent: int | None, round: int) -> None:
        if parent is None:
            self._root[post.id] = post.id
            self._listed.append((round, post.id))
        else:
            self._root[post.id] = self._root[parent]
            self._comments[self._root[parent]].append(post.id)
        for stem in stems(post.text):
            self._index[stem].append(post.id)
