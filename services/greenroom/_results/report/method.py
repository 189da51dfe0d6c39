"""How the study was made, what it cost, and how far to trust it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

from greenroom._results.record import StudyRecord
from greenroom._results.report.blocks import (
    Block,
    Bullets,
    Change,
    Heading,
    Paragraph,
    Redline,
    Table,
)
from greenroom._results.translation import _, later
from greenroom._results.wording import counted, listed, percent
from greenroom_adapters.store.calls import Spending
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.analysis.history import UNDECIDED_BAND
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.text import ranges

_LISTED_AGENTS, _LISTED_DOCUMENTS = 40, 12
_SMALL_PANEL = 30
_POLLS = later(
    "In a private poll, the model plays each agent and answers five questions on a scale from 1 to "
    "7. Each measure is the expected answer, from 0 to 100: support, trust in the author, belief "
    "in what it says, anger at it, and the will to act against it. The model also read the tone of "
    "each post."
)
_OLDER_POLLS = later(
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
    plan, spent, counts = record.plan, bill.spending, record.counts
    stakeholders = sum(agent.stakeholder for agent in record.scene.agents)
    documents = [f"{document.name} ({_(document.role)})" for document in record.documents]
    if len(documents) > _LISTED_DOCUMENTS:
        documents[_LISTED_DOCUMENTS - 1 :] = [
            _("{} more files", len(documents) - _LISTED_DOCUMENTS + 1)
        ]
    low, high = map(percent, UNDECIDED_BAND)
    tiers = list(dict.fromkeys(tier.name for tier in record.provenance.tiers))
    tier = _(" in the {} tier", listed(tiers)) if tiers and not record.is_outdated else ""
    yield Heading(2, _("Method and limits"))
    made = _(
        "Greenroom {} read {} into a graph ({} nodes, {} typed, {} edges). It cast {} from the "
        "graph and {} of the public, who met on the {} for {} of {}.",
        record.provenance.version,
        listed(documents),
        counts.nodes,
        counts.typed_nodes,
        counts.edges,
        counted(stakeholders, "stakeholder"),
        counted(record.scene.everyone - stakeholders, "member"),
        listed(list(dict.fromkeys(plan.rules.platforms))),
        counted(plan.rounds, "round"),
        counted(plan.rules.clock.minutes_per_round, "minute"),
    )
    if plan.rules.game:
        made = _(
            "Greenroom {} played the {} with {:,} agents for {}. The model chose what each did, "
            "and published rules and seeded draws decided what came of it.",
            record.provenance.version,
            plan.rules.platforms[0],
            plan.agents,
            counted(plan.rounds, "round"),
        )
    yield Paragraph(
        made
        + _(
            " It used {}{}, with seed {}: {}, {:,} prompt tokens and {:,} reply tokens",
            listed(record.provenance.distinct_models),
            tier,
            plan.seed,
            counted(spent.calls, "call"),
            spent.prompt_tokens,
            spent.reply_tokens,
        )
        + (
            _(", by an estimate for {}.", counted(spent.uncounted_calls, "call"))
            if spent.uncounted_calls
            else "."
        )
    )
    if plan.polls:
        yield Paragraph(
            _(
                "{} Opponents ended with support below {}, and supporters above {}. "
                "Polarisation is 100 for two equal camps at the ends of the scale. Reach of "
                "criticism is the share of the agents' posts in a group's feeds that were "
                "critical.",
                _(_OLDER_POLLS if record.is_outdated else _POLLS),
                low,
                high,
            )
        )
    if record.comparison and plan.polls:
        yield Paragraph(
            _(
                "Each of {} was played {}, with one cast and the same random draws in each "
                "replicate. Differences are paired by replicate, with Student's intervals. "
                "Overall support alone ranks them. Its intervals are widened for the number of "
                "pairs of variants, and the others for the number of outcomes and groups too "
                "(Bonferroni).",
                counted(len(plan.variants), "variant"),
                counted(plan.replicates, "time"),
            )
        )
    yield Paragraph(
        _(
            "Code computed every result and copied every quotation. What is marked as the "
            "analyst's is a model's judgement. Code checked its figures and names, and a "
            "second model call checked that its evidence bears it out."
        )
    )
    yield Bullets(list(_limits(record, bill.failures)))
    yield from _rules(record)
    brief = record.scene.brief
    if brief.facts and not brief.whole:
        lead = _("The public documents were too long to show whole.")
        yield Paragraph(_("Agents could recall from them, and each was told this:"), lead)
        yield Bullets([_cited(fact, record) for fact in brief.facts])


def _rules(record: StudyRecord) -> Iterator[Block]:
    """A game's, as agents read them. Of a later variant, only the lines that differ."""
    shown: list[str] = []
    for history in record.featured:
        lines = [line.removeprefix("- ") for line in history.scene.brief.rules.splitlines() if line]
        if fresh := [line for line in lines if line not in shown]:
            yield Heading(3, _("The rules in “{}”", history.run.variant))
            gone = [line for line in shown if line not in lines]
            marked: dict[Change, list[str]] = {
                "deleted": gone,
                "inserted" if shown else "kept": fresh,
            }
            yield Redline([[(change, line)] for change, own in marked.items() for line in own])
        shown = shown or lines


def _cited(fact: str, record: StudyRecord) -> str:
    """A briefing may put a speaker's name before a sentence."""
    for sentence in (fact.removesuffix("…"), fact.partition(") ")[2]):
        for passage in record.knowledge.passages:
            if sentence and passage.public and sentence in passage.text:
                return f"{fact} ({passage.cite(sentence)})"
    return fact


def _limits_of_polls(record: StudyRecord) -> Iterator[str]:
    yield (
        _(
            "The level of support reflects the assumed starting stances, not your real "
            "audience: read the arguments and the differences. A backtest tests the model."
        )
    )
    polled = max((len(history.camps) for history in record.histories), default=0)
    if polled < _SMALL_PANEL:
        yield _(
            "Only {} agents were polled, so one of them can move a group's figure a lot.", polled
        )
    elif polled < len(record.scene.agents):
        yield _("Polls, camps and share of voice cover a panel of {}, not the whole cast.", polled)
    yield _("A stakeholder's stance is yours or the model's reading: check it in the cast below.")


def _limits(record: StudyRecord, failures: Mapping[str, int]) -> Iterator[str]:
    if record.plan.polls:
        yield from _limits_of_polls(record)
    if record.scene.headcount:
        yield _(
            "Cascades and the public's means cover everyone. There, an archetype's post stands "
            "for the like posts of its followers. An objection's or a phrase's reach is "
            "estimated from the archetypes' weights. Quotations, camps, chains and the network "
            "are of those who were played, who never hear the followers."
        )
    if record.plan.replicates == 1 and not record.plan.rules.game:
        yield _("One replicate is an anecdote. Another seed gives another debate.")
    elif record.plan.replicates > 1:
        yield _("Where a section tells a story, it is that of one replicate. Another would differ.")
    yield _("Agents carry the model's biases, and can get facts wrong or make them up.")
    for document in (document for document in record.documents if document.skipped):
        yield _("Scanned pages of {} were not read: {}.", document.name, ranges(document.skipped))
    for injected in record.injections:
        event, variant = injected.event, injected.variant or _("every variant")
        branch = _(", a branch of {}", injected.parent) if injected.parent else ""
        yield _(
            "Your {} was added to round {} of {}{}.", _(event.origin), event.round, variant, branch
        )
    is_diced = record.plan.rules.mind.impulses or any(
        t.draws_impulses for t in record.provenance.tiers
    )
    if is_diced and record.plan.rules.open_platforms:
        yield _(
            "Chance sets how often agents write, answer or react, so that mix is not a finding."
        )
    if crowded := sum(event.crowded for history in record.histories for event in history.events):
        yield _("In {}, there was no room for some posts or memories.", counted(crowded, "turn"))
    if failures:
        failed = [f"{purpose}: {count}" for purpose, count in failures.items()]
        yield _("Some questions got no usable reply, and were left out ({}).", ", ".join(failed))
    if any(purpose.startswith("poll") for purpose in failures):
        yield _("An agent that missed any poll is left out of its group's figures in all of them.")


def cast(record: StudyRecord) -> Iterator[Block]:
    polled = bool(record.plan.polls)
    yield Heading(2, _("Cast"))
    yield Table(
        [
            _("Agent (simulated)"),
            _("Who"),
            _("Starting stance") if polled else _("Starting goal"),
            _("Voice"),
        ],
        [
            [
                agent.name,
                agent.occupation if agent.stakeholder else _member(agent),
                _(agent.stance if polled else agent.goal),
                _(agent.voice),
            ]
            for agent in record.scene.agents[:_LISTED_AGENTS]
        ],
    )
    if len(record.scene.agents) > _LISTED_AGENTS:
        yield Paragraph(
            _(
                "The other {:,} are in {}.",
                len(record.scene.agents) - _LISTED_AGENTS,
                "played.csv" if record.scene.headcount else "cast.csv",
            )
        )


def _member(agent: Agent) -> str:
    return ", ".join(filter(None, [agent.segment, agent.occupation, str(agent.age or "")]))
