"""The ties of one run, which start as the cast's and move as agents deal with each other."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

FOLLOWING = 0.25
"""A tie at least this strong counts as following."""
_NEW_FOLLOW = 0.5


@dataclass(frozen=True, slots=True)
class Tie:
    """`source` hears `target`."""

    source: int
    target: int
    type: str
    strength: float
    """From 0 to 1: the pull of the target's posts on the source."""
    sentiment: float = 0.0
    """From -1 to 1: how far the source trusts the target."""


def by_source(ties: Iterable[Tie], size: int) -> list[dict[int, Tie]]:
    held: list[dict[int, Tie]] = [{} for _ in range(size)]
    for tie in ties:
        held[tie.source][tie.target] = tie
    return held


class Network:
    def __init__(self, start: Sequence[Mapping[int, Tie]], plasticity: float) -> None:
        """`start` is shared between runs, so an agent's ties are copied when one first moves."""
        self._start = start
        self._moved: dict[int, dict[int, Tie]] = {}
        self._plasticity = plasticity
        self.muted: defaultdict[int, set[int]] = defaultdict(set)

    def __iter__(self) -> Iterator[Tie]:
        for source in range(len(self._start)):
            yield from self.ties_of(source).values()

    def ties_of(self, source: int) -> Mapping[int, Tie]:
        """A newcomer starts with none."""
        return self._moved.get(source) or (self._start[source] if source < len(self._start) else {})

    def tie(self, source: int, target: int) -> Tie:
        return self.ties_of(source).get(target) or Tie(source, target, "acquaintance", 0)

    def audiences(self) -> Counter[int]:
        """How well connected each agent is: the number of ties that carry its posts."""
        return Counter(tie.target for tie in self if tie.strength)

    def follows(self, source: int, target: int) -> bool:
        return self.tie(source, target).strength >= FOLLOWING

    def follow(self, source: int, target: int) -> None:
        tie = self.tie(source, target)
        kind = tie.type if self.follows(source, target) else "follows"
        self._set(replace(tie, type=kind, strength=max(tie.strength, _NEW_FOLLOW)))

    def drop(self, source: int, target: int) -> None:
        self._set(replace(self.tie(source, target), strength=0))

    def attend(self, source: int, target: int) -> None:
        tie = self.tie(source, target)
        self._set(replace(tie, strength=tie.strength + self._plasticity * (1 - tie.strength)))

    def warm(self, source: int, target: int, warmth: int) -> None:
        """`warmth` is 1 after a friendly act, -1 after a hostile one, and else 0."""
        if warmth:
            tie = self.tie(source, target)
            pull = self._plasticity * (warmth - tie.sentiment)
            self._set(replace(tie, sentiment=tie.sentiment + pull))

    def trust(self, source: int, target: int, change: float) -> None:
        tie = self.tie(source, target)
        self._set(replace(tie, sentiment=min(max(tie.sentiment + change, -1), 1)))

    def _set(self, tie: Tie) -> None:
        if tie.source not in self._moved:
            self._moved[tie.source] = dict(self.ties_of(tie.source))
        self._moved[tie.source][tie.target] = tie
