"""Advice as data: what `--json`, Python and the API give."""

from dataclasses import dataclass
from typing import Self

from greenroom._results.pretest.record import PretestRecord
from greenroom._results.pretest.wording import explanation, standing
from greenroom._results.report.opening import change_lines, recommendation
from greenroom._results.wording import SIMULATED
from greenroom_simulation.advice.advising import Annex, Markup
from greenroom_simulation.advice.press import PressQuestion
from greenroom_simulation.advice.rewrites import Rewrite


@dataclass(frozen=True)
class Advice:
    recommendation: str
    confidence: str
    """What the verdict rests on, and the model's record."""
    winner: str | None
    draft: str
    """The one that the changes, rewrites and press questions are for."""
    changes: list[str]
    """The three that matter most."""
    markup: dict[str, Markup]
    """By draft."""
    rewrites: list[Rewrite]
    """The best first."""
    decisions: list[str]
    """New commitments for the team to decide. They are in no rewrite."""
    press_questions: list[PressQuestion]
    confidential: Annex | None
    """The conflicts, and all else that rests on a private document. Only the owner is given it."""
    limits: list[str]
    failures: int
    """The questions that got no usable reply."""
    note: str = SIMULATED

    @classmethod
    def of(cls, record: PretestRecord | None) -> Self | None:
        if record is None or (found := record.advice) is None:
            return None
        return cls(
            recommendation=recommendation(record),
            confidence=f"{explanation(record)} {standing(record.credentials)}",
            winner=record.verdict.winner,
            draft=found.draft,
            changes=change_lines(found),
            markup=found.markup,
            rewrites=found.rewrites,
            decisions=found.decisions,
            press_questions=found.press_questions,
            confidential=found.annex,
            limits=found.limits,
            failures=found.failures,
        )
