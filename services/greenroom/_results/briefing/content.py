"""What the briefing says."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from greenroom._results.confidential import Parted
from greenroom._results.notes import Notebook, Notes
from greenroom._results.pretest.record import PretestRecord
from greenroom._results.record import StudyRecord
from greenroom._results.report import advice, answer, opening, pretest, sections
from greenroom._results.report.annex import annex, annex_notice, has_annex
from greenroom._results.report.blocks import Bars, Block, Heading
from greenroom._results.report.measures import mean_at
from greenroom._results.report.method import Bill
from greenroom._results.report.what_ifs import what_ifs
from greenroom._results.translation import _, language_code
from greenroom._results.wording import measured
from greenroom._spec.plan import Plan
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.advice.advising import Findings
from greenroom_simulation.advice.rewrites import Outcome
from greenroom_simulation.analysis.outcomes import OVERALL, groups
from greenroom_simulation.brief import Brief
from greenroom_simulation.pretest.verdict import Group
from greenroom_simulation.readings import Measure

LEVELS_OF_DETAIL = (4, 3, 2, 1)
"""How many sentences, gaps and decisions are shown. The briefing takes the first that fits."""
_DRAFTS, _SEGMENTS, _WHOLE_CHARACTERS = 3, 6, 700


@dataclass(frozen=True)
class Paper:
    language: str
    header: str
    """On every page."""
    blocks: Sequence[Block | Bars]


@dataclass(frozen=True)
class Briefing:
    record: StudyRecord | PretestRecord
    written: Mapping[str, Notes]
    bill: Bill

    @classmethod
    def read(cls, store: StudyStore) -> Self:
        if store.get("plan", Plan).is_pretest:
            return cls(PretestRecord.read(store), {}, Bill.of(store))
        notebook = Notebook(store)
        written = notebook.sections() if notebook.outline() else {}
        return cls(StudyRecord.read(store), written, Bill.of(store))

    @property
    def brief(self) -> Brief:
        record = self.record
        return record.scene.brief if isinstance(record, StudyRecord) else record.brief

    def paper(self, detail: int) -> Paper:
        header = _(
            "A rehearsal, not a forecast. Every voice in it is simulated by a language model."
        )
        return Paper(language_code(), header, list(self._blocks(detail)))

    def annex(self) -> Paper | None:
        if not has_annex(self._advice, self._parted):
            return None
        header = _("CONFIDENTIAL. For the study's owner alone. Every voice in it is simulated.")
        return Paper(language_code(), header, list(annex(self._advice, self._parted)))

    def _blocks(self, detail: int) -> Iterator[Block | Bars]:
        first, study = self._pretest, self._parted.shareable if self._parted else None
        if study and self._parted:
            yield Heading(1, sections.title(study))
            yield from sections.first_screen(study, self._parted.notes(self.written))
        elif first:
            yield Heading(1, pretest.title(first))
            yield from (*opening.verdict_blocks(first), *opening.anger(first))
            yield from opening.changes(first.advice) if first.advice else ()
        if first:
            yield opening.standing(first)
        yield from annex_notice(self._advice, self._parted)
        if first:
            yield from _charts(first)
        elif study and study.plan.polls:
            yield _debate_chart(study)
        if study:
            yield from what_ifs(study, [i.variant for i in study.injections if i.parent][-detail:])
        if first and first.advice:
            yield from _advice(first, first.advice, detail)
        elif first:
            yield from pretest.details(first)
        if first:
            yield from pretest.assumptions(first, self.bill)
        elif study:
            yield from answer.assumptions(study)

    @property
    def _pretest(self) -> PretestRecord | None:
        return self.record.pretest if isinstance(self.record, StudyRecord) else self.record

    @property
    def _advice(self) -> Findings | None:
        return self._pretest.advice if self._pretest else None

    @cached_property
    def _parted(self) -> Parted | None:
        return Parted(self.record) if isinstance(self.record, StudyRecord) else None


def _charts(record: PretestRecord) -> Iterator[Bars]:
    whole, *segments = record.verdict.groups
    drafts = record.verdict.ranking[:_DRAFTS]
    series = [_("No draft"), *drafts]

    def levels(group: Group, measure: Measure) -> list[float]:
        return [group.baseline[measure], *(group.drafts[name][measure] for name in drafts)]

    rows = [(measured(m).capitalize(), levels(whole, m)) for m in whole.baseline]
    yield Bars(_("First reactions, 0 to 100 (measured)"), series, rows)
    if largest := sorted(segments, key=lambda group: -group.share)[:_SEGMENTS]:
        rows = [(f"{g.segment} ({g.people})", levels(g, Measure.SUPPORT)) for g in largest]
        yield Bars(
            _("Support in the largest segments, with their numbers of readers"), series, rows
        )


def _debate_chart(record: StudyRecord) -> Bars:
    whole = groups(record.histories[0])[OVERALL]
    variants = (record.comparison.ranking if record.comparison else [*record.plan.variants])[
        :_DRAFTS
    ]
    runs, rows = list(map(record.replicates, variants)), []
    for measure in record.histories[0].levels:
        means = [
            mean_at(runs[0], whole, measure, 0),
            *(mean_at(own, whole, measure) for own in runs),
        ]
        if None not in means:
            rows.append((measured(measure).capitalize(), [mean or 0 for mean in means]))
    names = variants if record.comparison else [_("At the end")]
    return Bars(_("The public, 0 to 100"), [_("At the start"), *names], rows)


def _advice(record: PretestRecord, found: Findings, detail: int) -> Iterator[Block]:
    markup, draft = found.markup[found.draft], record.drafts[found.draft]
    chief = sorted((s for s in markup.sentences if s.markings), key=lambda s: -s.weight)[:detail]
    yield Heading(2, _("The sentences that matter most in “{}”", found.draft))
    yield advice.markup_table(chief, briefly=True)
    yield Heading(2, _("What is missing"))
    yield from advice.missing(markup.missing[: detail + 1])
    yield advice.markup_notice(markup)
    yield Heading(2, _("The best rewrite"))
    best = found.rewrites[0]
    best = replace(best, text=None) if best.outcome is Outcome.WORSE else best
    yield from advice.tested(best, draft, whole=len(draft) <= _WHOLE_CHARACTERS * detail)
    if best.gain:
        yield advice.testing_notice(found)
    yield from advice.decisions(found, detail)
    yield Heading(2, _("The hardest press questions"))
    yield from advice.press(found.press_questions, 40 + 30 * detail)
    yield from advice.limits(found)
