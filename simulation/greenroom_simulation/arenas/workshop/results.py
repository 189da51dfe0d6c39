"""How good a workshop's plan is, by the study's own constraints, and what it took."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from greenroom_simulation.arenas.game import Drawing, Listing, Score
from greenroom_simulation.arenas.workshop.rules import WorkshopRules
from greenroom_simulation.arenas.workshop.state import State
from greenroom_simulation.cast.agent import Agent

LEGEND = (
    "Constraints met are those of the last plan on the table, agreed or not, and none without a "
    "plan. A fact reached the plan if someone who proposed or amended that plan knew it at the "
    "time. Facts are pooled once one member knows them all. Where that or agreement never came, it "
    "counts as one round more than were played. A message counts once for each recipient."
)


def scores(rules: WorkshopRules, state: State, rounds: int) -> Iterator[Score]:
    constraints, facts = [fact for fact in rules.facts if fact.is_constraint], len(rules.facts)
    met = sum(fact.is_met(state.plan) for fact in constraints) if state.plan else 0
    pooled = min((n for n, most in state.pooled.items() if most == facts), default=rounds + 1)
    yield Score("constraints met", 100 * met / len(constraints), 100 / len(constraints))
    yield Score("facts that reached the plan", 100 * len(state.behind) / facts, 100 / facts)
    yield Score("runs that agreed", 0 if state.adopted is None else 100, 100)
    yield Score("rounds to agreement", state.adopted or rounds + 1, 1, is_share=False)
    yield Score("rounds to pool the facts", pooled, 1, is_share=False)
    yield Score("messages sent", state.sent.total(), 1, is_share=False)


def pooling(rules: WorkshopRules, state: State, rounds: int) -> dict[str, dict[int, float]]:
    most = accumulate((state.pooled.get(round, 0) for round in range(rounds + 1)), max)
    shares = {round: known / len(rules.facts) for round, known in enumerate(most)}
    return {"The share of the facts that the best-informed member knew": shares}


def talk(rules: WorkshopRules, state: State, members: Sequence[Agent]) -> Drawing:
    facts = len(rules.facts)
    return Drawing(
        "Who talked to whom",
        "A thicker line carried more messages."
        + (" The square is the coordinator." if rules.coordinator else ""),
        [(agent.name, f"knew {len(state.known[agent.id])} of {facts} facts") for agent in members],
        state.sent,
        {0} if rules.coordinator else (),
    )


def listings(rules: WorkshopRules, state: State, members: Sequence[Agent]) -> Iterator[Listing]:
    if state.plan:
        title = (
            f"The plan, adopted in round {state.adopted}"
            if state.adopted
            else "The last plan, which was not adopted"
        )
        yield Listing(title, ["Choice", "Option"], list(state.plan.items()))
    rows = []
    for number, fact in enumerate(rules.facts):
        knowers = [agent for agent in members if number in state.known[agent.id]]
        holders = (agent.name for agent in knowers if state.known[agent.id][number] is None)
        is_judged = fact.is_constraint and state.plan
        met = ("yes" if fact.is_met(state.plan) else "no") if is_judged else "–"
        reached = "yes" if number in state.behind else "no"
        rows.append(
            [fact.text, ", ".join(holders), f"{len(knowers)} of {len(members)}", reached, met]
        )
    head = ["Fact", "Held by (simulated)", "Known to", "Reached the plan", "Met"]
    yield Listing("What became of each fact", head, rows)
