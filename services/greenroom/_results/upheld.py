"""Whether a study's debate upheld its pretest."""

from dataclasses import dataclass
from statistics import fmean

from greenroom._results.pretest.wording import movement
from greenroom._results.record import StudyRecord
from greenroom._results.translation import _
from greenroom_simulation.analysis.comparison import NOTABLE_GAP, lead
from greenroom_simulation.analysis.outcomes import OVERALL, Outcome, outcomes
from greenroom_simulation.pretest.verdict import Obstacle, Verdict


@dataclass(frozen=True)
class Sequel:
    upheld: bool | None
    """None if the pretest gave no verdict to uphold."""
    lead: str
    text: str


def sequel(record: StudyRecord, verdict: Verdict) -> Sequel:
    if verdict.obstacle in (Obstacle.GATE, Obstacle.MISSING):
        caution = _("The debate's figures come from the same model, so take no winner from them.")
        return Sequel(None, _("There was no verdict for the debate to uphold."), caution)
    if record.comparison and len(verdict.ranking) > 1:
        upheld, text = _among_drafts(record, verdict)
        if upheld and not verdict.winner:
            return Sequel(True, _("The debate showed no clear difference either."), text)
    else:
        upheld, text = _of_one_draft(record, verdict)
    return Sequel(
        upheld, _("The debate upheld it.") if upheld else _("The debate did not uphold it."), text
    )


def _among_drafts(record: StudyRecord, verdict: Verdict) -> tuple[bool, str]:
    comparison = record.comparison
    assert comparison is not None
    first, *others = (name for name in comparison.ranking if name in verdict.ranking)
    is_clear = all((found := lead(comparison, first, other)) and found.clear for other in others)
    how = _("clearly") if is_clear else _("though that may be chance")
    text = _("After the debate, “{}” had the most support of the drafts, {}.", first, how)
    return (first == verdict.winner if verdict.winner else not is_clear), text


def _of_one_draft(record: StudyRecord, verdict: Verdict) -> tuple[bool, str]:
    runs = map(outcomes, record.replicates(draft := verdict.ranking[0]))
    change = fmean([run.get((OVERALL, Outcome.CHANGE), 0) for run in runs])
    moved = (change >= NOTABLE_GAP) - (change <= -NOTABLE_GAP)
    where = _("above") if change >= 0 else _("below")
    return moved == movement(verdict), _(
        "With “{}”, support ended {:.1f} points {} where it began.", draft, abs(change), where
    )
