"""What a study is to do, once its inputs are read and checked."""

from collections.abc import Sequence
from dataclasses import dataclass

from greenroom_simulation.knowledge import Document
from greenroom_simulation.polls import poll_rounds
from greenroom_simulation.world import Run


@dataclass(frozen=True)
class PlannedEvent:
    round: int
    author: str
    text: str
    document: str | None


@dataclass(frozen=True)
class Plan:
    question: str | None
    proposition: str | None
    agents: int
    rounds: int
    poll_every: int | None
    seed: int
    replicates: int
    variants: dict[str, list[PlannedEvent]]

    @property
    def runs(self) -> list[Run]:
        replicates = range(1, self.replicates + 1)
        return [Run(variant, n, self.seed) for variant in self.variants for n in replicates]

    @property
    def polls(self) -> list[int]:
        return poll_rounds(self.rounds, self.poll_every)


@dataclass(frozen=True)
class Study:
    plan: Plan
    documents: Sequence[Document]

    @property
    def named(self) -> list[str]:
        """The authors of events and the holders of secrets, who must be in the cast."""
        authors = [event.author for events in self.plan.variants.values() for event in events]
        holders = [holder for document in self.documents for holder in document.holders]
        return list(dict.fromkeys([*authors, *holders]))
