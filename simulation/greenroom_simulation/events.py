"""What happens in a run. Everything else about it can be worked out from its events."""

from dataclasses import dataclass
from enum import StrEnum


class Action(StrEnum):
    POST = "post"
    REPLY = "reply"
    QUOTE = "quote"
    LIKE = "like"
    REPOST = "repost"
    FOLLOW = "follow"
    DO_NOTHING = "do_nothing"

    @property
    def endorses(self) -> bool:
        return self in (Action.LIKE, Action.REPOST, Action.FOLLOW)


@dataclass(frozen=True)
class Decision:
    """What an agent proposes to do. The arbiter makes it an event."""

    agent: int
    action: Action
    target: int | None = None
    """The post acted on. To follow is to follow that post's author."""
    text: str = ""
    seen: tuple[int, ...] = ()


@dataclass(frozen=True)
class Statement:
    """A post that the study schedules. Everyone learns of it as its round opens."""

    round: int
    author: int
    text: str
    document: str | None = None
    """The announcement that it releases, if it is one."""


@dataclass(frozen=True)
class Event:
    round: int
    platform: str
    agent: int
    action: Action
    text: str = ""
    post: int | None = None
    """The id of the post that it created."""
    target: int | None = None
    addressee: int | None = None
    """The author of the target."""
    seen: tuple[int, ...] = ()
    scheduled: bool = False


_VERBS = {
    Action.POST: "posted",
    Action.REPLY: "replied to {}",
    Action.QUOTE: "quoted {}",
    Action.LIKE: "liked a post by {}",
    Action.REPOST: "reposted {}",
    Action.FOLLOW: "followed {}",
    Action.DO_NOTHING: "did nothing",
}


def headline(actor: str, action: Action, addressee: str | None) -> str:
    return f"{actor} {_VERBS[action].format(addressee)}"
