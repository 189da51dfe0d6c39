"""What a member of a workshop sees and may do, and how a round's motions resolve."""

import json
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from greenroom_simulation.actions import Action
from greenroom_simulation.arenas.arena import View
from greenroom_simulation.arenas.game import Drawing, Game, Listing, Score
from greenroom_simulation.arenas.workshop import results
from greenroom_simulation.arenas.workshop.rules import Plan, WorkshopRules, in_words
from greenroom_simulation.arenas.workshop.state import (
    ADOPT,
    AMEND,
    KNOW,
    MESSAGE,
    PROPOSE,
    VOTE,
    WAIT,
    State,
)
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.events import Decision, Event
from greenroom_simulation.model import Reply
from greenroom_simulation.schemas import Schema, array, as_key, one_of, record, string
from greenroom_simulation.society import Society
from greenroom_simulation.text import bullets, one_line, quoted, whole_sentences
from greenroom_simulation.tier import Tier

_MESSAGE_CHARACTERS = 500
_VOTES = ("yes", "no", "not yet")
_TRUST = (
    (0.35, "You hardly trust them"),
    (0.65, "You half trust them"),
    (0.9, "You mostly trust them"),
)


class Workshop(Game):
    name = "workshop"
    settings = WorkshopRules
    actions = (KNOW, MESSAGE, PROPOSE, AMEND, WAIT, VOTE, ADOPT)
    weighing = (
        "what you know that others may not, what you may be missing, and whether the plan works"
    )
    legend = results.LEGEND

    def __init__(self, society: Society) -> None:
        super().__init__(society)
        self._rules: WorkshopRules = getattr(society.rules, self.name)
        self._ties = self._rules.ties(len(society.agents))
        self.state = State()
        for one, other in self._ties.to_directed().edges:
            society.network.follow(one, other)
            society.network.trust(one, other, 2 * self._rules.trust - 1)

    def summoned(self) -> Iterable[int]:
        return range(len(self.society.agents)) if self.state.adopted is None else ()

    def standing(self, agent: int) -> list[str]:
        rules, state, members = self._rules, self.state, len(self.society.agents)
        trust = next((words for below, words in _TRUST if rules.trust < below), "You trust them")
        lines = [
            f"The group has {members} members. You can talk to: {self._names(self._ties[agent])}. "
            f"{trust}."
        ]
        if rules.coordinator:
            lines.append(f"{self._names([0]) + ' is' if agent else 'You are'} the coordinator.")
        lines.append("The facts that you know:" if state.known[agent] else "You know no facts.")
        for number, (fact, source) in enumerate(state.known[agent].items(), 1):
            origin = "your own" if source is None else f"from {self._names([source])}"
            lines.append(f"{number}. {one_line(rules.facts[fact].text)} ({origin})")
        lines += (
            f"You doubt this, from {self._names([source])}, and cannot pass it on unless you hear "
            f"it again and believe it: {one_line(rules.facts[fact].text)}"
            for fact, source in state.doubted[agent].items()
        )
        if not state.plan:
            return [*lines, "No plan is on the table."]
        which = "on the table" if state.adopted is None else "that was adopted"
        ayes, noes = (
            [id for id, vote in state.votes.items() if vote is side] for side in (True, False)
        )
        return [
            *lines,
            f"The plan {which}: {in_words(state.plan)}.",
            f"It needs {rules.votes_needed(members)} votes. For it: "
            f"{self._names(ayes) or 'nobody'}. Against it: {self._names(noes) or 'nobody'}.",
        ]

    def view(self, agent: Agent, tier: Tier, most: int | None, random: random.Random) -> View:
        society, rules, state = self.society, self._rules, self.state
        longest, inbox = min(_MESSAGE_CHARACTERS, tier.longest_post), state.inbox[agent.id][:most]
        # By number, as it sees them, so that no schema gives away how many facts there are.
        facts = {str(number): fact for number, fact in enumerate(state.known[agent.id], 1)}
        near = {society.agents[id].name: id for id in sorted(self._ties[agent.id])}
        changes = {
            f"{choice}: {option}": {choice: option}
            for choice, chosen in state.plan.items()
            for option in rules.choices[choice]
            if option != chosen
        }
        passing = (
            {"facts": array(one_of(facts), min(rules.facts_a_message, len(facts)))} if facts else {}
        )
        offered: dict[Action, dict[str, Schema]] = {
            MESSAGE: {
                "to": array(one_of(near), len(near), 1),
                **passing,
                "text": string(longest, 10),
            }
        }
        if not (rules.coordinator and agent.id):
            options = {as_key(choice): one_of(own) for choice, own in rules.choices.items()}
            offered[PROPOSE] = {"plan": record(**options)}
            offered |= {AMEND: {"change": one_of(changes)}} if changes else {}
        offered[WAIT] = {}
        fields = {"vote": one_of(_VOTES)} if state.plan else {}
        fields["choice"] = {
            "anyOf": [record(action=one_of([a.name]), **f) for a, f in offered.items()]
        }

        def read(reply: Reply) -> Decision:
            choice, seen = reply["choice"], tuple(message.id for message in inbox)
            details = {"vote": reply["vote"]} if state.plan else {}
            decision = Decision(
                society.round, self.name, agent.id, choice["action"], seen=seen, details=details
            )
            if decision.kind is MESSAGE:
                to = sorted({near[name] for name in choice["to"]})
                passed = sorted({facts[number] for number in choice.get("facts", ())})
                details |= {"names": self._names(to), "facts": json.dumps(passed)}
                return replace(
                    decision, text=whole_sentences(choice["text"], longest), told=tuple(to)
                )
            if decision.kind is PROPOSE:
                details |= self._motion(
                    agent.id, {n: choice["plan"][as_key(n)] for n in rules.choices}
                )
            elif decision.kind is AMEND:
                details |= self._motion(agent.id, changes[choice["change"]])
            return decision

        deadline = (
            f" of {society.scene.rounds}, after which time is up" if society.scene.rounds else ""
        )
        lines = [
            f"It is round {society.round}{deadline}.",
            "New messages:" if inbox else "You have no new messages.",
        ]
        lines += (f"- {society.headline(message)}: {quoted(message.text)}" for message in inbox)
        if state.plan:
            lines.append(f"Give your `vote` on the plan on the table: {', '.join(_VOTES)}.")
        lines += [
            "You can do one of these (`action`):",
            bullets(f"{a.name}: {a.offer}" for a in offered),
        ]
        numbers = ", the numbers of the `facts` to pass on," if facts else ""
        lines.append(
            f"For a message, give whom it is `to`{numbers} and its `text`, in at most {longest} "
            "characters."
        )
        return View(tuple(message.id for message in inbox), "\n".join(lines), fields, read, longest)

    def resolve(self, decisions: list[Decision]) -> list[Decision]:
        """Messages are delivered and votes counted. Unless the plan passes, one change stands."""
        if not self.society.round:
            return [*decisions, *self._dealt()]
        state, needed = self.state, self._rules.votes_needed(len(self.society.agents))
        cast = {d.actor: vote for d in decisions if (vote := d.details.get("vote")) in _VOTES[:2]}
        votes = [
            self._event(VOTE, id, vote=vote)
            for id, vote in cast.items()
            if state.votes.get(id) != (vote == "yes")
        ]
        ayes = sum((state.votes | {id: vote == "yes" for id, vote in cast.items()}).values())
        motions = [d for d in decisions if "plan" in d.details]
        events = [*votes, *(self._heard(d) for d in decisions if "plan" not in d.details)]
        plan = state.plan
        fresh = [motion for motion in motions if json.loads(motion.details["plan"]) != plan]
        stands = (
            min(fresh, key=lambda d: self._draw(d.actor, "floor"))
            if fresh and ayes < needed
            else None
        )
        for motion in motions:
            if motion is stands:
                events.append(motion)
                plan, ayes = json.loads(motion.details["plan"]), 1
            else:
                lost = (
                    "but it was not taken up"
                    if motion in fresh
                    else "which was on the table already"
                )
                events.append(
                    replace(motion, void=True, details=motion.details | {"outcome": lost})
                )
        if state.adopted is None and ayes >= needed:
            events.append(self._event(ADOPT, None, summary=in_words(plan)))
        return events

    def apply(self, event: Event) -> None:
        self.state.apply(event)

    def scores(self) -> Iterator[Score]:
        return results.scores(self._rules, self.state, self.society.round)

    def series(self) -> Mapping[str, Mapping[int, float]]:
        return results.pooling(self._rules, self.state, self.society.round)

    def drawing(self) -> Drawing:
        return results.talk(self._rules, self.state, self.society.agents)

    def listings(self) -> Iterator[Listing]:
        return results.listings(self._rules, self.state, self.society.agents)

    def _dealt(self) -> Iterator[Event]:
        """The same in every variant of a replicate."""
        facts, ids = self._rules.facts, {a.name.casefold(): a.id for a in self.society.agents}
        holders = {n: ids[one_line(f.holder).casefold()] for n, f in enumerate(facts) if f.holder}
        for number, fact in enumerate(facts):
            if number not in holders:
                held = Counter(holders.values())
                holders[number] = min(
                    ids.values(), key=lambda id: (held[id], self._draw(id, f"deal {number}"))
                )
            yield replace(self._event(KNOW, holders[number], fact=str(number)), text=fact.text)

    def _motion(self, agent: int, change: Plan) -> dict[str, str]:
        plan = json.dumps({**self.state.plan, **change}, ensure_ascii=False)
        return {
            "plan": plan,
            "summary": in_words(change),
            "knew": json.dumps([*self.state.known[agent]]),
        }

    def _heard(self, decision: Decision) -> Event:
        if decision.kind is not MESSAGE:
            return decision
        facts, sender, trust = (
            json.loads(decision.details["facts"]),
            decision.actor,
            self._rules.trust,
        )
        if {*facts} - {*self.state.known[sender]} or {*decision.told} - {*self._ties[sender]}:
            raise ValueError(f"Agent {sender} passed on what it never knew, or to a stranger.")
        believed = {
            id: [f for f in facts if self._draw(id, f"believe {sender} {f}") < trust]
            for id in decision.told
        }
        details = decision.details | {"believed": json.dumps(believed)}
        if facts:
            details["outcome"] = f"passing on {len(facts)} {'fact' if len(facts) == 1 else 'facts'}"
        return replace(decision, details=details, told=() if decision.withheld else decision.told)

    def _event(self, kind: Action, agent: int | None, **details: str) -> Event:
        return Event(self.society.round, self.name, agent, kind.name, details=details)

    def _draw(self, agent: int, purpose: str) -> float:
        return self.society.run.uniform(self.society.round, agent, purpose)

    def _names(self, ids: Iterable[int]) -> str:
        return ", ".join(self.society.agents[id].name for id in sorted(ids))
