"""What happens in a run. Everything else about it can be worked out from its events."""

from dataclasses import dataclass
from enum import StrEnum


class Platform(StrEnum):
    MICROBLOG = "microblog"
    FORUM = "forum"
    SQUARE = "square"
    BACKCHANNEL = "backchannel"


class Action(StrEnum):
    POST = "post"
    REPLY = "reply"
    QUOTE = "quote"
    LIKE = "like"
    REPOST = "repost"
    FOLLOW = "follow"
    UNFOLLOW = "unfollow"
    MUTE = "mute"
    COMMENT = "comment"
    UPVOTE = "upvote"
    DOWNVOTE = "downvote"
    SEARCH = "search"
    DO_NOTHING = "do_nothing"
    MEET = "meet"
    DISCLOSE = "disclose"
    REFLECT = "reflect"
    SET_GOAL = "set_goal"


ANSWERS = frozenset({Action.REPLY, Action.QUOTE, Action.COMMENT})
WRITINGS = ANSWERS | {Action.POST, Action.DISCLOSE}
ENDORSEMENTS = frozenset({Action.LIKE, Action.REPOST, Action.FOLLOW, Action.UPVOTE})
REBUFFS = frozenset({Action.DOWNVOTE, Action.UNFOLLOW, Action.MUTE})
SILENT = frozenset({Action.UNFOLLOW, Action.MUTE})
"""The one acted on never finds out."""
_UNSIGNED = SILENT | {Action.UPVOTE, Action.DOWNVOTE}


class Intent(StrEnum):
    COOPERATE = "cooperate"
    NEGOTIATE = "negotiate"
    ATTACK = "attack"
    AVOID = "avoid"
    DECEIVE = "deceive"


class Discretion(StrEnum):
    SILENT = "keep it private"
    IF_WRONGED = "go public if wronged"
    PUBLIC = "go public"


class Origin(StrEnum):
    AGENT = "agent"
    OPENING = "opening post"
    STATEMENT = "statement"
    NEWS = "news"
    RUMOUR = "rumour"


@dataclass(frozen=True)
class Meeting:
    """One side of a private meeting."""

    intent: Intent
    discretion: Discretion
    met_with: Intent | None = None
    """The other side's intent. None if its turn failed, in which case nothing came of it."""


@dataclass(frozen=True)
class Event:
    round: int
    platform: Platform | None
    """None for a thought."""
    agent: int | None
    """None for news and rumours, which come from outside the cast."""
    action: Action
    text: str = ""
    post: int | None = None
    """The id of the post that it created."""
    target: int | None = None
    """The post acted on. To follow or mute is to follow or mute that post's author."""
    addressee: int | None = None
    """The author of the target, or the other side of a meeting."""
    seen: tuple[int, ...] = ()
    via: int | None = None
    """Whose repost brought the target to the agent."""
    origin: Origin = Origin.AGENT
    told: tuple[int, ...] = ()
    """Those to whom a rumour is seeded."""
    meeting: Meeting | None = None
    withheld: bool = False
    """The block list stopped it, so nobody else knows of it."""
    muted: bool = False
    """Its addressee has muted its author, so is neither told of it nor moved by it."""
    reason: str = ""
    """Why, in the agent's words. Nobody else is shown this."""
    reply: str = ""
    """The model's reply, verbatim."""

    @property
    def actor(self) -> int:
        assert self.agent is not None, "only an agent acts"
        return self.agent

    @property
    def id(self) -> int:
        assert self.post is not None, "only a post has an id"
        return self.post

    @property
    def scheduled(self) -> bool:
        return self.origin is not Origin.AGENT

    @property
    def is_turn(self) -> bool:
        return not (self.scheduled or self.platform is None or self.action is Action.DISCLOSE)

    @property
    def is_notice(self) -> bool:
        """Whether everyone learns of it, whatever their feed holds."""
        return self.origin in (Origin.STATEMENT, Origin.NEWS) or self.action is Action.DISCLOSE

    @property
    def informs(self) -> tuple[int, ...]:
        """Those who learn of it, and of who did it, without having to see it in a feed."""
        unheard = self.withheld or (self.meeting is not None and self.meeting.met_with is None)
        if self.addressee is None or unheard or self.muted or self.action in _UNSIGNED:
            return self.told
        return (self.addressee,)

    @property
    def pseudonymous(self) -> bool:
        return self.platform is Platform.FORUM and not self.is_notice


Decision = Event
"""What an agent proposes: an event that the arbiter has yet to check, resolve and number."""

_VERBS = {
    Action.POST: "posted",
    Action.REPLY: "replied to {}",
    Action.QUOTE: "quoted {}",
    Action.LIKE: "liked a post by {}",
    Action.REPOST: "reposted {}",
    Action.FOLLOW: "followed {}",
    Action.UNFOLLOW: "unfollowed {}",
    Action.MUTE: "muted {}",
    Action.COMMENT: "answered {}",
    Action.UPVOTE: "upvoted {}",
    Action.DOWNVOTE: "downvoted {}",
    Action.SEARCH: "searched",
    Action.DO_NOTHING: "did nothing",
    Action.MEET: "met {} in private",
    Action.DISCLOSE: "made a meeting public",
    Action.REFLECT: "reflected",
    Action.SET_GOAL: "set a new goal",
}


def headline(actor: str, event: Event, addressee: str) -> str:
    line = f"{actor} {_VERBS[event.action].format(addressee)}"
    if event.meeting:
        answer = f", and {addressee} to {event.meeting.met_with}" * bool(event.meeting.met_with)
        return f"{line} and chose to {event.meeting.intent}{answer}"
    elsewhere_too = event.action not in (Action.COMMENT, Action.UPVOTE, Action.DOWNVOTE)
    return line + " on the forum" * (event.platform is Platform.FORUM and elsewhere_too)
