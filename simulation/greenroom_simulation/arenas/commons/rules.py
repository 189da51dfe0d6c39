"""The commons' settings, its fixed rules, and both as agents read them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Annotated, ClassVar

import networkx
from annotated_types import Ge, Le, MaxLen

from greenroom_simulation.arenas.backchannel.table import Intent, Payoff, in_words, table
from greenroom_simulation.cast.agent import Agent, Traits
from greenroom_simulation.clock import Clock
from greenroom_simulation.rules import GameRules
from greenroom_simulation.sections import Section, Share, Text
from greenroom_simulation.text import bullets, nearest, one_line

MOMENTS = ("dawn", "morning", "midday", "evening", "night")
FOOD, WATER, MEDICINE, COINS = "food", "water", "medicine", "coins"
FULL, START = 100, 75
"""The top of every level, and where food and water begin."""
LOW, A_UNIT = 50, 25
"""At the first level an agent eats, drinks or takes medicine, and a unit restores the second."""
WORK, WALK, FIGHT, REST, HELP = 10, 5, 15, 40, 10
"""In energy."""
WANT, WOUND, MENDING = 15, 20, 2
"""In health."""
SWINDLE = 2
_PRICES = {FOOD: 2, WATER: 2, MEDICINE: 6}

Label = Annotated[Text, MaxLen(40)]
Amount = Annotated[int, Ge(0), Le(1_000_000)]


@dataclass(frozen=True)
class Stock(Section):
    amount: Annotated[Amount, Ge(1)]
    """At the start, and the most that there can be."""
    renews: Share = 0
    """Of what is left, each night. So nothing comes of nothing."""
    dries: Share = 0
    """Of the most that there can be, each night from the day `dries_from`."""
    dries_from: Annotated[int, Ge(1)] = 1

    def after(self, left: int, day: int) -> int:
        """What is there in the morning. A market may have bought more than it began with."""
        most = round(self.amount * (1 - self.dries) ** max(day + 1 - self.dries_from, 0))
        return min(
            math.ceil(round(left * (1 + self.renews), 6)), most if self.dries else max(most, left)
        )


@dataclass(frozen=True)
class Zone(Section):
    paths: tuple[Label, ...] = ()
    """Each runs both ways."""
    stocks: dict[Label, Stock] = field(default_factory=dict)
    finds: dict[Label, Share] = field(default_factory=dict)
    """The chance that a search here turns up one of each."""
    market: bool = False
    """If so, its stocks are for sale, and cannot be gathered."""


@dataclass(frozen=True)
class Needs(Section):
    """Units a day."""

    food: Annotated[int, Ge(0), Le(10)] = 2
    water: Annotated[int, Ge(0), Le(10)] = 3


@dataclass(frozen=True)
class CommonsRules(GameRules):
    clock: ClassVar = Clock(288, datetime(2030, 1, 7, 4), hourly_activity=(1,) * 24)  # noqa: DTZ001
    rounds: ClassVar = 7 * len(MOMENTS)
    agents: ClassVar = 8
    most_agents: ClassVar = 200
    segment: ClassVar = "Villagers"
    goal: ClassVar = "Stay alive and well."

    description: Annotated[Text, MaxLen(4000)] = "A small community lives on what its land gives."
    zones: Annotated[dict[Label, Zone], MaxLen(20)] = field(default_factory=dict)
    """Everyone starts in the first."""
    needs: Needs = field(default_factory=Needs)
    kit: dict[Label, Amount] = field(default_factory=lambda: {FOOD: 2, WATER: 2, COINS: 10})
    carry: Annotated[int, Ge(1), Le(100)] = 8
    """The most that is gathered, bought or sold in one moment."""
    prices: dict[Label, Annotated[Amount, Ge(1)]] = field(default_factory=dict)
    purse: Amount = 100
    """A market's coins at the start."""
    ration: dict[Label, Amount] = field(default_factory=dict)
    """The most of each good that an agent may gather in a day."""
    detection: Share = 0.5
    fine: Amount = 5
    equal_traits: bool = True
    table: dict[Intent, dict[Intent, Payoff]] = field(default_factory=dict)

    @property
    def start(self) -> str:
        return next(iter(self.zones))

    @cached_property
    def price(self) -> dict[str, int]:
        """Of every good."""
        return _PRICES | self.prices | {COINS: 1}

    @cached_property
    def paths(self) -> "networkx.Graph[str]":
        return networkx.from_dict_of_lists({name: list(z.paths) for name, z in self.zones.items()})

    @cached_property
    def common(self) -> dict[tuple[str, str], Stock]:
        """By zone and good, the stocks that anyone may gather from."""
        zones = ((name, zone) for name, zone in self.zones.items() if not zone.market)
        return {(name, good): s for name, zone in zones for good, s in zone.stocks.items()}

    def starting(self, agent: Agent) -> Agent:
        return replace(
            agent, goal=self.goal, traits=Traits() if self.equal_traits else agent.traits
        )

    def mistakes(self) -> Iterator[str]:
        if not self.common:
            yield "it needs `zones`, with `stocks` in one that is not a market"
        elif unknown := [name for name in self.paths if name not in self.zones]:
            yield f"a path leads to {unknown[0]}. Did you mean {nearest(unknown[0], self.zones)}?"
        elif cut := {*self.zones} - networkx.node_connected_component(self.paths, self.start):
            yield f"no path leads to {min(cut)} from {self.start}, where everyone starts"
        named = [good for zone in self.zones.values() for good in (*zone.stocks, *zone.finds)]
        for good in (FOOD, WATER):
            if self.common and getattr(self.needs, good) and good not in named:
                yield (
                    f"everyone needs `{good}`, under that very name, and no zone has any. Add "
                    "some, or set it to 0 under `needs`"
                )
        spelt = {good.casefold(): good for good in reversed([*_PRICES, COINS, *self.prices])}
        for good in dict.fromkeys([*named, *self.kit, *self.ration, *self.prices]):
            if good.casefold() not in spelt:
                yield (
                    f"{good} needs a price under `prices`. Or did you mean "
                    f"{nearest(good, self.price)}?"
                )
            elif good != spelt[good.casefold()]:
                yield f"{good} is elsewhere {spelt[good.casefold()]}. Write it in one way"
        for good in self.ration.keys() - {good for _, good in self.common}:
            yield f"the ration of {good} does nothing, since it can be gathered nowhere"
        if COINS in self.prices or any(COINS in zone.stocks for zone in self.zones.values()):
            yield "coins take no price, and are no stock. A market's are its `purse`"

    def in_force(self) -> GameRules:
        return self if self.ration else replace(self, fine=0, detection=0)

    def most_known(self, agents: int) -> str:
        return "Someone Else (you are unsure of them; reputation 0), " * agents

    def setting(self) -> str:
        return self.description

    def published(self) -> str:
        prices = ", ".join(f"{good} {n}" for good, n in self.price.items() if good != COINS)
        rules = [
            f"A day has five moments: {', '.join(MOMENTS)}. In each, everyone does one thing where "
            "they are, and may then take one path. The world decides what comes of it.",
            f"You need {self.needs.food} food and {self.needs.water} water a day. When a level "
            f"falls to {LOW}, you eat or drink what you carry, and a unit restores {A_UNIT}. "
            "Medicine does so for health.",
            f"With your food or water at 0, you lose {WANT} health a moment for each. Otherwise "
            f"you regain {MENDING}. At 0 health you die for good, your goods are lost, and a "
            "stranger takes your place.",
            f"Gathering or searching takes {WORK} energy, and a path {WALK}. Without that much, "
            f"nothing comes of it. Resting gives {REST}. If a stock runs short, lots decide.",
            f"A market buys and sells while it has coins and goods. Its prices: {prices}.",
        ]
        if self.ration:
            rules.append(
                f"There is a ration: each person may gather {in_units(self.ration)} a day. Whoever "
                f"takes more is caught with a chance of {self.detection:.0%}, in sight of all who "
                f"are there, puts back the excess, is fined {self.fine} coins and loses 1 "
                "reputation."
            )
        meetings = [
            f"If both cooperate, they share their food and water evenly, and each gains {HELP} "
            "energy.",
            "If one negotiates, and the other does too or cooperates, they swap food for water "
            "where that suits both.",
            f"To deceive someone who cooperates or negotiates is to take {SWINDLE} of their food "
            "or water.",
            f"An attack is a fight, unless the other avoids it. Each spends {FIGHT} energy, and "
            f"the fresher is likelier to win. The loser loses {WOUND} health, and to an attacker "
            "half of all that they carry.",
        ]
        return (
            f"{self.description}\n\nThe zones, as they were at the start:\n"
            f"{bullets(map(self._described, self.zones))}\n\n{bullets(rules)}\n\n"
            "People in one zone meet in twos or threes. Each chooses an intent without knowing "
            f"the others'.\n{bullets(meetings)}\n{in_words(table(self.table))}"
        )

    def _described(self, name: str) -> str:
        zone = self.zones[name]
        said = [f"{one_line(name)}{' (a market)' if zone.market else ''}."]
        if self.paths[name]:
            said.append(f"Paths: {', '.join(self.paths[name])}.")
        for good, stock in zone.stocks.items():
            said.append(f"It holds {stock.amount} {good}, its limit.")
            if stock.renews:
                said.append(
                    f"Each night what is left of that grows by {stock.renews:.0%}, up to its limit."
                )
            if stock.dries:
                said.append(
                    f"From day {stock.dries_from}, that limit shrinks by {stock.dries:.0%} a night."
                )
        if finds := ", ".join(f"{good} ({odds:.0%})" for good, odds in zone.finds.items()):
            said.append(f"A search may find {finds}.")
        return " ".join(said)


def day_of(round: int) -> int:
    return (max(round, 1) - 1) // len(MOMENTS) + 1


def moment_of(round: int) -> str:
    return MOMENTS[(max(round, 1) - 1) % len(MOMENTS)]


def in_units(goods: dict[str, int]) -> str:
    return ", ".join(f"{amount} {good}" for good, amount in goods.items()) or "nothing"
