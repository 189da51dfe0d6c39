"""What a study will cost, worked out with no model. Retries and reasoning come on top."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

from greenroom._results.analyst.reporting import effort_for
from greenroom._results.report.topics import topics
from greenroom._runtime.settings import Settings
from greenroom._runtime.throughput import saved
from greenroom._spec.plan import RUNS_AT_ONCE, Plan, StudySpec
from greenroom_simulation.errors import BadInput
from greenroom_simulation.events import Origin, Platform
from greenroom_simulation.knowledge import Passage
from greenroom_simulation.parts import PART_TOKENS, parts
from greenroom_simulation.polls import CONTROLS, ORDERS, PANEL_SIZE
from greenroom_simulation.progress import span
from greenroom_simulation.rules import Rules
from greenroom_simulation.text import estimate_tokens

_TOKENS_PER_ESTIMATED = 0.65  # `estimate_tokens` errs high by design.
_SPEAKERS_A_PASSAGE = 3
_LONGEST_EXCERPT = 3900
_STAKEHOLDER_ACTIVITY, _PUBLIC_ACTIVITY = 0.9, 0.75
_TURNS_TO_REFLECT_ON = 2
_BIOS_SAMPLED = 200
_DRAFTS = 1.3
_FACTS_SHARE = 0.05
"""Of a long text, what is read again as its parts' facts."""
# The tokens of each part of an agent's prompt, as the embedded model's runs have them.
_PERSONA, _STAKEHOLDER_BIO, _TASK, _QUESTION, _POST, _READ, _NOTICE = 215, 65, 105, 25, 48, 35, 145


@dataclass(frozen=True)
class Cost:
    stage: str
    calls: int
    prompt_tokens: int
    reply_tokens: int


@dataclass(frozen=True)
class Costs:
    stages: list[Cost]
    total: Cost


def estimate(study: StudySpec, passages: Sequence[Passage]) -> Costs:
    plan, given = study.plan, study.given
    text = sum(_tokens(passage.text) for passage in passages)
    found = min(plan.places, _SPEAKERS_A_PASSAGE * len(passages))
    stakeholders = max(found, len(given.stakeholders))
    public = len(given.public) or plan.agents - stakeholders
    unweighed = stakeholders - sum(bool(p.stance) for p in given.stakeholders.values())
    stances = 0 if plan.open_question else unweighed * len(ORDERS) * (1 if plan.proposition else 2)
    personas = stakeholders - sum(bool(p.reason) for p in given.stakeholders.values())
    lives = min(public - sum(bool(row.reason) for row in given.public), plan.cast.lives)
    cut = len(parts([passage.text for passage in passages], 2 * PART_TOKENS))
    reading = (
        cut * (2 - bool(given.ontology)) + (cut > 1) + math.ceil(cut * _FACTS_SHARE) * (cut > 20)
    )
    reading += not (plan.proposition or plan.open_question)
    debate = _debate(study, stakeholders, public)
    effort = effort_for(debate[0][1] / len(plan.leans))
    stages = (
        ("Reading", reading, min(text, _LONGEST_EXCERPT) + 80, 80),
        ("Knowledge graph", 2 * len(passages), text / len(passages) + 90, 100),
        ("Stances", stances, min(text, _LONGEST_EXCERPT) + 60 if plan.proposition else 130, 7),
        ("Cast", personas + (not (plan.cast.segments or given.public)) + lives, 220, 45),
        *debate,
        (
            "Report",
            2 + len(topics(plan)) * (effort.steps + _DRAFTS),
            170 + 50 * (effort.posts + effort.figures),
            45,
        ),
    )
    costs = [
        Cost(stage, round(calls), round(calls * prompt), round(calls * reply))
        for stage, calls, prompt, reply in stages
    ]
    total = Cost(
        "Total",
        sum(cost.calls for cost in costs),
        sum(cost.prompt_tokens for cost in costs),
        sum(cost.reply_tokens for cost in costs),
    )
    return Costs(costs, total)


def time_for(
    study: StudySpec, costs: Costs, settings: Settings, say: Callable[[str], None]
) -> int | None:
    """In seconds, if `greenroom smoke --load` has measured these model servers."""
    try:
        measured = saved(settings)
    except BadInput as unreadable:
        say(f"No time is estimated. {unreadable}")
        return None
    if measured is None:
        return None
    plan, total = study.plan, costs.total
    turns = next(cost.calls for cost in costs.stages if cost.stage == "Turns")
    rounds = sum(plan.rounds + 1 - start for start in _first_rounds_paid_for(plan))
    rounds *= plan.replicates * len(plan.leans)
    at_once = turns / rounds * min(plan.replicates, RUNS_AT_ONCE)
    seconds = measured.seconds(total.prompt_tokens + total.reply_tokens, at_once)
    say(f"About {span(seconds)}, at the rate that was measured on {measured.measured}.")
    return math.ceil(seconds)


def _debate(
    study: StudySpec, stakeholders: int, public: int
) -> list[tuple[str, float, float, float]]:
    """Each kind's calls, and the tokens of one call's prompt and reply."""
    plan, rules, size = study.plan, study.plan.rules, stakeholders + public
    turns, thoughts = _turns_and_thoughts(study, stakeholders, public)
    persona = _PERSONA + (stakeholders * _STAKEHOLDER_BIO + public * _bio(study)) / size
    feed, each = _posts_shown(rules), max(round(turns / size), 1)
    recalled = fmean(min(rules.mind.memories, n * (feed + 1)) for n in range(each))
    situation = persona + _notices(plan) + _READ + _POST * recalled
    turn = min(situation + _TASK + _POST * feed, _TOKENS_PER_ESTIMATED * rules.mind.prompt_tokens)
    starts = _first_rounds_paid_for(plan)
    replicates = plan.replicates * len(plan.leans)
    runs = replicates * sum(plan.rounds + 1 - start for start in starts) / plan.rounds
    polls = replicates * sum(poll >= start for start in starts for poll in plan.polls)
    controls = (1 + CONTROLS) * bool(polls) * len(plan.leans)
    poll = (polls * situation + controls * (persona + _POST)) / max(polls + controls, 1)
    return [
        ("Turns", runs * turns, turn, 60),
        ("Thoughts", runs * thoughts, persona + _QUESTION + 5 * _POST, 35),
        ("Polls", min(size, PANEL_SIZE) * len(ORDERS) * (polls + controls), poll + _QUESTION, 7),
    ]


def _tokens(text: str) -> float:
    return _TOKENS_PER_ESTIMATED * estimate_tokens(text)


def _bio(study: StudySpec) -> float:
    """That of a member of the public."""
    segments, rows = study.plan.cast.segments, study.given.public
    shared = fmean(_tokens(segment.bio or "") for segment in segments) if segments else 0
    sample = rows[:: len(rows) // _BIOS_SAMPLED + 1]
    return fmean(_tokens(row.bio) if row.bio else shared for row in sample) if rows else shared


def _posts_shown(rules: Rules) -> float:
    feeds = {
        Platform.MICROBLOG: rules.microblog.feed,
        Platform.FORUM: rules.forum.page,
        Platform.SQUARE: rules.square.last,
    }
    feed = fmean([feeds[platform] for platform in rules.open_platforms] or [0])
    urges = rules.mind.impulses
    browsing = urges.write + urges.react + urges.answer * (not rules.mind.focus)
    whole = urges.write + urges.react + urges.answer + urges.withdraw + urges.search
    return min(feed, 1) + max(feed - 1, 0) * browsing / (whole or 1)


def _notices(plan: Plan) -> float:
    """The mean over rounds and variants, of the two latest."""
    shown = []
    for events in plan.variants.values():
        told = [e for e in events if e.origin in (Origin.STATEMENT, Origin.NEWS)]
        told.sort(key=lambda event: event.round)
        for place, event in enumerate(told):
            until = told[place + 2].round if place + 2 < len(told) else plan.rounds + 1
            shown.append(min(_tokens(event.text), _NOTICE) * (until - event.round) / plan.rounds)
    return sum(shown) / len(plan.variants)


def _first_rounds_paid_for(plan: Plan) -> list[int]:
    """For each variant. The rounds before it parts from every earlier one are free."""
    variants, never = [set(events) for events in plan.variants.values()], plan.rounds + 1
    return [
        max(
            [1, *(min((e.round for e in own ^ other), default=never) for other in variants[:place])]
        )
        for place, own in enumerate(variants)
    ]


def _turns_and_thoughts(study: StudySpec, stakeholders: int, public: int) -> tuple[float, float]:
    """In one run."""
    plan, rules = study.plan, study.plan.rules
    shares = [(row.activity, 1.0) for row in study.given.public]
    shares = shares or [(s.activity, s.share) for s in plan.cast.segments] or [(None, 1.0)]
    activity = sum(share * (_PUBLIC_ACTIVITY if a is None else a) for a, share in shares)
    activity /= sum(share for _, share in shares)
    busy = sum(rules.clock.activity(n + 1) for n in range(plan.rounds))
    groups = [(stakeholders, _STAKEHOLDER_ACTIVITY * busy), (public, activity * busy)]
    if not rules.open_platforms:
        meetings = min(rules.backchannel.meetings, stakeholders // 2) / rules.backchannel.every
        groups = [(stakeholders, 2 * meetings * busy / max(stakeholders, 1))]
    mind = rules.mind
    goals = (rules.clock.day(plan.rounds) - 1) * mind.daily_goal
    reflections = (plan.rounds - 1) // mind.reflect_every if mind.reflect_every else 0
    return sum(size * each for size, each in groups), sum(
        size * (min(goals, each) + min(reflections, each // _TURNS_TO_REFLECT_ON))
        for size, each in groups
    )
