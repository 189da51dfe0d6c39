"""A pretest as data: what `--json`, Python and the API give, and the rows that are exported."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, Self

from greenroom._results.pretest.record import PretestRecord, ReaderComment
from greenroom._results.pretest.wording import verdict_lines
from greenroom._results.wording import SIMULATED, rounded
from greenroom._runtime.credentials import ModelRecord
from greenroom_simulation.analysis.comparison import Disagreement
from greenroom_simulation.pretest.effects import Effect
from greenroom_simulation.pretest.gate import CaseResult
from greenroom_simulation.pretest.verdict import Group, Levels, Obstacle
from greenroom_simulation.readings import Measure


@dataclass(frozen=True)
class ReadingModel:
    name: str
    passed_gate: bool
    gate: list[CaseResult]
    records: list[ModelRecord]


@dataclass(frozen=True)
class Pretest:
    winner: str | None
    reason: Obstacle | None
    """Why there is no winner."""
    ranking: list[str]
    """By support, the highest first. Without a winner, the order may be chance."""
    verdict: str
    drafts: dict[str, Levels]
    """Each measure is from 0 to 100."""
    baseline: Levels
    """With no draft."""
    least_lead: float
    """What the model's own error asks of a winner, in points."""
    proposition: str | None
    author: str | None
    support_is_disagreement: bool
    people: int
    missing: int
    wordings: int
    models: list[ReadingModel]
    segments: list[Group]
    differences: list[Effect]
    lost_segments: list[Effect]
    disagreements: list[Disagreement]
    comments: list[ReaderComment]
    note: str = SIMULATED

    @classmethod
    def of(cls, record: PretestRecord) -> Self:
        verdict, brief = record.verdict, record.brief
        whole, *segments = verdict.groups
        return cls(
            winner=verdict.winner,
            reason=verdict.obstacle,
            ranking=verdict.ranking,
            verdict=" ".join(verdict_lines(record)),
            drafts=whole.drafts,
            baseline=whole.baseline,
            least_lead=verdict.least_lead,
            proposition=brief.proposition,
            author=brief.author,
            support_is_disagreement=brief.is_reversed,
            people=whole.people,
            missing=verdict.missing,
            wordings=record.wordings,
            models=[
                ReadingModel(c.model, not c.faults, c.gate, c.records) for c in record.credentials
            ],
            segments=segments,
            differences=verdict.effects,
            lost_segments=verdict.lost,
            disagreements=verdict.disagreements,
            comments=record.comments,
        )


def as_dict(record: PretestRecord) -> dict[str, Any]:
    return dict(rounded(asdict(Pretest.of(record))))


def reaction_rows(record: PretestRecord) -> Iterator[dict[str, Any]]:
    """One for each draft, reader and wording. As in a debate's polls, levels are from 0 to 1."""
    for draft, own in record.reactions.items():
        for reader in (reader for reader in record.readers if reader.id in own):
            levels = own[reader.id].levels
            who = {"draft": draft or None, "agent": reader.name, "segment": reader.segment}
            for wording in levels[Measure.SUPPORT]:
                found = {measure: levels.get(measure, {}).get(wording) for measure in Measure}
                row = who | {"weight": reader.weight, "wording": wording + 1} | found
                yield rounded(row) | {"simulated": True}


def comment_rows(record: PretestRecord) -> Iterator[dict[str, Any]]:
    return map(asdict, record.comments)


def effect_rows(record: PretestRecord) -> Iterator[dict[str, Any]]:
    for effect in record.verdict.effects:
        row = {name: value for name, value in asdict(effect).items() if name != "by_wording"}
        yield rounded(row) | {"clear": effect.is_clear}
