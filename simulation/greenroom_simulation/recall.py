"""The reading half of the memory loop: what an agent could know, and which of it comes to mind."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from greenroom_simulation.events import Action
from greenroom_simulation.memory import READ, SECRET, RunFact, RunGraph
from greenroom_simulation.model import Vector

_RECENT = 48
_IMPORTANT = 16
_DECAY = 0.9
_RECALLED_EXPERIENCES = 2
_WRITING = (Action.POST, Action.REPLY, Action.QUOTE)


class Source(StrEnum):
    DID = "you did"
    SAW = "you saw"
    TOLD = "you were told"
    READ = "you read"
    SECRET = "your secret, not public"


@dataclass(frozen=True)
class Recollection:
    source: Source
    fact: RunFact

    def __str__(self) -> str:
        return f"({self.source}) {self.fact.sentence}"


class Recall:
    """Fetches each fact from the graph once. Scoring is exact, with ties broken by id."""

    def __init__(self, graph: RunGraph) -> None:
        self._graph = graph
        self._next = 0
        self._posts: dict[int, RunFact] = {}
        self._read: list[Recollection] = []
        self._secrets: defaultdict[int, list[Recollection]] = defaultdict(list)
        self._experiences: defaultdict[int, list[Recollection]] = defaultdict(list)

    async def catch_up(self) -> None:
        for fact in await self._graph.since(self._next):
            self._next = fact.id + 1
            self._file(fact)

    def recall(
        self, agent: int, round: int, concern: Vector, in_sight: Collection[int] = ()
    ) -> list[Recollection]:
        """What the agent's concern and the posts in sight bring to mind, less those posts."""
        cue = np.mean([concern, *(self._posts[id].vector for id in in_sight)], axis=0)
        cue /= np.linalg.norm(cue) or 1
        experiences = [e for e in self._experiences[agent] if e.fact.post not in in_sight]
        # Each kind has places of its own, or a long document would crowd out the debate.
        return [
            *_best(self._secrets[agent], cue, None, 2),
            *_best(experiences, cue, round, _RECALLED_EXPERIENCES),
            *_best(self._read, cue, None, 1),
        ]

    def _file(self, fact: RunFact) -> None:
        if fact.actor is None:
            assert fact.kind == READ
            self._read.append(Recollection(Source.READ, fact))
        elif fact.kind == SECRET:
            self._secrets[fact.actor].append(Recollection(Source.SECRET, fact))
        else:
            if fact.kind in _WRITING and fact.post is not None:
                self._posts[fact.post] = fact
            for id in fact.seen:
                if self._posts[id].addressee != fact.actor:
                    self._experience(fact.actor, Source.SAW, self._posts[id])
            if fact.importance:
                self._experience(fact.actor, Source.DID, fact)
            if fact.addressee is not None:
                self._experience(fact.addressee, Source.TOLD, fact)

    def _experience(self, agent: int, source: Source, fact: RunFact) -> None:
        held = self._experiences[agent]
        held.append(Recollection(source, fact))
        if len(held) > _RECENT + _IMPORTANT:
            held.remove(min(held[:-_RECENT], key=lambda e: (e.fact.importance, e.fact.id)))


def _best(
    candidates: Sequence[Recollection], cue: Vector, round: int | None, count: int
) -> Iterable[Recollection]:
    """By recency x importance x relevance, one to a post. With no round, nothing fades."""
    if not candidates:
        return []
    facts = [candidate.fact for candidate in candidates]
    scores = (1 + np.stack([fact.vector for fact in facts]) @ cue) * [
        fact.importance * (1 if round is None else _DECAY ** (round - fact.round)) for fact in facts
    ]
    best: dict[object, Recollection] = {}
    for index in np.lexsort((np.array([fact.id for fact in facts]), -scores)):
        best.setdefault(facts[index].post or facts[index].sentence, candidates[index])
        if len(best) == count:
            break
    return best.values()
