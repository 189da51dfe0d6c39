"""How far, how deep and how fast each original post travelled."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from greenroom_simulation.analysis.history import History
from greenroom_simulation.events import Event
from greenroom_simulation.population.totals import Reach


@dataclass(frozen=True)
class Cascade:
    root: Event
    reach: Reach
    """Those who were shown the post, or an answer under it, and those who reposted or answered."""
    depth: int
    """The longest chain of reposts and answers, among those who were played."""

    def reach_by_round(self) -> dict[int, int]:
        """The total so far, for each round in which it grew."""
        total, rounds = 0, sorted(self.reach.by_round.items())
        return {round: (total := total + count) for round, count in rounds}

    @property
    def rounds(self) -> int:
        """From its own round to the last in which it reached someone, both counted."""
        first = max(self.root.round, 1)
        return max(self.reach.by_round, default=first) - first + 1


def cascades(history: History) -> list[Cascade]:
    """One for each post that answers no other, the widest first."""
    roots: dict[int, int] = {}
    reached: dict[int, dict[int, int]] = {}
    spreaders, deepest = defaultdict[int, set[int]](set), Counter[int]()
    # By post, and by who passed it on: None for the post itself.
    depths: dict[tuple[int, int | None], int] = {}
    for event in history.events:
        for root in (roots[id] for id in event.seen):
            if event.agent != history.posts[root].agent:
                reached[root].setdefault(event.actor, event.round)
        if event.post is not None and event.target is None:
            roots[event.post], depths[event.post, None] = event.post, 0
            reached[event.post] = dict.fromkeys(event.told, event.round)
        elif event.target is not None and passes_on(event):
            root, depth = roots[event.target], depths[event.target, event.via] + 1
            spreaders[root].add(event.actor)
            deepest[root] = max(deepest[root], depth)
            if event.post is None:
                depths[event.target, event.agent] = depth
            else:
                roots[event.post], depths[event.post, None] = root, depth

    def reach(root: int) -> Reach:
        if history.totals:
            return history.totals.reach[root]
        segments = Counter(history.agents[id].segment for id in reached[root])
        return Reach(Counter(reached[root].values()), segments, len(spreaders[root]))

    found = (Cascade(history.posts[root], reach(root), deepest[root]) for root in reached)
    return sorted(found, key=lambda cascade: -cascade.reach.total)


def passes_on(event: Event) -> bool:
    return event.kind.reposts or (event.kind.answers and not event.withheld)
