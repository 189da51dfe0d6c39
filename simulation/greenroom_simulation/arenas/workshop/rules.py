"""The workshop's settings: its task, its facts and constraints, and who can talk to whom."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations, pairwise, product
from typing import Annotated, ClassVar, Literal

import networkx
from annotated_types import Ge, Gt, Le, Len, MaxLen

from greenroom_simulation.clock import Clock
from greenroom_simulation.rules import GameRules
from greenroom_simulation.sections import Section, Share, Text
from greenroom_simulation.text import bullets, nearest, one_line

Label = Annotated[Text, MaxLen(80)]
Plan = Mapping[str, str]
"""An option for each choice."""
_MOST_PLANS = 100_000


@dataclass(frozen=True)
class Fact(Section):
    """With `forbids` or `requires`, it is a constraint on the plan."""

    text: Annotated[Text, MaxLen(400)]
    holder: Label | None = None
    """With none, it is dealt to whoever holds fewest."""
    forbids: dict[Label, tuple[Label, ...]] = field(default_factory=dict)
    """A plan breaks it by having one of these options in every one of these choices."""
    requires: dict[Label, tuple[Label, ...]] = field(default_factory=dict)
    """A plan breaks it by having another option in any of these choices."""

    @property
    def is_constraint(self) -> bool:
        return bool(self.forbids or self.requires)

    def is_met(self, plan: Plan) -> bool:
        def has(wanted: Mapping[str, tuple[str, ...]]) -> bool:
            return all(plan[choice] in options for choice, options in wanted.items())

        return has(self.requires) and not (self.forbids and has(self.forbids))


@dataclass(frozen=True)
class WorkshopRules(GameRules):
    clock: ClassVar = Clock(10, hourly_activity=(1,) * 24)
    rounds: ClassVar = 12
    agents: ClassVar = 6
    most_agents: ClassVar = 50
    segment: ClassVar = "Members"
    goal: ClassVar = "Get the group to agree on a plan that works."

    task: Annotated[str, MaxLen(4000)] = ""
    choices: Annotated[dict[Label, Annotated[tuple[Label, ...], Len(2, 12)]], MaxLen(12)] = field(
        default_factory=dict
    )
    facts: Annotated[tuple[Fact, ...], MaxLen(60)] = ()
    shape: Literal["complete", "star", "ring", "line"] = "complete"
    trust: Share = 1
    """The chance that a fact which is passed along a tie is believed."""
    coordinator: bool = False
    """If so, the first member alone may propose and amend."""
    quorum: Annotated[Share, Gt(0)] = 0.66
    facts_a_message: Annotated[int, Ge(1), Le(60)] = 3

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(fact.holder for fact in self.facts if fact.holder))

    def ties(self, members: int) -> "networkx.Graph[int]":
        """The first member is the hub of a star, and the middle of a line."""
        seats = [*range(1, members // 2 + 1), 0, *range(members // 2 + 1, members)]
        pairs = {
            "complete": combinations(seats, 2),
            "star": product([0], range(1, members)),
            "ring": pairwise([*seats, seats[0]]),
            "line": pairwise(seats),
        }
        return networkx.Graph(list(pairs[self.shape]))

    def votes_needed(self, members: int) -> int:
        return math.ceil(round(self.quorum * members, 6))

    def mistakes(self) -> Iterator[str]:
        if not (self.task and self.choices and any(fact.is_constraint for fact in self.facts)):
            yield (
                "it needs a `task`, `choices`, and `facts` of which one `forbids` or `requires` "
                "something"
            )
        elif unknown := list(self._unknown()):
            yield from unknown
        elif (plans := math.prod(map(len, self.choices.values()))) > _MOST_PLANS:
            yield f"its choices make {plans:,} plans, and the most is {_MOST_PLANS:,}"
        elif not any(all(fact.is_met(plan) for fact in self.facts) for plan in self.plans()):
            yield "no plan meets all of its constraints"

    def plans(self) -> Iterator[Plan]:
        every = product(*self.choices.values())
        return (dict(zip(self.choices, options, strict=True)) for options in every)

    def setting(self) -> str:
        return self.task

    def most_known(self, agents: int) -> str:
        facts = (f"10. {fact.text} (from Someone Else)" for fact in self.facts)
        return "\n".join([*facts, "Someone Else, " * 2 * agents])

    def published(self) -> str:
        choices = (one_line(f"{name}: {' / '.join(own)}") for name, own in self.choices.items())
        who = "The coordinator alone" if self.coordinator else "Anyone"
        rules = [
            "Each member alone knows some of what the plan must allow for. The plan is judged by "
            "how much it gets right of all that the members know between them.",
            "In each round you do one thing. A message goes only to people whom you can talk to, "
            f"and can pass on up to {self.facts_a_message} of the facts that you know. Only facts "
            "that are passed on by their numbers count as known.",
            f"{who} may propose a whole plan, or amend one choice in the plan on the table. "
            "Everyone sees that plan and the votes, but no reasons. If several changes come in one "
            "round, lots decide which stands. A change wipes the votes, and counts as its maker's "
            "yes. To vote 'not yet' leaves your earlier vote as it is.",
            f"Once {self.quorum:.0%} of the members have voted yes, the plan is adopted and the "
            "work ends.",
        ]
        return (
            f"A group has met for this task: {self.task}\n\nA plan takes one option for each "
            f"choice:\n{bullets(choices)}\n\n{bullets(rules)}"
        )

    def _unknown(self) -> Iterator[str]:
        for number, fact in enumerate(self.facts, 1):
            if "," in (fact.holder or ""):
                yield f"fact {number} can have one `holder`, whose name has no comma"
            for choice, options in (*fact.forbids.items(), *fact.requires.items()):
                known = self.choices.get(choice, self.choices)
                for name in options if choice in self.choices else [choice]:
                    if name not in known:
                        yield (
                            f"fact {number} names `{name}`. Did you mean `{nearest(name, known)}`?"
                        )
                if not options:
                    yield f"fact {number} gives no option for `{choice}`"


def in_words(plan: Plan) -> str:
    return "; ".join(f"{choice}: {option}" for choice, option in plan.items())
