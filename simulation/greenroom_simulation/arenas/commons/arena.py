"""What an agent on the commons sees and may do, and the state that its events add up to."""

import random
from collections.abc import Container, Iterable, Iterator, Mapping

from greenroom_simulation.arenas.arena import View
from greenroom_simulation.arenas.backchannel.table import (
    POINT,
    Intent,
    feeling,
    judge,
    reputation,
    table,
)
from greenroom_simulation.arenas.commons import actions
from greenroom_simulation.arenas.commons.referee import PLATFORM, Referee
from greenroom_simulation.arenas.commons.results import LEGEND, Results
from greenroom_simulation.arenas.commons.rules import (
    COINS,
    CommonsRules,
    day_of,
    in_units,
    moment_of,
)
from greenroom_simulation.arenas.commons.state import Effects, State
from greenroom_simulation.arenas.game import Drawing, Game, Listing, Score
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.events import Decision, Event
from greenroom_simulation.mind.recall import Surroundings
from greenroom_simulation.model import Reply
from greenroom_simulation.schemas import integer, one_of, record
from greenroom_simulation.society import Society
from greenroom_simulation.text import bullets
from greenroom_simulation.tier import Tier


class Commons(Game):
    name = PLATFORM
    settings = CommonsRules
    actions = (
        *actions.TURNS,
        *actions.MEETINGS,
        actions.FINED,
        actions.MOVE,
        actions.PASS,
        actions.NIGHTFALL,
    )
    weighing = "what you need, what is left and for how long, and what you make of those around you"
    legend = LEGEND

    def __init__(self, society: Society) -> None:
        super().__init__(society)
        self._rules: CommonsRules = getattr(society.rules, self.name)
        self._payoffs = table(self._rules.table)
        self.state = State(self._rules, len(society.scene.founders))
        self._results = Results(society, self._rules, self.state)

    def summoned(self) -> Iterable[int]:
        return self.state.bodies

    def standing(self, agent: int) -> list[str]:
        society, state, body = self.society, self.state, self.state.bodies[agent]
        stocks = {
            good: state.goods[body.zone][good] for good in self._rules.zones[body.zone].stocks
        }
        is_market = self._rules.zones[body.zone].market
        there = state.held(body.zone) if is_market else stocks
        lines = [
            f"It is day {day_of(society.round)}, {moment_of(society.round)}. You are at "
            f"{body.zone}, {'a market ' if is_market else ''}which has {in_units(there)}.",
            f"Your own levels, out of 100: food {body.food}, water {body.water}, energy "
            f"{body.energy}, health {body.health}. You carry {in_units(state.held(agent))}.",
            f"Today you have gathered {in_units(body.taken)}.",
        ]
        others = [
            f"{society.agents[id].name} (you {feeling(society, agent, id)} them; "
            f"reputation {reputation(society, id)})"
            for id in state.company(agent)
        ]
        company = f"Also here: {', '.join(others)}." if others else "Nobody else is here."
        return [*lines, f"Your reputation is {reputation(society, agent)}. {company}"]

    def surroundings(self, agent: int) -> Surroundings:
        return Surroundings(self.state.bodies[agent].zone, frozenset(self.state.company(agent)))

    def view(self, agent: Agent, tier: Tier, most: int | None, random: random.Random) -> View:
        society, rules, zone = self.society, self._rules, self.state.bodies[agent.id].zone
        wares, own = (
            [good for good in self.state.held(holder) if good != COINS]
            for holder in (zone, agent.id)
        )
        is_market = rules.zones[zone].market
        dealings = {actions.BUY: wares, actions.SELL: own} if is_market else {actions.GATHER: wares}
        dealings = {action: goods for action, goods in dealings.items() if goods}
        plain = [*([actions.FORAGE] if rules.zones[zone].finds else []), actions.PAUSE]
        choices = [
            record(action=one_of([action.name]), good=one_of(goods), amount=integer(1, rules.carry))
            for action, goods in dealings.items()
        ]
        reach = list(dict.fromkeys([zone, *rules.paths[zone]]))
        fields = {
            "choice": {"anyOf": [*choices, record(action=one_of(a.name for a in plain))]},
            "destination": one_of(reach),
        }
        lines = [
            "You can do one of these (`action`):",
            bullets(f"{action.name}: {action.offer}" for action in (*dealings, *plain)),
            *([f"An amount is from 1 to {rules.carry}."] if dealings else []),
            f"Then choose where to be next (`destination`): {', '.join(reach)}.",
        ]
        group = next((group for group in self._groups(zone) if agent.id in group), ())
        if met := [society.agents[id].name for id in group if id != agent.id]:
            fields["intent"] = one_of(Intent)
            lines.append(
                f"Before you go, you meet {' and '.join(met)}. Choose your `intent`, without "
                f"knowing theirs: {', '.join(Intent)}."
            )

        def read(reply: Reply) -> Decision:
            details = {key: str(value) for key, value in reply["choice"].items()}
            details |= {key: reply[key] for key in fields if key != "choice"}
            details |= {"zone": zone, "day": str(day_of(society.round))}
            return Decision(
                society.round, self.name, agent.id, details.pop("action"), details=details
            )

        return View((), "\n".join(lines), fields, read, 0)

    def resolve(self, decisions: list[Decision]) -> list[Decision]:
        if not self.society.round:
            return decisions
        groups = [group for zone in self._rules.zones for group in self._groups(zone)]
        return list(Referee(self.society, self._rules, self.state).events(decisions, groups))

    def apply(self, event: Event) -> None:
        if event.scheduled:
            return
        society, details = self.society, event.details
        self.state.apply(Effects.load(details["effects"]))
        self._results.count(event)
        if event.kind in actions.MEETINGS and event.addressee is not None:
            pair = event.actor, event.addressee
            intents = Intent(details["intent"]), Intent(details["theirs"])
            judge(society, self._payoffs, event.round, pair, intents)
            judge(society, self._payoffs, event.round, pair[::-1], intents[::-1])
        elif event.kind is actions.FINED:
            society.tempers.repute(event.actor, event.round, -POINT)
        elif event.kind is actions.FORAGE:
            society.tempers.drift(event.actor, event.round, openness=1)
        elif "excess" in details:
            keeps = -1 if int(details["excess"]) else 1
            society.tempers.drift(event.actor, event.round, conscientiousness=keeps)
        elif event.agent is None:
            for id, body in self.state.bodies.items():
                if not (body.food and body.water):
                    society.tempers.drift(id, event.round, neuroticism=1)

    def scores(self) -> Iterator[Score]:
        return self._results.scores()

    def scores_of(self, agents: Container[int]) -> Iterator[Score]:
        return self._results.conduct(agents)

    def series(self) -> Mapping[str, Mapping[int, float]]:
        return self._results.stocks

    def drawing(self) -> Drawing:
        return self._results.map()

    def listings(self) -> Iterator[Listing]:
        yield self._results.drift()

    def _groups(self, zone: str) -> list[list[int]]:
        """Pairs drawn by lot. Whoever is left over joins the last."""
        there = self.state.at(zone)
        self.society.run.chance(self.society.round, None, f"meetings at {zone}").shuffle(there)
        pairs = [there[place : place + 2] for place in range(0, len(there) - 1, 2)]
        if pairs and len(there) % 2:
            pairs[-1].append(there[-1])
        return pairs
