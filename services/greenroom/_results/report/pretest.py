"""A pretest's one page, and the parts of it that a study's report has too."""

from collections import Counter
from collections.abc import Iterator

from greenroom._results.pretest import wording
from greenroom._results.pretest.record import PretestRecord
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
from greenroom._results.wording import MEASURES, counted, gap, listed, percent
from greenroom_simulation.pretest.verdict import SMALL_GROUP, Group, Verdict
from greenroom_simulation.readings import Measure
from greenroom_simulation.text import ranges

_DRAFTS_IN_DETAIL, _DRAFTS_QUOTED, _SEGMENTS = 4, 2, 10


def compose(record: PretestRecord, bill: Bill) -> list[Block]:
    answer = [Heading(2, "The answer"), *verdict_blocks(record), standing(record)]
    answer.append(levels(record.verdict))
    return [
        Heading(1, record.study.plan.question or "Which draft should we publish?"),
        Notice("This is a rehearsal, not a forecast. A language model played every reader."),
        Columns(answer, list(_assumptions(record, bill))),
        *details(record),
    ]


def verdict_blocks(record: PretestRecord) -> Iterator[Block]:
    yield Heading(3, wording.headline(record.verdict))
    yield Paragraph(wording.explanation(record))
    yield from (Paragraph(text, lead) for lead, text in wording.warnings(record.verdict))


def standing(record: PretestRecord) -> Paragraph:
    return Paragraph(wording.standing(record.credentials), "How far to trust it.")


def levels(verdict: Verdict) -> Table:
    whole = verdict.groups[0]

    def cell(draft: str, measure: Measure) -> str:
        level = whole.drafts[draft][measure]
        return f"{level:.0f} ({_signed(level, whole.baseline[measure])})"

    return Table(
        ["0 to 100 (change)", *(MEASURES[measure].capitalize() for measure in whole.baseline)],
        [
            ["No draft", *(f"{level:.0f}" for level in whole.baseline.values())],
            *([name, *(cell(name, m) for m in whole.baseline)] for name in verdict.ranking),
        ],
    )


def details(record: PretestRecord) -> Iterator[Block]:
    verdict = record.verdict
    if segments := sorted(verdict.groups[1:], key=lambda group: -group.share):
        shown = verdict.ranking[:_DRAFTS_IN_DETAIL]
        yield Heading(3, "Support by segment")
        yield Table(
            ["Segment", "Share", "Readers", "No draft", *shown, f"Anger with {shown[0]}"],
            [_segment_row(group, shown) for group in segments[:_SEGMENTS]],
        )
        notes = [f"* Under {SMALL_GROUP} readers: a hint only."] if _any_small(segments) else []
        if segments[_SEGMENTS:] or verdict.ranking[_DRAFTS_IN_DETAIL:]:
            notes.append("Only the largest segments and the leading drafts are shown.")
        yield Notice(" ".join([*notes, "summary.json has every measure, with its intervals."]))
    for draft in verdict.ranking[:_DRAFTS_QUOTED]:
        if own := [comment for comment in record.comments if comment.draft == draft]:
            [(sentence, count)] = Counter(comment.sentence for comment in own).most_common(1)
            first = next(comment for comment in own if comment.sentence == sentence)
            others = [c for c in own if c.segment != first.segment] or [
                c for c in own if c != first
            ]
            yield Heading(3, f"What readers made of “{draft}”")
            yield Paragraph(f"“{sentence}”", f"What struck {count} of {len(own)} most:")
            yield Bullets(
                [f"“{c.text}” {c.agent} ({c.segment}; simulated)" for c in (first, *others[-1:])]
            )


def _any_small(segments: list[Group]) -> bool:
    return any(group.small for group in segments[:_SEGMENTS])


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


def _assumptions(record: PretestRecord, bill: Bill) -> Iterator[Block]:
    brief, audience, spent = record.brief, record.study.given.audience, bill.spending
    yield Heading(2, "What it rests on")
    lead = f"Support is {'disagreement' if brief.is_reversed else 'agreement'} with:"
    yield Paragraph(f"“{brief.proposition}”", lead)
    if audience.people:
        whence = f"from your table of {audience.rows:,}, with their own answers and weights"
    elif record.study.plan.cast.segments or record.study.given.public:
        whence = "made up to fit the audience that you gave"
    else:
        whom = f" for “{audience.description}”" if audience.description else ""
        whence = f"made up by the model{whom}. Their opinions were assumed, not measured"
    yield Paragraph(f"{counted(len(record.readers), 'person', 'people')}, {whence}.", "Readers:")
    yield Paragraph(
        f"Each read every draft whole, and none, separately. Each question had {record.wordings} "
        "wordings. Intervals cover readers and wordings, not the model's bias.",
        "Method:",
    )
    limits = [
        f"Scanned pages of {document.name} were not read: {ranges(document.skipped)}."
        for document in record.study.documents
        if document.skipped
    ]
    if brief.facts and not brief.whole:
        limits.append("The background was too long to show whole, so readers had a briefing.")
    if failed := sum(bill.failures.values()):
        limits.append(f"{counted(failed, 'question')} got no usable reply.")
    used = listed(record.provenance.distinct_models)
    yield Notice(
        " ".join(
            [*limits, f"{used}, seed {record.study.plan.seed}, {counted(spent.calls, 'call')}."]
        )
    )
