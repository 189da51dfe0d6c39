"""The backchannel: two stakeholders meet in private, and each declares an intent blind."""

import random
from collections.abc import Iterable
from dataclasses import replace

from greenroom_simulation.arenas.arena import View
from greenroom_simulation.arenas.backchannel.table import POINT, in_words, table
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.events import (
    Action,
    Decision,
    Discretion,
    Event,
    Intent,
    Meeting,
    Platform,
)
from greenroom_simulation.model import Reply
from greenroom_simulation.schemas import one_of, string
from greenroom_simulation.society import FELT, Society
from greenroom_simulation.text import first_sentence

_MESSAGE_CHARACTERS = 200
_STRANGERS = 0.1
"""The weight of meeting someone with whom one has no tie, beside the strength of a tie."""
_WRONGS = (Intent.ATTACK, Intent.DECEIVE)


class Backchannel:
    def __init__(self, society: Society) -> None:
        self._society = society
        self._rules = society.rules.backchannel
        self._table = table(self._rules.table)
        self._pairs: tuple[int, dict[int, int]] = (0, {})

    def summoned(self) -> Iterable[int]:
        return self._partners()

    def view(self, agent: Agent, room: int, random: random.Random) -> View:
        society = self._society
        other = society.agents[self._partners()[agent.id]]
        trust = society.network.tie(agent.id, other.id).sentiment
        feeling = "trust" if trust > FELT else "distrust" if trust < -FELT else "are unsure of"
        reputations = (round(society.tempers.reputation(a.id) / POINT) for a in (agent, other))

        def read(reply: Reply) -> Decision:
            return Decision(
                society.round,
                Platform.BACKCHANNEL,
                agent.id,
                Action.MEET,
                first_sentence(reply["i_say"], _MESSAGE_CHARACTERS),
                addressee=other.id,
                meeting=Meeting(Intent(reply["intent"]), Discretion(reply["afterwards"])),
            )

        task = (
            f"{in_words(self._table)}\n\nYou meet {other.name} in private. You {feeling} them. "
            + "Your reputation is {}, and theirs {}. ".format(*reputations)
            + f"Say one short sentence to {other.name}. Then choose your intent, without knowing "
            "theirs, and whether to make the meeting public afterwards."
        )
        fields = {
            "i_say": string(_MESSAGE_CHARACTERS, 10),
            "intent": one_of(Intent),
            "afterwards": one_of(Discretion),
        }
        return View((), task, fields, read)

    def resolve(self, decisions: list[Decision]) -> list[Decision]:
        intents = {d.agent: d.meeting.intent for d in decisions if d.meeting}
        resolved = [
            replace(d, meeting=replace(d.meeting, met_with=intents.get(d.addressee)))
            if d.meeting
            else d
            for d in decisions
        ]
        # If both would tell, the first speaks for the two.
        tellers = {frozenset((d.agent, d.addressee)): d for d in reversed(resolved) if _tells(d)}
        return resolved + [self._disclosure(d) for d in reversed(tellers.values())]

    def apply(self, event: Event) -> None:
        meeting, society = event.meeting, self._society
        if meeting and meeting.met_with and event.addressee is not None:
            outcome = self._table[meeting.intent][meeting.met_with]
            society.network.trust(event.addressee, event.actor, POINT * outcome.trust)
            society.tempers.repute(event.actor, event.round, POINT * outcome.reputation)
            society.tempers.treated(event.addressee, event.round, outcome.trust / 2)
            honest = {Intent.COOPERATE: 1, Intent.DECEIVE: -1}.get(meeting.intent, 0)
            society.tempers.drift(event.actor, event.round, conscientiousness=honest)

    def _disclosure(self, side: Event) -> Event:
        assert side.meeting
        assert side.addressee is not None
        rules, other = self._society.rules, self._society.agents[side.addressee].name
        return Event(
            side.round,
            (rules.open_platforms or rules.platforms)[0],
            side.agent,
            Action.DISCLOSE,
            f"I met {other} in private. I came to {side.meeting.intent}, and {other} came to "
            f"{side.meeting.met_with}.",
        )

    def _partners(self) -> dict[int, int]:
        if self._pairs[0] != self._society.round:
            self._pairs = self._society.round, self._draw()
        return self._pairs[1]

    def _draw(self) -> dict[int, int]:
        """Those with strong ties meet most, friend or foe, and nobody meets much at night."""
        society, partners = self._society, dict[int, int]()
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
    meeting = side.meeting
    if meeting is None or meeting.met_with is None:
        return False
    wronged = meeting.discretion is Discretion.IF_WRONGED and meeting.met_with in _WRONGS
    return wronged or meeting.discretion is Discretion.PUBLIC
