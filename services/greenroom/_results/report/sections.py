"""The report from top to bottom."""

from collections.abc import Iterator, Mapping

from greenroom._results.notes import Evidence, Notes
from greenroom._results.record import StudyRecord
from greenroom._results.report import method, pretest
from greenroom._results.report.answer import assumptions
from greenroom._results.report.blocks import (
    Block,
    Columns,
    Heading,
    Interpretation,
    Notice,
    Paragraph,
    Post,
)
from greenroom._results.report.quotations import quote, transcripts
from greenroom._results.report.topics import ANSWER, topics
from greenroom._results.wording import counted
from greenroom_simulation.text import shorten

_SOURCE_CHARACTERS = 200


def compose(record: StudyRecord, written: Mapping[str, Notes], bill: method.Bill) -> list[Block]:
    blocks = body(record, written, bill)
    return [*blocks, *transcripts(record, blocks)]


def body(record: StudyRecord, written: Mapping[str, Notes], bill: method.Bill) -> list[Block]:
    """`written` is by topic. Those that are the analyst's own go before the chronicle."""
    sections: dict[str, list[Block]] = {}
    *middle, chronicle = topics(record.plan)
    for topic in middle:
        sections[topic.name] = [Heading(2, topic.title), *topic.blocks(record)]
    sections |= {n: [Heading(2, notes.title)] for n, notes in written.items() if notes.own}
    sections[chronicle.name] = [Heading(2, chronicle.title), *chronicle.blocks(record)]
    for name, notes in written.items():
        place = len(sections[name]) if name == ANSWER and record.plan.polls else 1
        sections[name][place:place] = list(_interpretations(record, notes))
    return [
        Heading(1, record.plan.question or "How might the public react?"),
        Notice(
            "This is a rehearsal, not a forecast. A language model played every part: no real "
            "person or body said or did what is told here."
        ),
        Columns(sections.pop(ANSWER), list(assumptions(record))),
        *_first_reactions(record),
        *(block for section in sections.values() if section[1:] for block in section),
        *method.method(record, bill),
        *method.cast(record),
    ]


def _first_reactions(record: StudyRecord) -> Iterator[Block]:
    if record.pretest:
        yield Heading(2, "First reactions")
        yield Paragraph(
            "Before the debate, the public read each draft, and none, separately. This is what the "
            "verdict rests on. Nobody has shown that a simulated debate predicts better."
        )
        yield pretest.levels(record.pretest.verdict)
        yield from pretest.details(record.pretest)


def _interpretations(record: StudyRecord, notes: Notes) -> Iterator[Block]:
    for point in notes.points:
        post = _cited(record, point.evidence)
        source, text = point.evidence.source, point.evidence.text
        shown = {"metric": text, "fact": f"{source}: {text}"}.get(point.evidence.kind, source)
        yield Interpretation(point.text, shorten(shown, _SOURCE_CHARACTERS), post)
    if notes.dropped:
        yield Notice(
            f"Left out: {counted(notes.dropped, 'sentence')} of the analyst's that the evidence "
            "did not bear out."
        )
    if notes.failed:
        yield Notice("The analyst gave no usable reply for this section. Resuming tries again.")


def _cited(record: StudyRecord, evidence: Evidence) -> Post | None:
    for history in record.histories if evidence.post else ():
        if (history.run.variant, history.run.replicate) == (evidence.variant, evidence.replicate):
            return quote(history, history.posts[evidence.post or 0])
    return None
