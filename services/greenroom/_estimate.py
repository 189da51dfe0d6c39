"""What a study will cost, worked out with no model. Retries and reasoning come on top."""

from collections.abc import Sequence
from dataclasses import dataclass

from greenroom._plan import Plan
from greenroom_simulation.analysis.commentary import QUESTIONS
from greenroom_simulation.cast.casting import stakeholder_places
from greenroom_simulation.cast.public import MOST_LIVES
from greenroom_simulation.knowledge import Passage
from greenroom_simulation.polls import CONTROLS, ORDERS, PANEL_SIZE
from greenroom_simulation.text import estimate_tokens

_TOKENS_PER_ESTIMATED = 0.65  # `estimate_tokens` errs high by design.
_SPEAKERS_A_PASSAGE = 3
_LONGEST_EXCERPT = 3900
_STAKEHOLDER_ACTIVITY, _PUBLIC_ACTIVITY = 0.9, 0.7


@dataclass(frozen=True)
class Cost:
    stage: str
    calls: int
    prompt_tokens: int
    reply_tokens: int


def estimate(plan: Plan, passages: Sequence[Passage]) -> list[Cost]:
    """One cost a stage, and then the total. The tokens a call are those of the demo's calls."""
    text = _TOKENS_PER_ESTIMATED * sum(estimate_tokens(passage.text) for passage in passages)
    stakeholders = min(stakeholder_places(plan.agents), _SPEAKERS_A_PASSAGE * len(passages))
    public = plan.agents - stakeholders
    awake = stakeholders * _STAKEHOLDER_ACTIVITY + public * _PUBLIC_ACTIVITY
    polled = min(plan.agents, PANEL_SIZE) * len(ORDERS)
    stances = stakeholders * len(ORDERS) * (1 if plan.proposition else 2)
    stages = (
        ("Reading", 2 if plan.proposition else 3, min(text, _LONGEST_EXCERPT) + 80, 80),
        ("Knowledge graph", 2 * len(passages), text / len(passages) + 90, 100),
        ("Stances", stances, min(text, _LONGEST_EXCERPT) + 60 if plan.proposition else 130, 7),
        ("Cast", stakeholders + 1 + min(public, MOST_LIVES), 210, 35),
        ("Turns", len(plan.runs) * plan.rounds * awake, 440, 65),
        ("Polls", polled * (len(plan.runs) * len(plan.polls) + CONTROLS), 330, 7),
        ("Report", len(plan.variants) * QUESTIONS, 330, 40),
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
