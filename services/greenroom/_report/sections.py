"""The report from top to bottom."""

from collections import Counter
from collections.abc import Iterator

from greenroom._report.blocks import Block, Bullets, Heading, Notice, Paragraph, Table
from greenroom._report.record import StudyRecord
from greenroom._report.story import Story
from greenroom._report.wording import counted, listed, percent, points, signed
from greenroom_simulation.analysis.history import UNDECIDED_BAND
from greenroom_simulation.cast.agent import Agent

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
    ]
    if proposition := record.scene.brief.proposition:
        blocks.append(Paragraph(proposition, "The proposition polled:"))
        blocks += _runs(record) if len(record.histories) > 1 else ()
    for variant, story in stories.items():
        blocks += [Heading(2, f"Variant: {variant}")] * several + [*story.sections()]
    blocks += [*_method(record), *_cast(record)]
    for variant, story in stories.items():
        blocks += [Heading(2, f"Transcript: {variant}" if several else "Transcript")]
        blocks += story.quotations.transcript()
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
    stakeholders = sum(agent.stakeholder for agent in record.scene.agents)
    documents = [f"{document.name} ({document.role})" for document in record.documents]
    low, high = map(percent, UNDECIDED_BAND)
    yield Heading(2, "Method and limits")
    yield Paragraph(
        f"Greenroom {record.provenance.version} read {listed(documents)} into a graph "
        f"({record.counts}). It cast {counted(stakeholders, 'stakeholder')} from the graph and "
        f"{counted(len(record.scene.agents) - stakeholders, 'member')} of the public, who met "
        f"on the {listed(list(dict.fromkeys(plan.rules.platforms)))} for "
        f"{counted(plan.rounds, 'round')} of "
        f"{counted(plan.rules.clock.minutes_per_round, 'minute')}. It used "
        f"{listed(list(dict.fromkeys(record.provenance.models)))}, "
        f"with seed {plan.seed}: {counted(spent.calls, 'call')}, {spent.prompt_tokens:,} prompt "
        f"tokens and {spent.reply_tokens:,} reply tokens"
        + (
            f", by an estimate for {counted(spent.uncounted_calls, 'call')}."
            if spent.uncounted_calls
            else "."
        )
    )
    polling = (
        "Support is the probability that the model, playing an agent, answers “agree” in a private "
        "poll, averaged over both orders of the answers and corrected for the pull of having read "
        f"any post at all. Opponents ended below {low} and supporters above {high}. "
    )
    yield Paragraph(
        polling * bool(plan.polls) + "Code computed every result and copied every quotation."
    )
    yield Bullets(list(_limits(record)))
    if record.scene.brief.facts:
        yield Paragraph("", "What every agent was told:")
        yield Bullets(record.scene.brief.facts)


def _limits_of_polls(record: StudyRecord) -> Iterator[str]:
    sides = Counter(agent.stance.side for agent in record.scene.agents if not agent.stakeholder)
    yield (
        f"The public's starting stances were set beforehand: {sides[-1]:,} against, "
        f"{sides[1]:,} for and {sides[0]:,} undecided. "
        "The level of support reflects that assumption, not your real audience: read the "
        "arguments and the direction of change."
    )
    polled = max((len(history.camps) for history in record.histories), default=0)
    if polled < _SMALL_PANEL:
        yield f"Only {polled} agents were polled, so one of them can move a group's figure a lot."
    elif polled < len(record.scene.agents):
        yield f"Polls, camps and share of voice cover a panel of {polled}, not the whole cast."
    yield "A stakeholder's stance is yours or the model's reading: check it in the cast below."


def _limits(record: StudyRecord) -> Iterator[str]:
    if record.plan.polls:
        yield from _limits_of_polls(record)
    if record.plan.replicates == 1:
        yield "One replicate is an anecdote. Another seed gives another debate."
    yield "Agents carry the model's biases, and can get facts wrong or make them up."
    for injected in record.injections:
        event, variant = injected.event, injected.variant or "every variant"
        branch = f", a branch of {injected.parent}" * bool(injected.parent)
        yield f"Your {event.origin} was added to round {event.round} of {variant}{branch}."
    yield "Chance sets how often agents write, answer or react, so that mix is not a finding."
    if record.failures:
        failed = [f"{purpose}: {count}" for purpose, count in record.failures.items()]
        yield f"Some questions got no usable reply, and were left out ({', '.join(failed)})."
    if "poll" in record.failures:
        yield "An agent that missed any poll is left out of its group's figures in all of them."


def _cast(record: StudyRecord) -> Iterator[Block]:
    polled = bool(record.plan.polls)
    yield Heading(2, "Cast")
    yield Table(
        ["Agent (simulated)", "Who", "Starting stance" if polled else "Starting goal", "Voice"],
        [
            [
                agent.name,
                agent.occupation if agent.stakeholder else _member(agent),
                agent.stance if polled else agent.goal,
                agent.voice,
            ]
            for agent in record.scene.agents[:_LISTED_AGENTS]
        ],
    )
    if len(record.scene.agents) > _LISTED_AGENTS:
        yield Paragraph(f"The other {len(record.scene.agents) - _LISTED_AGENTS:,} are in cast.csv.")


def _member(agent: Agent) -> str:
    return ", ".join(filter(None, [agent.segment, agent.occupation, str(agent.age or "")]))
