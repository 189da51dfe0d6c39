"""What became of a commons and of those who lived on it."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence

from greenroom_simulation.actions import DIE
from greenroom_simulation.arenas.backchannel.table import Intent
from greenroom_simulation.arenas.commons.actions import BETRAY, MEETINGS, NIGHTFALL
from greenroom_simulation.arenas.commons.rules import CommonsRules
from greenroom_simulation.arenas.commons.state import State
from greenroom_simulation.arenas.game import Drawing, Listing, Score
from greenroom_simulation.events import Event
from greenroom_simulation.mind.state import TRAITS
from greenroom_simulation.society import Society

LEGEND = (
    "Survival is the share of the first agents who are alive at the end. Cooperation is the share "
    "of all intents, in meetings, that were to cooperate. Betrayal is the share that were to "
    "attack or deceive someone who came to cooperate or negotiate. What is left of a good is its "
    "common stock, against that at the start. Inequality is the Gini coefficient of what the "
    "living carry, at market prices. Ration kept is the share of gatherings that asked for no more."
)


class Results:
    def __init__(self, society: Society, rules: CommonsRules, state: State) -> None:
        self._society, self._rules, self._state = society, rules, state
        self._deaths: dict[int, Event] = {}
        self._conduct: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self._kept: list[bool] = []
        self.stocks: defaultdict[str, dict[int, float]] = defaultdict(dict)
        """At the start, and after each night."""
        self._note_stocks(0)

    def count(self, event: Event) -> None:
        details = event.details
        if event.kind is DIE:
            self._deaths[event.actor] = event
        elif event.kind is NIGHTFALL:
            self._note_stocks(event.round)
        elif event.kind in MEETINGS and event.addressee is not None:
            self._conduct[event.actor].update(["met", details["intent"], event.action])
            self._conduct[event.addressee].update(["met", details["theirs"]])
        elif "excess" in details:
            self._kept.append(not int(details["excess"]))

    def scores(self) -> Iterator[Score]:
        rules, state, step = self._rules, self._state, 100 / len(self._state.bodies)
        yield from self.conduct(range(len(self._society.agents)))
        for good in dict.fromkeys(good for _, good in rules.common):
            zones = [zone for zone, its in rules.common if its == good]
            start = sum(rules.common[zone, good].amount for zone in zones)
            left = sum(state.goods[zone][good] for zone in zones)
            yield Score(f"{good} left", 100 * left / start, 100 * rules.carry / start)
        wealth = [sum(n * rules.price[g] for g, n in state.held(id).items()) for id in state.bodies]
        yield Score("inequality", 100 * gini(wealth), step / 2)
        if self._kept:
            yield Score(
                "ration kept", 100 * sum(self._kept) / len(self._kept), 100 / len(self._kept)
            )

    def conduct(self, agents: Container[int]) -> Iterator[Score]:
        if first := [agent.id for agent in self._society.scene.founders if agent.id in agents]:
            alive = sum(id not in self._deaths for id in first)
            yield Score("survival", 100 * alive / len(first), 100 / len(first))
        counts = sum((own for id, own in self._conduct.items() if id in agents), Counter[str]())
        for name, key in (("cooperation", Intent.COOPERATE), ("betrayal", BETRAY.name)):
            if counts["met"]:
                yield Score(name, 100 * counts[key] / counts["met"], 100 / counts["met"])

    def map(self) -> Drawing:
        zones, state = self._rules.zones, self._state
        places = {name: place for place, name in enumerate(zones)}

        def note(name: str) -> str:
            stocks = zones[name].stocks.items()
            left = (f"{good} {stock.amount}→{state.goods[name][good]}" for good, stock in stocks)
            return "; ".join([*left, f"{len(state.at(name))} here"])

        return Drawing(
            "The map",
            "Stocks at the start and at the end, and the agents who ended there. A square is a "
            "market.",
            [(name, note(name)) for name in zones],
            {(places[one], places[other]): 2 for one, other in self._rules.paths.edges},
            {places[name] for name, zone in zones.items() if zone.market},
        )

    def drift(self) -> Listing:
        society, rows = self._society, []
        for agent in society.agents:
            temper, death = society.tempers.of(agent.id, society.round), self._deaths.get(agent.id)
            fate = "Died on day {day}, of {cause}".format(**death.details) if death else "Alive"
            if agent.succeeds is not None:
                fate += f" (came after {society.agents[agent.succeeds].name})"
            moves = {
                n: round(100 * (getattr(temper.traits, n) - getattr(agent.traits, n)))
                for n in TRAITS
            }
            moved = ", ".join(f"{trait} {by:+}" for trait, by in moves.items() if by)
            rows.append([agent.name, fate, moved.replace("-", "−") or "None", temper.goal])
        head = ["Agent (simulated)", "Fate", "Drift, in points of 100", "Last goal"]
        return Listing("How each agent changed", head, rows)

    def _note_stocks(self, round: int) -> None:
        for (zone, good), stock in self._rules.common.items():
            title = f"The {good} at {zone}, as a share of that at the start"
            self.stocks[title][round] = self._state.goods[zone][good] / stock.amount


def gini(values: Sequence[float]) -> float:
    """0 where all are equal, and near 1 where one has all."""
    gaps = sum(abs(one - other) for one in values for other in values)
    return gaps / (2 * len(values) * sum(values)) if any(values) else 0
