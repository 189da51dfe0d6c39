"""How the study was made, what it cost, and how far to trust it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from greenroom._results.record import StudyRecord
from greenroom._results.report.blocks import Block, Bullets, Heading, Paragraph, Table
from greenroom._results.wording import counted, listed, percent
from greenroom_adapters.store.calls import Spending
from greenroom_simulation.analysis.history import UNDECIDED_BAND
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.text import ranges

_LISTED_AGENTS, _LISTED_DOCUMENTS = 40, 12
_SMALL_PANEL = 30


@dataclass(frozen=True)
class Bill:
    spending: Spending
    failures: Mapping[str, int]


def method(record: StudyRecord, bill: Bill) -> Iterator[Block]:
    plan, spent = record.plan, bill.spending
    stakeholders = sum(agent.stakeholder for agent in record.scene.agents)
    documents = [f"{document.name} ({document.role})" for document in record.documents]
    if len(documents) > _LISTED_DOCUMENTS:
        documents[_LISTED_DOCUMENTS - 1 :] = [
            f"{len(documents) - _LISTED_DOCUMENTS + 1} more files"
        ]
    low, high = map(percent, UNDECIDED_BAND)
    yield Heading(2, "Method and limits")
    yield Paragraph(
        f"Greenroom {record.provenance.version} read {listed(documents)} into a graph "
        f"({record.counts}). It cast {counted(stakeholders, 'stakeholder')} from the graph and "
        f"{counted(len(record.scene.agents) - stakeholders, 'member')} of the public, who met "
        f"on the {listed(list(dict.fromkeys(plan.rules.platforms)))} for "
        f"{counted(plan.rounds, 'round')} of "
        f"{counted(plan.rules.clock.minutes_per_round, 'minute')}. It used "
        f"{listed(record.provenance.distinct_models)}, "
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
    if plan.polls:
        yield Paragraph(
            f"{polling}Polarisation is 100 for two equal camps at the ends of the scale. Reach of "
            "criticism is the share of the agents' posts in a group's feeds that opponents wrote."
        )
    if record.comparison:
        yield Paragraph(
            f"Each of {counted(len(plan.variants), 'variant')} was played "
            f"{counted(plan.replicates, 'time')}, with one cast and the same random draws in each "
            "replicate. Differences are paired by replicate, with Student's intervals. Overall "
            "support alone names a winner. Its intervals are widened for the number of pairs of "
            "variants, and the others for the number of outcomes and groups too (Bonferroni)."
        )
    yield Paragraph(
        "Code computed every result and copied every quotation. The sentences marked Analyst are "
        "the model's: their figures and names were checked against the evidence, but not their "
        "reasoning. To read how it worked, run: greenroom steps DIR"
    )
    yield Bullets(list(_limits(record, bill.failures)))
    if record.scene.brief.facts:
        yield Paragraph("", "What every agent was told:")
        yield Bullets([_cited(fact, record) for fact in record.scene.brief.facts])


def _cited(fact: str, record: StudyRecord) -> str:
    sentence = fact.removesuffix("…")
    source = next((p for p in record.knowledge.passages if p.public and sentence in p.text), None)
    return f"{fact} ({source.cite(sentence)})" if source else fact


def _limits_of_polls(record: StudyRecord) -> Iterator[str]:
    yield (
        "The level of support reflects the assumed starting stances, not your real audience: read "
        "the arguments and the differences. To test the model, run: greenroom backtest"
    )
    polled = max((len(history.camps) for history in record.histories), default=0)
    if polled < _SMALL_PANEL:
        yield f"Only {polled} agents were polled, so one of them can move a group's figure a lot."
    elif polled < len(record.scene.agents):
        yield f"Polls, camps and share of voice cover a panel of {polled}, not the whole cast."
    yield "A stakeholder's stance is yours or the model's reading: check it in the cast below."


def _limits(record: StudyRecord, failures: Mapping[str, int]) -> Iterator[str]:
    if record.plan.polls:
        yield from _limits_of_polls(record)
    if record.plan.replicates == 1:
        yield "One replicate is an anecdote. Another seed gives another debate."
    else:
        yield "Where a section tells a story, it is that of one replicate. Another would differ."
    yield "Agents carry the model's biases, and can get facts wrong or make them up."
    for document in (document for document in record.documents if document.skipped):
        yield f"Scanned pages of {document.name} were not read: {ranges(document.skipped)}."
    for injected in record.injections:
        event, variant = injected.event, injected.variant or "every variant"
        branch = f", a branch of {injected.parent}" * bool(injected.parent)
        yield f"Your {event.origin} was added to round {event.round} of {variant}{branch}."
    yield "Chance sets how often agents write, answer or react, so that mix is not a finding."
    if failures:
        failed = [f"{purpose}: {count}" for purpose, count in failures.items()]
        yield f"Some questions got no usable reply, and were left out ({', '.join(failed)})."
    if "poll" in failures:
        yield "An agent that missed any poll is left out of its group's figures in all of them."


def cast(record: StudyRecord) -> Iterator[Block]:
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
