"""How far, how deep and how fast each original post travelled."""

from collections import Counter
from dataclasses import dataclass, field

from greenroom_simulation.analysis.history import History
from greenroom_simulation.events import Event


@dataclass
class Cascade:
    root: Event
    reached: dict[int, int] = field(default_factory=dict)
    """The round in which each agent was first shown the post, or an answer under it."""
    spreaders: set[int] = field(default_factory=set)
    """Those who reposted or answered it, or anything under it."""
    depth: int = 0
    """The longest chain of reposts and answers."""

    def reach_by_round(self) -> dict[int, int]:
        """The total so far, for each round in which it grew."""
        total, rounds = 0, sorted(Counter(self.reached.values()).items())
        return {round: (total := total + count) for round, count in rounds}

    @property
    def rounds(self) -> int:
        """From its own round to the last in which it reached someone, both counted."""
        first = max(self.root.round, 1)
        return max(self.reached.values(), default=first) - first + 1


def cascades(history: History) -> list[Cascade]:
    """One for each post that answers no other, the widest first."""
    of: dict[int, Cascade] = {}
    # By post, and by who passed it on: None for the post itself.
    depths: dict[tuple[int, int | None], int] = {}
    for event in history.events:
        for cascade in (of[id] for id in event.seen):
            if event.agent != cascade.root.agent:
                cascade.reached.setdefault(event.actor, event.round)
        if event.post is not None and event.target is None:
            of[event.post] = Cascade(event, dict.fromkeys(event.told, event.round))
            depths[event.post, None] = 0
        elif event.target is not None and _passes_on(event):
            cascade, depth = of[event.target], depths[event.target, event.via] + 1
            cascade.spreaders.add(event.actor)
            cascade.depth = max(cascade.depth, depth)
            if event.post is None:
                depths[event.target, event.agent] = depth
            else:
                of[event.post], depths[event.post, None] = cascade, depth
    roots = (cascade for id, cascade in of.items() if cascade.root.post == id)
    return sorted(roots, key=lambda cascade: -len(cascade.reached))


def _passes_on(event: Event) -> bool:
    return event.kind.reposts or (event.kind.answers and not event.withheld)
