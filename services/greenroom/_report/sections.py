"""The report from top to bottom."""

from collections import Counter
from collections.abc import Iterator

from greenroom._report.blocks import Block, Bullets, Heading, Notice, Paragraph, Table
from greenroom._report.record import StudyRecord
from greenroom._report.story import Story
from greenroom._report.wording import counted, listed, percent, points, signed
from greenroom_simulation.analysis.history import UNDECIDED_BAND

_LISTED_AGENTS = 40
_SMALL_PANEL = 30


def compose(record: StudyRecord) -> list[Block]:
    several = len(record.featured) > 1
    stories = {
        history.run.variant: Story(history, commentary, number, level=3 if several else 2)
        for number, (history, commentary) in enumerate(record.featured, 1)
    }
    blocks: list[Block] = [
        Heading(1, record.plan.question or "How might the public react?"),
        Notice(
            "This is a rehearsal, not a forecast. A language model played every part: no real "
            "person or body said what is quoted here."
        ),
        Paragraph(record.brief.proposition, "The proposition polled:"),
    ]
    if len(record.histories) > 1:
        blocks += _runs(record)
    for variant, story in stories.items():
        blocks += [Heading(2, f"Variant: {variant}")] * several + [*story.sections()]
    blocks += [*_method(record), *_cast(record)]
    for variant, story in stories.items():
        blocks += [Heading(2, f"Transcript: {variant}" if several else "Transcript")]
        blocks += story.transcript()
    return blocks


def _runs(record: StudyRecord) -> Iterator[Block]:
    yield Heading(2, "All runs")
    rows = []
    for history in record.histories:
        support = list(history.support(history.public).values())
        ends = support[:1] + support[-1:]
        figures = [*map(percent, ends), signed(points(*ends))] if ends else [percent(None)] * 3
        rows.append([history.run.variant, str(history.run.replicate), *figures])
    yield Table(
        ["Variant", "Replicate", "Public support at the start", "At the end", "Change"], rows
    )
    yield Paragraph(
        "No test of significance is made, so a gap between variants may be chance. "
        "What follows tells the first replicate of each."
    )


def _method(record: StudyRecord) -> Iterator[Block]:
    plan, spent = record.plan, record.spending
    stakeholders = sum(agent.stakeholder for agent in record.agents)
    documents = [f"{document.name} ({document.role})" for document in record.documents]
    low, high = map(percent, UNDECIDED_BAND)
    yield Heading(2, "Method and limits")
    yield Paragraph(
        f"Greenroom {record.provenance.version} read {listed(documents)} into a graph "
        f"({record.counts}). It cast {counted(stakeholders, 'stakeholder')} from the graph and "
        f"{counted(len(record.agents) - stakeholders, 'member')} of the public, who met on a "
        f"microblog for {counted(plan.rounds, 'round')}. The model was {record.provenance.model}, "
        f"with seed {plan.seed}: {counted(spent.calls, 'call')}, {spent.prompt_tokens:,} prompt "
        f"tokens and {spent.reply_tokens:,} reply tokens"
        + (
            f", not counting {counted(spent.uncounted_calls, 'call')}."
            if spent.uncounted_calls
            else "."
        )
    )
    yield Paragraph(
        "Support is the probability that the model, playing an agent, answers “agree” in a private "
        f"poll, averaged over both orders of the answers and corrected for the pull of having read "
        f"any post at all. Opponents ended below {low} and "
        f"supporters above {high}. Code computed every result and copied every quotation."
    )
    yield Bullets(list(_limits(record)))
    if record.brief.facts:
        yield Paragraph("", "What every agent was told:")
        yield Bullets(record.brief.facts)


def _limits(record: StudyRecord) -> Iterator[str]:
    sides = Counter(agent.stance.side for agent in record.agents if not agent.stakeholder)
    yield (
        f"Code dealt the public's starting stances: {sides[-1]:,} against, {sides[1]:,} for and "
        f"{sides[0]:,} undecided. "
        "The level of support reflects that assumption, not your real audience: read the "
        "arguments and the direction of change."
    )
    polled = max((len(history.camps) for history in record.histories), default=0)
    if polled < _SMALL_PANEL:
        yield f"Only {polled} agents were polled, so one of them can move a group's figure a lot."
    elif polled < len(record.agents):
        yield f"Polls, camps and share of voice cover a panel of {polled}, not the whole cast."
    if record.plan.replicates == 1:
        yield "One replicate is an anecdote. Another seed gives another debate."
    yield (
        "Agents carry the model's biases, and can get facts wrong or make them up. A stakeholder's "
        "stance is the model's reading of the documents: check it in the cast below."
    )
    yield "Chance sets how often agents write, answer or react, so that mix is not a finding."
    if record.failures:
        failed = [f"{purpose}: {count}" for purpose, count in record.failures.items()]
        yield f"Some questions got no usable reply, and were left out ({', '.join(failed)})."
    if "poll" in record.failures:
        yield "An agent that missed any poll is left out of its group's figures in all of them."


def _cast(record: StudyRecord) -> Iterator[Block]:
    yield Heading(2, "Cast")
    yield Table(
        ["Agent (simulated)", "Who", "Starting stance", "Voice"],
        [
            [agent.name, agent.role, agent.stance, agent.voice]
            for agent in record.agents[:_LISTED_AGENTS]
        ],
    )
    if len(record.agents) > _LISTED_AGENTS:
        yield Paragraph(f"The other {len(record.agents) - _LISTED_AGENTS:,} are in summary.json.")
