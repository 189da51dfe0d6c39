"""What happens in a run. Everything else about it can be worked out from its events."""

from dataclasses import dataclass, field
from enum import StrEnum

from greenroom_simulation.actions import ACTIONS, Action
from greenroom_simulation.cast.agent import Stance


class Origin(StrEnum):
    AGENT = "agent"
    OPENING = "opening post"
    STATEMENT = "statement"
    NEWS = "news"
    RUMOUR = "rumour"

    @property
    def is_release(self) -> bool:
        """Whether every prompt holds it whole, from then on."""
        return self is Origin.STATEMENT or self is Origin.NEWS


@dataclass(frozen=True)
class Event:
    round: int
    platform: str | None
    """None for a thought."""
    agent: int | None
    """None for news and rumours, which come from outside the cast."""
    action: str
    text: str = ""
    post: int | None = None
    """The id of the post that it created."""
    target: int | None = None
    """The post acted on. To follow or mute is to follow or mute that post's author."""
    addressee: int | None = None
    """The author of the target, or whoever else it is aimed at."""
    seen: tuple[int, ...] = ()
    via: int | None = None
    """Whose repost brought the target to the agent."""
    origin: Origin = Origin.AGENT
    told: tuple[int, ...] = ()
    """Those to whom a rumour is seeded or a message sent, or who were there to see it."""
    details: dict[str, str] = field(default_factory=dict, hash=False)
    """Whatever else its arena keeps of it."""
    pseudonymous: bool = False
    void: bool = False
    """It came to nothing, as a meeting does when the other side's turn fails."""
    withheld: bool = False
    """The block list stopped it, so nobody else knows of it."""
    confidential: bool = False
    """Its text gave away something private, and is left out of this copy."""
    muted: bool = False
    """Its addressee has muted its author, so is neither told of it nor moved by it."""
    reason: str = ""
    """What the agent thought before it acted. Nobody else is shown this."""
    view: Stance | None = None
    """Where the agent said that it stood, as it acted."""
    folded: int = 0
    """How many memories a reflection read, and so replaces."""
    crowded: bool = False
    """The prompt had no room for some of the posts or the memories that were due."""
    reply: str = ""
    """The model's reply, verbatim."""

    @property
    def kind(self) -> Action:
        return ACTIONS.get((self.platform, self.action)) or ACTIONS[None, self.action]

    @property
    def actor(self) -> int:
        assert self.agent is not None, "only an agent acts"
        return self.agent

    @property
    def outside_source(self) -> str:
        """What is said to have done it, where no agent did."""
        return "A news outlet" if self.origin is Origin.NEWS else self.kind.subject or "Someone"

    @property
    def id(self) -> int:
        assert self.post is not None, "only a post has an id"
        return self.post

    @property
    def scheduled(self) -> bool:
        return self.origin is not Origin.AGENT

    @property
    def is_turn(self) -> bool:
        return not self.scheduled and self.kind.is_turn

    @property
    def is_idle(self) -> bool:
        """Whether it is the bare passing of time, of which there is nothing to tell."""
        return self.agent is None and not (self.kind.importance or "outcome" in self.details)

    @property
    def is_notice(self) -> bool:
        """Whether everyone learns of it, whatever their feed holds."""
        return self.origin.is_release or self.kind.is_broadcast

    @property
    def informs(self) -> tuple[int, ...]:
        """Those who learn of it, and of who did it, without having to see it in a feed."""
        unheard = self.withheld or self.void or self.muted or self.kind.notice != "told"
        return self.told if self.addressee is None or unheard else (self.addressee,)


Decision = Event
"""What an agent proposes: an event that the arbiter has yet to check, resolve and number."""


def headline(actor: str, event: Event, addressee: str) -> str:
    kind = event.kind
    wording = kind.wording + kind.outcome if "outcome" in event.details else kind.wording
    return f"{actor} {wording.format(other=addressee, **event.details)}"
