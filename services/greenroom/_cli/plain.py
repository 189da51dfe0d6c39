"""Verdicts, answers, steps and tallies as text for a terminal."""

from collections.abc import Iterator

from greenroom._results.notes import Evidence, Notes
from greenroom._results.pretest.record import PretestRecord
from greenroom._results.pretest.wording import verdict_lines
from greenroom._results.queries import Poll
from greenroom._results.report.pretest import levels
from greenroom._results.wording import counted, percent
from greenroom_simulation.text import one_line

_EXAMPLES = 2


def answer(notes: Notes) -> Iterator[str]:
    cited = list(dict.fromkeys(point.evidence for point in notes.points))
    yield from (f"{point.text} [{cited.index(point.evidence) + 1}]" for point in notes.points)
    if not notes.points:
        yield "The analyst has no answer that the evidence bears out."
    if notes.dropped:
        yield f"(Left out: {counted(notes.dropped, 'sentence')} not borne out by the evidence.)"
    yield from (f"  [{number}] {_cited(evidence)}" for number, evidence in enumerate(cited, 1))


def steps(notes: Notes) -> Iterator[str]:
    for step in notes.steps:
        yield f"  {step.action}: {step.detail}"
        yield from (f"      {_cited(evidence)}" for evidence in step.evidence)
        if step.problems:
            yield f"    Not used: {'; '.join(step.problems)}"
        elif not step.evidence:
            yield "      Nothing new."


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
                yield from (
                    f"        {r.agent} (simulated): {r.answer}" for r in voices[:_EXAMPLES]
                )


def _cited(evidence: Evidence) -> str:
    post = "" if evidence.post is None else f" (post {evidence.post})"
    return one_line(f"{evidence.source}{post}: {evidence.text}")
