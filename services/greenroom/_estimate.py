"""What a study will cost, worked out with no model. Retries and reasoning come on top."""

from collections.abc import Sequence
from dataclasses import dataclass

from greenroom._plan import Study
from greenroom_simulation.analysis.commentary import QUESTIONS
from greenroom_simulation.knowledge import Passage
from greenroom_simulation.polls import CONTROLS, ORDERS, PANEL_SIZE
from greenroom_simulation.text import estimate_tokens

_TOKENS_PER_ESTIMATED = 0.65  # `estimate_tokens` errs high by design.
_SPEAKERS_A_PASSAGE = 3
_LONGEST_EXCERPT = 3900
_STAKEHOLDER_ACTIVITY, _PUBLIC_ACTIVITY = 0.9, 0.75
_TURNS_TO_REFLECT_ON = 2


@dataclass(frozen=True)
class Cost:
    stage: str
    calls: int
    prompt_tokens: int
    reply_tokens: int


def estimate(study: Study, passages: Sequence[Passage]) -> list[Cost]:
    """One cost a stage, and then the total. The tokens a call are those of the demo's calls."""
    plan, given = study.plan, study.given
    text = _TOKENS_PER_ESTIMATED * sum(estimate_tokens(passage.text) for passage in passages)
    found = min(plan.places, _SPEAKERS_A_PASSAGE * len(passages))
    stakeholders = max(found, len(given.stakeholders))
    public = len(given.public) or plan.agents - stakeholders
    unweighed = stakeholders - sum(bool(p.stance) for p in given.stakeholders.values())
    stances = 0 if plan.open_question else unweighed * len(ORDERS) * (1 if plan.proposition else 2)
    personas = stakeholders - sum(bool(p.reason) for p in given.stakeholders.values())
    lives = min(public - sum(bool(row.reason) for row in given.public), plan.cast.lives)
    turns, thoughts = _turns_and_thoughts(study, stakeholders, public)
    polled = min(plan.agents, PANEL_SIZE) * len(ORDERS) * bool(plan.polls)
    reading = 3 - bool(plan.proposition or plan.open_question) - bool(given.ontology)
    stages = (
        ("Reading", reading, min(text, _LONGEST_EXCERPT) + 80, 80),
        ("Knowledge graph", 2 * len(passages), text / len(passages) + 90, 100),
        ("Stances", stances, min(text, _LONGEST_EXCERPT) + 60 if plan.proposition else 130, 7),
        ("Cast", personas + (not (plan.cast.segments or given.public)) + lives, 220, 45),
        ("Turns", len(plan.runs) * turns, 480, 75),
        ("Thoughts", len(plan.runs) * thoughts, 600, 35),
        ("Polls", polled * (len(plan.runs) * len(plan.polls) + CONTROLS), 330, 7),
        ("Report", len(plan.variants) * (1 if plan.open_question else QUESTIONS), 330, 40),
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
    return [*costs, total]


def _turns_and_thoughts(study: Study, stakeholders: int, public: int) -> tuple[float, float]:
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
