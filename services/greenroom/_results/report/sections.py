"""The report from top to bottom."""

from collections.abc import Iterable, Iterator, Mapping

from greenroom._results.confidential import Parted
from greenroom._results.notes import Evidence, Notes
from greenroom._results.population import audit_in_words, played_in_words
from greenroom._results.record import StudyRecord
from greenroom._results.report import advice, method, opening, pretest
from greenroom._results.report.annex import annex_notice
from greenroom._results.report.answer import answer, assumptions, debate
from greenroom._results.report.blocks import (
    Block,
    Columns,
    Heading,
    Interpretation,
    Notice,
    Paragraph,
    Post,
    Redline,
)
from greenroom._results.report.quotations import quote, transcripts
from greenroom._results.report.topics import ANSWER, CHANGES, Topic, topics
from greenroom._results.report.what_ifs import what_ifs
from greenroom._results.translation import _, speaking
from greenroom._results.wording import counted, listed
from greenroom_simulation.text import shorten

_SOURCE_CHARACTERS = 200


def compose(parted: Parted, written: Mapping[str, Notes], bill: method.Bill) -> list[Block]:
    blocks = body(parted, written, bill)
    with speaking(parted.whole.scene.brief):
        return [*blocks, *transcripts(parted.shareable, blocks)]


def body(parted: Parted, written: Mapping[str, Notes], bill: method.Bill) -> list[Block]:
    """`written` is by topic. Those that are the analyst's own go before the chronicle."""
    record, written = parted.shareable, parted.notes(written)
    with speaking(record.scene.brief):
        *middle, chronicle = (t for t in topics(record.plan) if t.name not in (ANSWER, CHANGES))
        own = [Topic(name, n.title, "", lambda record: ()) for name, n in written.items() if n.own]
        sections = [
            [
                Heading(2, _(topic.title)),
                *interpretations(record, written.get(topic.name)),
                *topic.blocks(record),
            ]
            for topic in (*middle, *own, chronicle)
        ]
        screen = [
            Heading(2, _("The answer")),
            *first_screen(record, written),
            *annex_notice(record.pretest.advice if record.pretest else None, parted),
        ]
        return [
            Heading(1, title(record)),
            Notice(
                _(
                    "This is a rehearsal, not a forecast. A language model played every part: no "
                    "real person or body said or did what is told here."
                )
            ),
            Columns(screen, list(assumptions(record))),
            *what_ifs(record),
            *_first_reactions(record),
            *_drafts(record),
            *([Heading(2, _("After the debate")), *debate(record)] if record.pretest else ()),
            *(block for section in sections if section[1:] for block in section),
            *method.method(record, bill),
            *method.cast(record),
        ]


def title(record: StudyRecord) -> str:
    if record.plan.rules.game:
        return record.plan.question or _("What might people do?")
    return record.plan.question or _("How might the public react?")


def first_screen(record: StudyRecord, written: Mapping[str, Notes]) -> Iterator[Block]:
    """Tested advice takes the place of the analyst's."""
    if record.plan.rules.game:  # What was counted comes before what is made of it.
        yield from (*answer(record), *interpretations(record, written.get(ANSWER), briefly=True))
        return
    if not record.plan.polls:
        yield from interpretations(record, written.get(ANSWER))
    yield from answer(record)
    if count := record.scene.headcount:
        said = [played_in_words(count), *audit_in_words(record.histories)]
        yield Paragraph(" ".join(said), _("Archetypes."))
    if record.pretest and record.pretest.advice:
        yield from opening.changes(record.pretest.advice)
    elif record.plan.polls:
        yield from interpretations(record, written.get(ANSWER), briefly=True)
        if changes := list(interpretations(record, written.get(CHANGES), briefly=True)):
            yield Paragraph("", _("The changes that matter most, untested."))
            yield from changes


def _drafts(record: StudyRecord) -> Iterator[Block]:
    """Here alone is each printed."""
    marked: Iterable[str] = ()
    if record.pretest and record.pretest.advice:
        yield from advice.sections(record.pretest, record.pretest.advice)
        marked = record.pretest.drafts.values()
    names: dict[str, list[str]] = {}
    for name, events in record.plan.variants.items():
        for event in events:
            if event.text in record.scene.drafts and event.text not in marked:
                names.setdefault(event.text, []).append(name)
    if names:
        yield Heading(2, _("The drafts"))
    for text, variants in names.items():
        yield Heading(3, listed(variants))
        yield Redline([[("kept", line)] for line in text.splitlines() if line])


def _first_reactions(record: StudyRecord) -> Iterator[Block]:
    if record.pretest:
        yield Heading(2, _("First reactions"))
        yield Paragraph(
            _(
                "Before the debate, the public read each draft, and none, separately. This is "
                "what the verdict rests on. Nobody has shown that a simulated debate predicts "
                "better."
            )
        )
        yield pretest.levels(record.pretest.verdict)
        yield from pretest.details(record.pretest)


def interpretations(
    record: StudyRecord, notes: Notes | None, *, briefly: bool = False
) -> Iterator[Block]:
    if notes is None:
        return
    for point in notes.points:
        posts = filter(None, (_cited(record, evidence) for evidence in point.cited))
        longest = _SOURCE_CHARACTERS // 2 if briefly else _SOURCE_CHARACTERS
        sources = [shorten(_shown(e), longest) for e in point.cited[: 1 if briefly else None]]
        label = (
            _("Analyst's recommendation:") if point.is_recommendation else _("Analyst's judgement:")
        )
        yield Interpretation(
            label, point.text, _("From: {}", "; ".join(sources)), next(posts, None)
        )
    if notes.dropped:
        yield Notice(
            _(
                "Left out: {} of the analyst's that the evidence did not bear out.",
                counted(notes.dropped, "point"),
            )
        )
    if notes.failed:
        yield Notice(_("The analyst gave no usable reply for this section. Resuming tries again."))


def _shown(evidence: Evidence) -> str:
    source, text = evidence.source, evidence.text
    return {"metric": text, "fact": f"{source}: {text}"}.get(evidence.kind, source)


def _cited(record: StudyRecord, evidence: Evidence) -> Post | None:
    for history in record.histories if evidence.post else ():
        if (history.run.variant, history.run.replicate) == (evidence.variant, evidence.replicate):
            return quote(history, history.posts[evidence.post or 0])
    return None
