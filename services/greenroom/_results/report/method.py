"""How the study was made, what it cost, and how far to trust it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

from greenroom._results.record import StudyRecord
from greenroom._results.report.blocks import Block, Bullets, Heading, Paragraph, Table
from greenroom._results.wording import counted, listed, percent
from greenroom_adapters.store.calls import Spending
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.analysis.history import UNDECIDED_BAND
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.text import ranges

_LISTED_AGENTS, _LISTED_DOCUMENTS = 40, 12
_SMALL_PANEL = 30
_POLLS = (
    "In a private poll, the model plays each agent and answers five questions on a scale from 1 to "
    "7. Each measure is the expected answer, from 0 to 100: support, trust in the author, belief "
    "in what it says, anger at it, and the will to act against it. The model also read the tone of "
    "each post."
)
_OLDER_POLLS = (
    "An earlier Greenroom played and polled this study, and its agents read only the opening of "
    "each draft. Support is the probability that an agent answered “agree”, and a post counts as "
    "critical if an opponent wrote it. Do not compare these figures with a newer study's."
)


@dataclass(frozen=True)
class Bill:
    spending: Spending
    failures: Mapping[str, int]

    @classmethod
    def of(cls, store: StudyStore) -> Self:
        return cls(store.calls.spending(), store.calls.failures())


def method(record: StudyRecord, bill: Bill) -> Iterator[Block]:
    plan, spent = record.plan, bill.spending
    stakeholders = sum(agent.stakeholder for agent in record.scene.agents)
    documents = [f"{document.name} ({document.role})" for document in record.documents]
    if len(documents) > _LISTED_DOCUMENTS:
        documents[_LISTED_DOCUMENTS - 1 :] = [
            f"{len(documents) - _LISTED_DOCUMENTS + 1} more files"
        ]
    low, high = map(percent, UNDECIDED_BAND)
    tiers = list(dict.fromkeys(tier.name for tier in record.provenance.tiers))
    tier = f" in the {listed(tiers)} tier" if tiers and not record.is_outdated else ""
    yield Heading(2, "Method and limits")
    yield Paragraph(
        f"Greenroom {record.provenance.version} read {listed(documents)} into a graph "
        f"({record.counts}). It cast {counted(stakeholders, 'stakeholder')} from the graph and "
        f"{counted(len(record.scene.agents) - stakeholders, 'member')} of the public, who met "
        f"on the {listed(list(dict.fromkeys(plan.rules.platforms)))} for "
        f"{counted(plan.rounds, 'round')} of "
        f"{counted(plan.rules.clock.minutes_per_round, 'minute')}. It used "
        f"{listed(record.provenance.distinct_models)}{tier}, "
        f"with seed {plan.seed}: {counted(spent.calls, 'call')}, {spent.prompt_tokens:,} prompt "
        f"tokens and {spent.reply_tokens:,} reply tokens"
        + (
            f", by an estimate for {counted(spent.uncounted_calls, 'call')}."
            if spent.uncounted_calls
            else "."
        )
    )
    if plan.polls:
        yield Paragraph(
            f"{_OLDER_POLLS if record.is_outdated else _POLLS} Opponents ended with support below "
            f"{low}, and supporters above {high}. Polarisation is 100 for two equal camps at the "
            "ends of the scale. Reach of criticism is the share of the agents' posts in a group's "
            "feeds that were critical."
        )
    if record.comparison:
        yield Paragraph(
            f"Each of {counted(len(plan.variants), 'variant')} was played "
            f"{counted(plan.replicates, 'time')}, with one cast and the same random draws in each "
            "replicate. Differences are paired by replicate, with Student's intervals. Overall "
            "support alone ranks them. Its intervals are widened for the number of pairs of "
            "variants, and the others for the number of outcomes and groups too (Bonferroni)."
        )
    yield Paragraph(
        "Code computed every result and copied every quotation. The sentences marked Analyst are "
        "the model's: their figures and names were checked against the evidence, but not their "
        "reasoning. To read how it worked, run: greenroom steps DIR"
    )
    yield Bullets(list(_limits(record, bill.failures)))
    brief = record.scene.brief
    if brief.facts and not brief.whole:
        lead = "The public documents were too long to show whole."
        yield Paragraph("Agents could recall from them, and each was told this:", lead)
        yield Bullets([_cited(fact, record) for fact in brief.facts])


def _cited(fact: str, record: StudyRecord) -> str:
    """A briefing may put a speaker's name before a sentence."""
    for sentence in (fact.removesuffix("…"), fact.partition(") ")[2]):
        for passage in record.knowledge.passages:
            if sentence and passage.public and sentence in passage.text:
                return f"{fact} ({passage.cite(sentence)})"
    return fact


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
        branch = f", a branch of {injected.parent}" if injected.parent else ""
        yield f"Your {event.origin} was added to round {event.round} of {variant}{branch}."
    if record.plan.rules.mind.impulses or any(t.draws_impulses for t in record.provenance.tiers):
        yield "Chance sets how often agents write, answer or react, so that mix is not a finding."
    if crowded := sum(event.crowded for history in record.histories for event in history.events):
        yield f"In {counted(crowded, 'turn')}, there was no room for some posts or memories."
    if failures:
        failed = [f"{purpose}: {count}" for purpose, count in failures.items()]
        yield f"Some questions got no usable reply, and were left out ({', '.join(failed)})."
    if any(purpose.startswith("poll") for purpose in failures):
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
