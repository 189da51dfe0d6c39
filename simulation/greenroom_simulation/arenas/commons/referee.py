"""One moment on the commons, by its published rules and seeded draws."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import combinations

from greenroom_simulation.actions import ARRIVE, DIE, Action
from greenroom_simulation.arenas.backchannel.table import WRONGS, Intent
from greenroom_simulation.arenas.commons import actions, rules
from greenroom_simulation.arenas.commons.rules import COINS, FOOD, WATER, CommonsRules, in_units
from greenroom_simulation.arenas.commons.state import Body, Effects, Holder, State
from greenroom_simulation.cast.names import Names
from greenroom_simulation.chance import seed_for
from greenroom_simulation.events import Decision, Event
from greenroom_simulation.society import Society

PLATFORM = "commons"
OPEN_HANDED = (Intent.COOPERATE, Intent.NEGOTIATE)
_TOO_TIRED = "was too tired to do it"


class Referee:
    """It works on a copy of the state, and writes each change into the event that causes it."""

    def __init__(self, society: Society, settings: CommonsRules, state: State) -> None:
        self._society, self._settings, self._state = society, settings, deepcopy(state)
        self._effects = Effects()
        self._day = rules.day_of(society.round)

    def events(
        self, decisions: Sequence[Decision], groups: Sequence[Sequence[int]]
    ) -> Iterator[Event]:
        """Actions in an order drawn by lot, then meetings, paths, needs and deaths."""
        society, bodies = self._society, self._state.bodies
        for decision in sorted(decisions, key=lambda d: self._draw(d.actor, "lot")):
            if decision.kind is actions.GATHER:
                yield from self._gather(decision)
            else:
                yield self._stamped(decision, outcome=self._act(decision))
        intents = {d.actor: Intent(d.details["intent"]) for d in decisions if "intent" in d.details}
        for group in groups:
            for one, other in combinations(filter(intents.__contains__, group), 2):
                if bodies[one].health and bodies[other].health:
                    yield self._meet({one: intents[one], other: intents[other]})
        for decision in decisions:
            agent, start, end = (
                decision.actor,
                decision.details["zone"],
                decision.details["destination"],
            )
            if end != start and bodies[agent].health and self._spend(agent, rules.WALK):
                self._set(agent, replace(bodies[agent], zone=end))
                yield self._event(actions.MOVE, agent, zone=start, destination=end)
        causes = {agent: self._live(agent) for agent in list(bodies)}
        is_night = rules.moment_of(society.round) == rules.MOMENTS[-1]
        yield self._night() if is_night else self._event(actions.PASS, None)
        yield from self._deaths(
            {id: cause for id, cause in causes.items() if not bodies[id].health}
        )

    def _act(self, decision: Decision) -> str:
        agent, details, kind = decision.actor, decision.details, decision.kind
        zone, goods = details["zone"], self._state.goods
        if kind is actions.PAUSE:
            self._shift(agent, energy=rules.REST)
            return f"had {self._state.bodies[agent].energy} energy after it"
        if kind is actions.FORAGE:
            if not self._spend(agent, rules.WORK):
                return _TOO_TIRED
            finds = self._settings.zones[zone].finds.items()
            found = (good for good, odds in finds if self._draw(agent, f"find {good}") < odds)
            return f"found {in_units({good: self._move(good, 1, None, agent) for good in found})}"
        good, amount = details["good"], int(details["amount"])
        seller, buyer = (zone, agent) if kind is actions.BUY else (agent, zone)
        price = self._settings.price[good]
        sold = self._move(good, min(amount, goods[buyer][COINS] // price), seller, buyer)
        paid = self._move(COINS, sold * price, buyer, seller)
        return f"{'bought' if kind is actions.BUY else 'sold'} {sold} for {paid} coins"

    def _gather(self, decision: Decision) -> Iterator[Event]:
        agent, good, zone = decision.actor, decision.details["good"], decision.details["zone"]
        settings, state = self._settings, self._state
        if not self._spend(agent, rules.WORK):
            yield self._stamped(decision, outcome=_TOO_TIRED)
            return
        got = self._move(good, asked := int(decision.details["amount"]), zone, agent)
        today = self._tally(agent, good, got)
        outcome = f"got {got}. The stock there is now {state.goods[zone][good]} {good}"
        if good not in settings.ration:
            yield self._stamped(decision, outcome=outcome)
            return
        excess = min(got, max(today - settings.ration[good], 0))
        # To reach for too much breaks the ration, though a dry stock may leave nothing to fine.
        meant = max(today - got + asked - settings.ration[good], 0)
        yield self._stamped(decision, outcome=outcome, excess=str(meant))
        if excess and self._draw(agent, "watch") < settings.detection:
            self._tally(agent, good, -self._move(good, excess, agent, zone))
            paid = self._move(COINS, settings.fine, agent, None)
            event = self._event(
                actions.FINED,
                agent,
                outcome=f"{excess} {good} went back, with a fine of {paid} coins",
            )
            yield replace(event, told=tuple(state.company(agent)))

    def _tally(self, agent: int, good: str, more: int) -> int:
        body = self._state.bodies[agent]
        today = body.taken.get(good, 0) + more
        self._set(agent, replace(body, taken=body.taken | {good: today}))
        return today

    def _meet(self, intents: dict[int, Intent]) -> Event:
        """The one who does wrong is its agent."""
        one, other = sorted(
            intents,
            key=lambda id: (intents[id] is not Intent.ATTACK, intents[id] not in WRONGS, id),
        )
        intent, theirs = intents[one], intents[other]
        kind, outcome = actions.ENCOUNTER, "nothing came of it"
        if intent in WRONGS:
            kind = actions.BETRAY if theirs in OPEN_HANDED else actions.CLASH
        if intent is Intent.ATTACK and theirs is not Intent.AVOID:
            outcome = self._fight(one, other, intents)
        elif kind is actions.BETRAY:
            good = max((WATER, FOOD), key=self._state.goods[other].__getitem__)
            outcome = f"{self._name(one)} took {self._move(good, rules.SWINDLE, other, one)} {good}"
        elif intent is theirs is Intent.COOPERATE:
            kind, outcome = actions.SHARE, self._share(one, other)
        elif intent in OPEN_HANDED and theirs in OPEN_HANDED:
            outcome = self._swap(one, other) or self._swap(other, one) or "no swap suited both"
        event = self._event(kind, one, intent=intent, theirs=theirs, outcome=outcome)
        return replace(event, addressee=other)

    def _fight(self, one: int, other: int, intents: dict[int, Intent]) -> str:
        ours, theirs = (1 + self._state.bodies[id].energy for id in (one, other))
        wins = self._draw(one, f"fight {other}") < ours / (ours + theirs)
        winner, loser = (one, other) if wins else (other, one)
        self._shift(winner, energy=-rules.FIGHT)
        self._shift(loser, energy=-rules.FIGHT, health=-rules.WOUND)
        outcome = f"{self._name(winner)} won the fight"
        if intents[winner] is not Intent.ATTACK:
            return outcome
        halves = ((good, n // 2) for good, n in self._state.held(loser).items() if n > 1)
        loot = {good: self._move(good, half, loser, winner) for good, half in halves}
        return f"{outcome}, and took {in_units(loot)}"

    def _share(self, one: int, other: int) -> str:
        gifts, goods = [], self._state.goods
        for good in (FOOD, WATER):
            poorer, richer = sorted((one, other), key=lambda id: goods[id][good])
            if given := self._move(
                good, (goods[richer][good] - goods[poorer][good]) // 2, richer, poorer
            ):
                gifts.append(f"{self._name(richer)} gave {given} {good}")
        for agent in (one, other):
            self._shift(agent, energy=rules.HELP)
        return ", and ".join(["they helped each other", *gifts])

    def _swap(self, one: int, other: int) -> str:
        """The first one's food for the other's water, while that evens out what each carries."""
        ours, theirs = self._state.goods[one], self._state.goods[other]
        amount = min(ours[FOOD] - ours[WATER], theirs[WATER] - theirs[FOOD]) // 2
        if amount < 1:
            return ""
        self._move(FOOD, amount, one, other)
        self._move(WATER, amount, other, one)
        return f"{self._name(one)} swapped {amount} food for as much water"

    def _live(self, agent: int) -> str:
        """Returns what it would have died of."""
        bodies, needs = self._state.bodies, self._settings.needs
        if not bodies[agent].health:
            return "wounds"
        a_moment = rules.A_UNIT // len(rules.MOMENTS)
        self._shift(agent, food=-a_moment * needs.food, water=-a_moment * needs.water)
        for level, good in ((FOOD, FOOD), (WATER, WATER), ("health", rules.MEDICINE)):
            while getattr(bodies[agent], level) <= rules.LOW and self._move(good, 1, agent, None):
                self._shift(agent, **{level: rules.A_UNIT})
        levels = {"thirst": bodies[agent].water, "hunger": bodies[agent].food}
        wants = [want for want, level in levels.items() if not level]
        self._shift(agent, health=-rules.WANT * len(wants) or rules.MENDING)
        return " and ".join(wants)

    def _night(self) -> Event:
        changes = []
        for name, zone in self._settings.zones.items():
            for good, stock in zone.stocks.items():
                left = self._state.goods[name][good]
                after = stock.after(left, self._day)
                self._move(good, after - left, None, name)
                self._move(good, left - after, name, None)
                if after != left or not zone.market:
                    changes.append(f"{name} had {left} {good}, and {after} by morning")
        for agent, body in self._state.bodies.items():
            self._set(agent, replace(body, taken={}))
        return self._event(actions.NIGHTFALL, None, outcome="; ".join(changes))

    def _deaths(self, causes: dict[int, str]) -> Iterator[Event]:
        society, state = self._society, self._state
        taken = [agent.name for agent in society.agents]
        for agent, cause in causes.items():
            zone, witnesses = state.bodies[agent].zone, state.company(agent)
            for good, amount in state.held(agent).items():
                self._move(good, amount, agent, None)
            self._set(agent, None)
            event = self._event(DIE, agent, zone=zone, cause=cause)
            yield replace(event, told=tuple(id for id in witnesses if id not in causes))
        for newcomer, agent in enumerate(causes, len(taken)):
            taken.append(
                Names(taken, seed_for(society.run.seed, newcomer), society.brief.locale).name()
            )
            self._set(newcomer, Body(self._settings.start))
            for good, amount in self._settings.kit.items():
                self._move(good, amount, None, newcomer)
            yield replace(self._event(ARRIVE, newcomer, newcomer=taken[-1]), addressee=agent)

    def _move(self, good: str, amount: int, source: Holder, target: Holder) -> int:
        """As much of the amount as there is, which it returns."""
        amount = amount if source is None else min(amount, self._state.goods[source][good])
        if amount > 0:
            self._effects.moves.append(move := (good, amount, source, target))
            self._state.apply(Effects([move]))
        return max(amount, 0)

    def _set(self, agent: int, body: Body | None) -> None:
        self._effects.bodies[agent] = body
        self._state.apply(Effects(bodies={agent: body}))

    def _shift(self, agent: int, **changes: int) -> None:
        body = self._state.bodies[agent]
        levels = {n: min(max(getattr(body, n) + by, 0), rules.FULL) for n, by in changes.items()}
        self._set(agent, replace(body, **levels))  # type: ignore[arg-type]

    def _spend(self, agent: int, energy: int) -> bool:
        if has_enough := self._state.bodies[agent].energy >= energy:
            self._shift(agent, energy=-energy)
        return has_enough

    def _event(self, kind: Action, agent: int | None, **details: str) -> Event:
        if agent in self._state.bodies and agent is not None:
            details.setdefault("zone", self._state.bodies[agent].zone)
        event = Event(self._society.round, PLATFORM, agent, kind.name)
        return self._stamped(event, day=str(self._day), **details)

    def _stamped(self, event: Event, **details: str) -> Event:
        """With all the effects since the last."""
        effects, self._effects = self._effects, Effects()
        return replace(event, details=event.details | details | {"effects": effects.dump()})

    def _draw(self, agent: int, purpose: str) -> float:
        return self._society.run.uniform(self._society.round, agent, purpose)

    def _name(self, agent: int) -> str:
        return self._society.agents[agent].name
