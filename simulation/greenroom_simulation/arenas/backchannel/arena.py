"""Who meets whom on the backchannel, and what comes of it."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Annotated

from annotated_types import Ge, Le

from greenroom_simulation.actions import Action
from greenroom_simulation.arenas.arena import Arena, ReportTable, View
from greenroom_simulation.arenas.backchannel.table import (
    WRONGS,
    Intent,
    Payoff,
    feeling,
    in_words,
    judge,
    reputation,
    table,
)
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.events import Decision, Event
from greenroom_simulation.model import Reply
from greenroom_simulation.rules import Rules
from greenroom_simulation.scene import Scene
from greenroom_simulation.schemas import one_of, string
from greenroom_simulation.sections import Section
from greenroom_simulation.society import Society
from greenroom_simulation.text import whole_sentences
from greenroom_simulation.tier import Tier

MEET = Action(
    "meet",
    "met {other} in private and chose to {intent}",
    1,
    outcome=", and {other} to {outcome}",
    aim="agent",
    exported_as="{intent}",
)
"""Its details are `intent`, `discretion`, and the other side's intent as `outcome`."""
DISCLOSE = Action(
    "disclose", "made a meeting public", 1, writes=True, is_turn=False, is_broadcast=True
)

_MESSAGE_CHARACTERS = 500
_STRANGERS = 0.1
"""The weight of meeting someone with whom one has no tie, beside the strength of a tie."""


class Discretion(StrEnum):
    SILENT = "keep it private"
    IF_WRONGED = "go public if wronged"
    PUBLIC = "go public"


@dataclass(frozen=True)
class BackchannelRules(Section):
    every: Annotated[int, Ge(1)] = 2
    meetings: Annotated[int, Ge(1), Le(1000)] = 1
    table: dict[Intent, dict[Intent, Payoff]] = field(default_factory=dict)
    """Cells that replace the published table's, by one's own intent and then the other's."""


def _rows(scene: Scene, events: Sequence[Event]) -> list[list[str]]:
    told = {(event.round, event.agent) for event in events if event.kind is DISCLOSE}
    return [
        [
            str(side.round),
            f"{scene.agents[side.actor].name} to {scene.agents[side.addressee].name}",
            side.details["intent"] + (" (no answer)" if side.void else ""),
            side.text,
            "yes" if (side.round, side.agent) in told else "no",
        ]
        for side in events
        if side.kind is MEET and side.addressee is not None
    ]


class Backchannel(Arena):
    name = "backchannel"
    settings = BackchannelRules
    actions = (MEET, DISCLOSE)
    least_stakeholders = 2
    table = ReportTable(
        "meetings",
        "Private meetings",
        "What came of the meetings?",
        ("Round", "Who", "Intent", "Said (simulated)", "Went public"),
        _rows,
    )

    def __init__(self, society: Society) -> None:
        super().__init__(society)
        self._rules: BackchannelRules = getattr(society.rules, self.name)
        self._payoffs = table(self._rules.table)
        self._pairs: tuple[int, dict[int, int]] = (0, {})

    @classmethod
    def summons(cls, rules: Rules, agents: int, stakeholders: int) -> float:
        own: BackchannelRules = getattr(rules, cls.name)
        return 2 * min(own.meetings, stakeholders // 2) / own.every

    def summoned(self) -> Iterable[int]:
        return self._partners()

    def view(self, agent: Agent, tier: Tier, most: int | None, random: random.Random) -> View:
        society, longest = self.society, min(_MESSAGE_CHARACTERS, tier.longest_post)
        other = society.agents[self._partners()[agent.id]]
        own, theirs = reputation(society, agent.id), reputation(society, other.id)
        felt = feeling(society, agent.id, other.id)

        def read(reply: Reply) -> Decision:
            return Decision(
                society.round,
                self.name,
                agent.id,
                MEET.name,
                whole_sentences(reply["i_say"], longest),
                addressee=other.id,
                details={"intent": reply["intent"], "discretion": reply["afterwards"]},
            )

        task = (
            f"{in_words(self._payoffs)}\n\nYou meet {other.name} in private. You {felt} them. "
            f"Your reputation is {own}, and theirs {theirs}. Say your piece (`i_say`), in at most "
            f"{longest} characters. Choose your `intent`, without knowing theirs, and what to do "
            f"`afterwards`: {', '.join(Discretion)}."
        )
        fields = {
            "i_say": string(longest, 10),
            "intent": one_of(Intent),
            "afterwards": one_of(Discretion),
        }
        return View((), task, fields, read, longest)

    def resolve(self, decisions: list[Decision]) -> list[Decision]:
        intents = {d.agent: d.details["intent"] for d in decisions if d.kind is MEET}

        def met(side: Decision) -> Decision:
            if side.addressee not in intents:
                return replace(side, void=True)
            return replace(side, details=side.details | {"outcome": intents[side.addressee]})

        resolved = [met(d) if d.kind is MEET else d for d in decisions]
        # If both would tell, the first speaks for the two.
        tellers = {frozenset((d.agent, d.addressee)): d for d in reversed(resolved) if _tells(d)}
        return resolved + [self._disclosure(d) for d in reversed(tellers.values())]

    def apply(self, event: Event) -> None:
        if event.kind is MEET and not event.void and event.addressee is not None:
            intents = Intent(event.details["intent"]), Intent(event.details["outcome"])
            judge(self.society, self._payoffs, event.round, (event.actor, event.addressee), intents)

    def _disclosure(self, side: Event) -> Event:
        assert side.addressee is not None
        rules, other = self.society.rules, self.society.agents[side.addressee].name
        return Event(
            side.round,
            (rules.open_platforms or rules.platforms)[0],
            side.agent,
            DISCLOSE.name,
            f"I met {other} in private. I came to {side.details['intent']}, and {other} came to "
            f"{side.details['outcome']}.",
        )

    def _partners(self) -> dict[int, int]:
        if self._pairs[0] != self.society.round:
            self._pairs = self.society.round, self._draw()
        return self._pairs[1]

    def _draw(self) -> dict[int, int]:
        """Those with strong ties meet most, friend or foe, and nobody meets much at night."""
        society, partners = self.society, dict[int, int]()
        random = society.run.chance(society.round, None, "meetings")
        free = [agent.id for agent in society.scene.stakeholders]
        for _ in range(0 if society.round % self._rules.every else self._rules.meetings):
            if len(free) > 1 and random.random() < society.rules.clock.activity(society.round):
                one = free.pop(random.randrange(len(free)))
                weights = [_STRANGERS + society.network.tie(one, id).strength for id in free]
                [other] = random.choices(free, weights)
                free.remove(other)
                partners |= {one: other, other: one}
        return partners


def _tells(side: Event) -> bool:
    if side.kind is not MEET or side.void:
        return False
    if side.details["discretion"] == Discretion.IF_WRONGED:
        return side.details["outcome"] in WRONGS
    return side.details["discretion"] == Discretion.PUBLIC
