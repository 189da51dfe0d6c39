"""The reading half of the memory loop: what an agent could know, and which of it comes to mind."""

import math
from collections import defaultdict, deque
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from greenroom_simulation.actions import ACTIONS, REFLECT
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.mind.memory import READ, SECRET, UNFORGETTABLE, RunFact
from greenroom_simulation.model import Embedder, Vector
from greenroom_simulation.rules import Rules
from greenroom_simulation.text import spelling
from greenroom_simulation.tier import Tier

_RECENT = 48
_IMPORTANT = 16
_REFLECTIONS = 8
_UNFOLDED = 4
"""A reflection leaves this many of the latest experiences as they are."""
_WORTH_FOLDING = 4
_OF_THOSE_HERE, _OF_THIS_PLACE = 2, 0.5
"""However old such a memory is, it counts as this fresh, where a new one counts as 1."""

Concerns = Mapping[str, Vector]
"""The vector of each agent's concern, which cues its recall."""


async def concerns_of(agents: Iterable[Agent], embedder: Embedder) -> Concerns:
    texts = list(dict.fromkeys(agent.concern for agent in agents))
    return dict(zip(texts, await embedder.embed(texts), strict=True))


class Source(StrEnum):
    DID = "you did"
    SAW = "you saw"
    TOLD = "you were told"
    READ = "you read"
    SECRET = "your secret, not public"
    CONCLUDED = "you concluded"


@dataclass(frozen=True, slots=True)
class Recollection:
    source: Source
    fact: RunFact
    round: int
    """When the agent came to know it."""

    def __str__(self) -> str:
        return f"({self.source}) {self.fact.sentence}"


@dataclass(frozen=True)
class Surroundings:
    """Where an agent is, and who else is there."""

    place: str
    agents: frozenset[int]

    def revives(self, fact: RunFact) -> float:
        if fact.actor in self.agents or fact.addressee in self.agents:
            return _OF_THOSE_HERE
        return _OF_THIS_PLACE if spelling(self.place, fact.sentence) else 0


class Recall:
    """Takes in each fact of the graph once. Scoring is exact, with ties broken by id."""

    def __init__(self, rules: Rules, agents: Container[int]) -> None:
        """It keeps the memories of these agents alone."""
        self._agents = agents
        self._count = rules.mind.memories
        self._decay = 0.5 ** (rules.clock.hours(1) / rules.mind.half_life_hours)
        self._posts: dict[int, RunFact] = {}
        self._read: list[Recollection] = []
        self._read_vectors: Vector | None = None
        """Every agent scores the same ones."""
        self._secrets: defaultdict[int, list[Recollection]] = defaultdict(list)
        self._experiences: defaultdict[int, list[Recollection]] = defaultdict(list)
        self._reflections: defaultdict[int, deque[Recollection]] = defaultdict(
            lambda: deque(maxlen=_REFLECTIONS)
        )

    def learn(self, facts: Iterable[RunFact]) -> None:
        for fact in facts:
            self._file(fact)

    def recall(
        self,
        agent: int,
        round: int,
        tier: Tier,
        concern: Vector,
        in_sight: Collection[int] = (),
        around: Surroundings | None = None,
    ) -> list[Recollection]:
        """What the agent's concern and the posts in sight bring to mind, less those posts."""
        cue = sum((self._posts[id].vector for id in in_sight), concern)
        cue = cue / (math.sqrt(cue @ cue) or 1)
        experiences = [e for e in self._experiences.get(agent, ()) if e.fact.post not in in_sight]
        # Each kind has places of its own, or a long document would crowd out the debate.
        count = tier.memories if self._count is None else self._count
        return [
            *self._best(self._secrets.get(agent, ()), cue, None, tier.secrets),
            *self._best(list(self._reflections.get(agent, ())), cue, round, 1),
            *self._best(experiences, cue, round, count, around),
            *self._best_read(cue, tier.excerpts),
        ]

    def known(self, agent: int) -> list[Recollection]:
        """All that the agent still holds: of its own experiences, the latest first."""
        return [
            *self._secrets.get(agent, ()),
            *self._reflections.get(agent, ()),
            *reversed(self._experiences.get(agent, [])),
            *reversed(self._read),
        ]

    def last_words(self, agent: int) -> list[Recollection]:
        """Its latest post, if it remembers one."""
        own = (e for e in reversed(self._experiences.get(agent, [])) if e.source is Source.DID)
        return [e for e in own if self._posts.get(e.fact.post or 0) is e.fact][:1]

    def to_fold(self, agent: int) -> list[Recollection]:
        """The last reflection and the older experiences in order, or none if those are few."""
        older = self._older(agent)
        if len(older) < _WORTH_FOLDING:
            return []
        return [*list(self._reflections.get(agent, ()))[-1:], *older]

    def _older(self, agent: int) -> list[Recollection]:
        held = self._experiences.get(agent, [])
        return [e for e in held[:-_UNFOLDED] if e.fact.importance < UNFORGETTABLE]

    def _file(self, fact: RunFact) -> None:
        if fact.kind == READ:
            self._read.append(Recollection(Source.READ, fact, fact.round))
            self._read_vectors = None
            return
        if fact.post is not None:  # The first fact about a post is its writing.
            self._posts.setdefault(fact.post, fact)
        for agent in fact.told:
            if agent in self._agents:
                was_there = ACTIONS[None, fact.kind].is_witnessed
                self._experience(agent, Source.SAW if was_there else Source.TOLD, fact, fact.round)
        if fact.actor is not None and fact.actor in self._agents:
            self._file_own(fact.actor, fact)

    def _file_own(self, agent: int, fact: RunFact) -> None:
        if fact.kind == SECRET:
            self._secrets[agent].append(Recollection(Source.SECRET, fact, fact.round))
        elif fact.kind == REFLECT.name:
            folded = {e.fact.id for e in self._older(agent)[: fact.folded]}
            held = self._experiences[agent]
            held[:] = [e for e in held if e.fact.id not in folded]
            self._reflections[agent].append(Recollection(Source.CONCLUDED, fact, fact.round))
        else:
            known = {e.fact.id for e in self._experiences.get(agent, ())}
            for post in map(self._posts.__getitem__, fact.seen):
                if post.importance and post.id not in known and post.actor != agent:
                    self._experience(agent, Source.SAW, post, fact.round)
            if fact.importance:
                self._experience(agent, Source.DID, fact, fact.round)

    def _experience(self, agent: int, source: Source, fact: RunFact, round: int) -> None:
        held = self._experiences[agent]
        held.append(Recollection(source, fact, round))
        if len(held) > _RECENT + _IMPORTANT:
            del held[min(range(_IMPORTANT + 1), key=lambda place: held[place].fact.importance)]

    def _best_read(self, cue: Vector, count: int) -> list[Recollection]:
        if not self._read:
            return []
        if self._read_vectors is None:
            self._read_vectors = np.array([read.fact.vector for read in self._read])
        best = np.argsort(-(self._read_vectors @ cue), kind="stable")[:count]
        return [self._read[place] for place in best.tolist()]

    def _best(
        self,
        candidates: Sequence[Recollection],
        cue: Vector,
        round: int | None,
        count: int,
        around: Surroundings | None = None,
    ) -> Iterable[Recollection]:
        """By recency x importance x relevance, one to a post. With no round, nothing fades."""
        if len(candidates) < 2 or not count:
            return candidates[:count]
        facts, decay = [candidate.fact for candidate in candidates], self._decay
        fresh = [1 if round is None else decay ** (round - c.round) for c in candidates]
        if around:
            fresh = list(map(max, fresh, map(around.revives, facts)))
        scores = (1 + np.array([fact.vector for fact in facts]) @ cue) * [
            fact.importance * share for fact, share in zip(facts, fresh, strict=True)
        ]
        best: dict[object, Recollection] = {}
        for index in np.lexsort(([fact.id for fact in facts], -scores)).tolist():
            best.setdefault(facts[index].post or facts[index].sentence, candidates[index])
            if len(best) == count:
                break
        return best.values()
