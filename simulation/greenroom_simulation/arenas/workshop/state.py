"""Who knows what in a workshop, and where its plan stands. It is a fold of the events."""

import json
from collections import Counter, defaultdict
from functools import partial

from greenroom_simulation.actions import Action
from greenroom_simulation.arenas.workshop.rules import Plan
from greenroom_simulation.events import Event

_ruling = partial(Action, is_turn=False)

KNOW = _ruling("know", "knew from the start", 0)
"""Its `fact` is a place in the study's list."""
MESSAGE = Action(
    "message",
    "wrote to {names}",
    0.6,
    "write to some of those whom you can talk to",
    ", {outcome}",
    writes=True,
    is_contact=True,
)
"""Its details are the `facts` that it passes on, and by recipient those that are `believed`."""
PROPOSE = Action(
    "propose", "proposed this plan: {summary}", 0.5, "put a whole plan on the table", ", {outcome}"
)
AMEND = Action(
    "amend",
    "moved to amend the plan to {summary}",
    0.5,
    "change one choice in the plan on the table",
    ", {outcome}",
)
"""Both have the `plan` that they would leave."""
WAIT = Action("wait", "waited", 0, "do nothing more this round")
VOTE = _ruling("vote", "voted {vote} on the plan", 0.2)
ADOPT = _ruling("adopt", "adopted the plan: {summary}", 0.9, subject="The group")


class State:
    def __init__(self) -> None:
        self.known: defaultdict[int, dict[int, int | None]] = defaultdict(dict)
        """By member and fact, from whom it came. None is its holder's own."""
        self.doubted: defaultdict[int, dict[int, int]] = defaultdict(dict)
        """The same, of those that were passed on and not believed."""
        self.inbox: defaultdict[int, list[Event]] = defaultdict(list)
        """What has come since each member's last turn."""
        self.sent: Counter[tuple[int, int]] = Counter()
        self.plan: Plan = {}
        self.behind: set[int] = set()
        """The facts that those who wrote the plan knew as they wrote it."""
        self.votes: dict[int, bool] = {}
        self.adopted: int | None = None
        """In which round."""
        self.pooled: dict[int, int] = {}
        """By round, the most facts that any one member knew."""

    def apply(self, event: Event) -> None:
        kind, details = event.kind, event.details
        if event.is_turn:
            inbox = self.inbox[event.actor]
            inbox[:] = [message for message in inbox if message.round == event.round]
        if event.void or event.withheld:
            pass
        elif kind is KNOW:
            self.known[event.actor][int(details["fact"])] = None
        elif kind is MESSAGE:
            self._deliver(event)
        elif kind is VOTE:
            self.votes[event.actor] = details["vote"] == "yes"
        elif kind is ADOPT:
            self.adopted = event.round
        elif kind in (PROPOSE, AMEND):
            self.plan, self.votes = json.loads(details["plan"]), {event.actor: True}
            self.behind = {*json.loads(details["knew"]), *(self.behind if kind is AMEND else ())}
        self.pooled[event.round] = max(map(len, self.known.values()), default=0)

    def _deliver(self, message: Event) -> None:
        facts, believed = (json.loads(message.details[key]) for key in ("facts", "believed"))
        for member in message.told:
            self.sent[message.actor, member] += 1
            self.inbox[member].append(message)
            for fact in facts:
                if fact in believed[str(member)]:
                    self.known[member].setdefault(fact, message.actor)
                    self.doubted[member].pop(fact, None)
                elif fact not in self.known[member]:
                    self.doubted[member][fact] = message.actor
