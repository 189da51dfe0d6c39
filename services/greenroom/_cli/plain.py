"""Verdicts, answers, steps and tallies as text for a terminal."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import takewhile
from operator import eq

from greenroom._results.analyst.checking import line_of
from greenroom._results.notes import Evidence, Notes
from greenroom._results.pretest.record import PretestRecord
from greenroom._results.pretest.wording import verdict_lines
from greenroom._results.queries import Poll
from greenroom._results.report import opening
from greenroom._results.report.advice import decisions, limits, tested
from greenroom._results.report.annex import conflicts
from greenroom._results.report.blocks import (
    Block,
    Bullets,
    Heading,
    Notice,
    Paragraph,
    Redline,
    Table,
)
from greenroom._results.report.pretest import levels
from greenroom._results.wording import counted, percent
from greenroom_simulation.text import one_line

_EXAMPLES = 2


def answer(notes: Notes) -> Iterator[str]:
    cited = list(dict.fromkeys(evidence for point in notes.points for evidence in point.cited))
    if cited:
        yield "The analyst's judgement:"
    else:
        yield "The analyst has no answer that the evidence bears out."
    for point in notes.points:
        numbers = ", ".join(str(cited.index(evidence) + 1) for evidence in point.cited)
        yield f"{'Recommended: ' if point.is_recommendation else ''}{point.text} [{numbers}]"
    if notes.dropped:
        yield f"(Left out: {counted(notes.dropped, 'point')} not borne out by the evidence.)"
    yield from (f"  [{number}] {_cited(evidence)}" for number, evidence in enumerate(cited, 1))


def steps(notes: Notes) -> Iterator[str]:
    """A prompt's lines begin with a bar. Those that open the one before it are not repeated."""
    last: list[str] = []
    for step in notes.steps:
        yield f"  {step.action}: {step.detail}"
        lines = step.prompt.splitlines()
        if (same := sum(takewhile(bool, map(eq, last, lines)))) > 1:
            lines[:same] = [f"(the first {same} lines of the last such prompt)"]
        yield from (f"      | {line}" for line in lines)
        last = last if step.action == "draft" else step.prompt.splitlines()
        if not step.prompt:  # As format 1 kept them.
            yield from (f"      {_cited(evidence)}" for evidence in step.evidence)
        if step.problems:
            yield f"    Not used: {'; '.join(step.problems)}"


def advice(record: PretestRecord) -> Iterator[str]:
    """What the owner most needs. The report has the rest."""
    found = record.advice
    assert found is not None
    yield from _blocks([*opening.verdict_blocks(record), opening.standing(record)])
    yield from _blocks([*opening.anger(record), *opening.changes(found)])
    yield from ("", "The best rewrite")
    yield from _blocks(tested(found.rewrites[0], record.drafts[found.draft], whole=False))
    yield from _blocks([*decisions(found), Heading(2, "The hardest press questions")])
    for number, question in enumerate(found.press_questions, 1):
        asked = f"{question.asker} (simulated): {question.text}"
        yield f"{number}. {asked} Answered: {question.answered}."
    yield from _blocks([*limits(found), Heading(1, "CONFIDENTIAL"), *conflicts(found.annex)])


def _blocks(report: Iterable[Block]) -> Iterator[str]:
    for block in report:
        match block:
            case Heading(_, text):
                yield from ("", text)
            case Paragraph(text, lead):
                yield f"{lead} {text}".strip()
            case Notice(text):
                yield text
            case Bullets(items):
                yield from (f"- {item}" for item in items)
            case Table(head, rows):
                for row in rows:
                    named = zip(head, row, strict=True)
                    cells = [f"{name}: {cell}" for name, cell in named if cell]
                    yield "- " + "\n  ".join(map(one_line, cells))
            case Redline(paragraphs):
                marks = {"kept": "{}", "deleted": "[-{}-]", "inserted": "{{+{}+}}"}
                yield from ("".join(marks[k].format(text) for k, text in own) for own in paragraphs)


def pretest(record: PretestRecord) -> Iterator[str]:
    table = levels(record.verdict)
    rows = [table.head, *table.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    yield ""
    yield from verdict_lines(record)
    yield ""
    yield from ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    yield ""


def tallies(poll: Poll) -> Iterator[str]:
    yield poll.note
    yield (
        f"{len(poll.responses):,} of {poll.asked:,} answered, in {poll.variant}, replicate "
        f"{poll.replicate}, after round {poll.round}. Method: {poll.method}."
    )
    for tally in poll.tallies:
        yield f"\n{tally.group} ({tally.answered:,})"
        for option, share in tally.shares.items():
            if poll.method != "themes" or share:
                yield f"  {percent(share):>4}  {option}"
            if poll.method == "themes" and tally is poll.tallies[0]:
                voices = [response for response in poll.responses if response.shares[option]]
                for voice in voices[:_EXAMPLES]:
                    yield f"        {voice.agent} (simulated): {voice.answer}"


def _cited(evidence: Evidence) -> str:
    post = "" if evidence.post is None else f" (post {evidence.post})"
    return line_of(replace(evidence, source=evidence.source + post))
