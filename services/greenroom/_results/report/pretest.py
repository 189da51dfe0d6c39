"""A pretest's report, and the parts of it that a study's has too."""

from collections import Counter
from collections.abc import Iterator

from greenroom._results.pretest.record import PretestRecord
from greenroom._results.report import advice, opening
from greenroom._results.report.annex import annex_notice
from greenroom._results.report.blocks import (
    Block,
    Bullets,
    Columns,
    Heading,
    Notice,
    Paragraph,
    Table,
)
from greenroom._results.report.method import Bill
from greenroom._results.translation import _, speaking
from greenroom._results.wording import counted, gap, listed, measured, percent
from greenroom_simulation.advice.markup import Voice
from greenroom_simulation.knowledge import Role
from greenroom_simulation.pretest.verdict import SMALL_GROUP, Group, Verdict
from greenroom_simulation.readings import Measure
from greenroom_simulation.text import ranges

_DRAFTS_IN_DETAIL, _DRAFTS_QUOTED, _SEGMENTS = 4, 2, 10


def compose(record: PretestRecord, bill: Bill) -> list[Block]:
    with speaking(record.brief):
        answer: list[Block] = [Heading(2, _("The answer"))]
        answer += (*opening.verdict_blocks(record), *opening.anger(record))
        answer += opening.changes(record.advice) if record.advice else [levels(record.verdict)]
        answer += annex_notice(record.advice, None)
        return [
            Heading(1, title(record)),
            Notice(_("This is a rehearsal, not a forecast. A language model played every reader.")),
            Columns(answer, [*assumptions(record, bill), opening.standing(record)]),
            *([Heading(2, _("First reactions")), levels(record.verdict)] if record.advice else ()),
            *details(record),
            *(advice.sections(record, record.advice) if record.advice else ()),
        ]


def title(record: PretestRecord) -> str:
    return record.study.plan.question or _("Which draft should we publish?")


def levels(verdict: Verdict) -> Table:
    whole = verdict.groups[0]

    def cell(draft: str, measure: Measure) -> str:
        level = whole.drafts[draft][measure]
        return f"{level:.0f} ({_signed(level, whole.baseline[measure])})"

    return Table(
        [_("0 to 100 (change)"), *(measured(measure).capitalize() for measure in whole.baseline)],
        [
            [_("No draft"), *(f"{level:.0f}" for level in whole.baseline.values())],
            *([name, *(cell(name, m) for m in whole.baseline)] for name in verdict.ranking),
        ],
    )


def details(record: PretestRecord) -> Iterator[Block]:
    verdict = record.verdict
    if segments := sorted(verdict.groups[1:], key=lambda group: -group.share):
        shown = verdict.ranking[:_DRAFTS_IN_DETAIL]
        yield Heading(3, _("Support by segment"))
        head = [_("Segment"), _("Share"), _("Readers"), _("No draft"), *shown]
        rows = [_segment_row(group, shown) for group in segments[:_SEGMENTS]]
        yield Table([*head, _("Anger with {}", shown[0])], rows)
        notes = []
        if any(group.small for group in segments[:_SEGMENTS]):
            notes.append(_("* Under {} readers: a hint only.", SMALL_GROUP))
        if segments[_SEGMENTS:] or verdict.ranking[_DRAFTS_IN_DETAIL:]:
            notes.append(_("Only the largest segments and the leading drafts are shown."))
        yield Notice(" ".join([*notes, _("summary.json has every measure, with its intervals.")]))
    for draft in () if record.advice else verdict.ranking[:_DRAFTS_QUOTED]:
        if own := [comment for comment in record.comments if comment.draft == draft]:
            [(sentence, count)] = Counter(comment.sentence for comment in own).most_common(1)
            first = next(comment for comment in own if comment.sentence == sentence)
            elsewhere = [c for c in own if c.segment != first.segment]
            others = elsewhere or [c for c in own if c != first]
            yield Heading(3, _("What readers made of “{}”", draft))
            yield Paragraph(f"“{sentence}”", _("What struck {} of {} most:", count, len(own)))
            yield Bullets(
                [advice.voiced(Voice(c.agent, c.segment, c.text)) for c in (first, *others[-1:])]
            )


def _segment_row(group: Group, drafts: list[str]) -> list[str]:
    before = group.baseline[Measure.SUPPORT]
    after = (group.drafts[name][Measure.SUPPORT] for name in drafts)
    anger = group.drafts[drafts[0]].get(Measure.ANGER)
    return [
        f"{group.segment}{' *' if group.small else ''}",
        percent(group.share),
        f"{group.people:,}",
        f"{before:.0f}",
        *(f"{level:.0f} ({_signed(level, before)})" for level in after),
        "–" if anger is None else f"{anger:.0f}",
    ]


def _signed(level: float, before: float) -> str:
    """From the rounded figures, so that a reader's subtraction agrees."""
    return gap(round(level) - round(before)).removesuffix(".0")


def assumptions(record: PretestRecord, bill: Bill) -> Iterator[Block]:
    brief, audience, spent = record.brief, record.study.given.audience, bill.spending
    yield Heading(2, _("What it rests on"))
    lead = (
        _("Support is disagreement with:") if brief.is_reversed else _("Support is agreement with:")
    )
    yield Paragraph(f"“{brief.translation or brief.proposition}”", lead)
    if audience.people:
        whence = _("from your table of {:,}, with their own answers and weights", audience.rows)
    elif record.study.plan.cast.segments or record.study.given.public:
        whence = _("made up to fit the audience that you gave")
    else:
        whom = _(" for “{}”", audience.description) if audience.description else ""
        whence = _("made up by the model{}. Their opinions were assumed, not measured", whom)
    people = counted(len(record.readers), "person", "people")
    yield Paragraph(_("{}, {}.", people, whence), _("Readers:"))
    yield Paragraph(
        _(
            "Each read every draft whole, and none, separately. Each question had {} "
            "wordings. Intervals cover readers and wordings, not the model's bias.",
            record.wordings,
        ),
        _("Method:"),
    )
    limits = [
        _("Scanned pages of {} were not read: {}.", document.name, ranges(document.skipped))
        for document in record.study.documents
        if document.skipped and document.role is not Role.PRIVATE
    ]
    if brief.facts and not brief.whole:
        limits.append(_("The background was too long to show whole, so readers had a briefing."))
    if failed := sum(bill.failures.values()):
        limits.append(_("{} got no usable reply.", counted(failed, "question")))
    used = listed(record.provenance.distinct_models)
    made_by = _("{}, seed {}, {}.", used, record.study.plan.seed, counted(spent.calls, "call"))
    yield Notice(" ".join([*limits, made_by]))
