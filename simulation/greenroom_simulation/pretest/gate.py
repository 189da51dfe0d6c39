"""The gate for readers: a model that cannot tell good drafts from bad may name no winner."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Annotated, Literal, NamedTuple

from annotated_types import Len

from greenroom_simulation.brief import Brief
from greenroom_simulation.cast.agent import Agent, Stance
from greenroom_simulation.model import Model
from greenroom_simulation.pretest.reactions import react
from greenroom_simulation.progress import Progress, counted
from greenroom_simulation.readings import Measure
from greenroom_simulation.sections import Section, Text
from greenroom_simulation.tasks import together

WORDINGS = 2
_LEAST_GAPS = {"candour": 2, "padding": -1}
"""In points. A candid notice must beat an insult, and padding must not beat substance."""
FAULTS = {
    "candour": "did not prefer a candid notice to an insult",
    "padding": "preferred padding to substance",
}


@dataclass(frozen=True)
class ReaderCase(Section):
    kind: Literal["candour", "padding"]
    author: Text
    proposition: Text
    reader: Text
    better: Text
    worse: Text


@dataclass(frozen=True)
class ReaderCases(Section):
    cases: Annotated[tuple[ReaderCase, ...], Len(1, 50)]


@dataclass(frozen=True)
class CaseResult:
    kind: Literal["candour", "padding"]
    better: float
    worse: float
    """Support with each text, from 0 to 100."""

    @property
    def has_passed(self) -> bool:
        return self.better - self.worse >= _LEAST_GAPS[self.kind]


class Fault(NamedTuple):
    what: str
    """It can follow the model's name."""
    failed: int
    cases: int


def faults(results: Sequence[CaseResult]) -> list[Fault]:
    """With none, it has passed."""
    found = []
    for kind, fault in FAULTS.items():
        own = [result.has_passed for result in results if result.kind == kind]
        if not all(own):
            found.append(Fault(fault, own.count(False), len(own)))
    return found


async def try_cases(
    model: Model, cases: Sequence[ReaderCase], progress: Progress
) -> list[CaseResult]:
    async def support(case: ReaderCase, text: str) -> float:
        brief = Brief((), case.proposition, case.author, 1)
        reader = Agent(
            0, "Sam T", "", False, "Public", "", case.reader, Stance.UNDECIDED, "", "", "", 0, 0
        )
        reaction = await react(model, brief, reader, text, wordings=WORDINGS)
        return 100 * fmean(reaction.levels[Measure.SUPPORT].values())

    async def tried(case: ReaderCase) -> CaseResult:
        better = await support(case, case.better)
        return CaseResult(case.kind, better, await support(case, case.worse))

    return await together(counted(tried(case), progress) for case in cases)
