"""Who and what is where. It changes only by the effects that an event records."""

import json
from collections import Counter, defaultdict
from dataclasses import asdict, dataclass, field

from greenroom_simulation.arenas.commons.rules import COINS, FULL, START, CommonsRules

Holder = int | str | None
"""An agent, a zone, or None for the outside: where goods grow, are found, and go once used."""


@dataclass(frozen=True)
class Body:
    zone: str
    food: int = START
    water: int = START
    energy: int = FULL
    health: int = FULL
    taken: dict[str, int] = field(default_factory=dict)
    """What it has gathered today."""


@dataclass
class Effects:
    """Draws and rules are settled here, so a stored run reads the same under later rules."""

    moves: list[tuple[str, int, Holder, Holder]] = field(default_factory=list)
    """A good, an amount, whom it leaves and whom it goes to."""
    bodies: dict[int, Body | None] = field(default_factory=dict)
    """As they are afterwards. The dead have none."""

    def dump(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False, separators=(",", ":"))

    @classmethod
    def load(cls, text: str) -> "Effects":
        plain = json.loads(text)
        return cls(plain["moves"], {int(id): b and Body(**b) for id, b in plain["bodies"].items()})


class State:
    def __init__(self, rules: CommonsRules, agents: int) -> None:
        self.bodies = dict.fromkeys(range(agents), Body(rules.start))
        """Of the living."""
        self.goods: defaultdict[Holder, Counter[str]] = defaultdict(Counter)
        for agent in self.bodies:
            self.goods[agent].update(rules.kit)
        for name, zone in rules.zones.items():
            self.goods[name].update({good: stock.amount for good, stock in zone.stocks.items()})
            self.goods[name][COINS] = rules.purse if zone.market else 0

    def apply(self, effects: Effects) -> None:
        for good, amount, source, target in effects.moves:
            self.goods[source][good] -= amount
            self.goods[target][good] += amount
        for id, body in effects.bodies.items():
            if body:
                self.bodies[id] = body
            else:
                del self.bodies[id]

    def held(self, holder: Holder) -> dict[str, int]:
        return dict(+self.goods[holder])

    def at(self, zone: str) -> list[int]:
        return [id for id, body in self.bodies.items() if body.zone == zone]

    def company(self, agent: int) -> list[int]:
        return [id for id in self.at(self.bodies[agent].zone) if id != agent]
