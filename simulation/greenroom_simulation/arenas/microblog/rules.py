"""The microblog's settings and actions."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Ge, Gt, Le

from greenroom_simulation.actions import Action
from greenroom_simulation.rules import FeedSize, OpenRules
from greenroom_simulation.sections import Weight

QUOTE = Action(
    "quote", "quoted {other}", 0.8, "show a post with your comment", aim="post", writes=True
)
REPOST = Action(
    "repost", "reposted {other}", 0.4, "pass a post on as it is", aim="post", reposts=True, warmth=1
)
FOLLOW = Action(
    "follow",
    "followed {other}",
    0.3,
    "follow a post's author, if you do not yet",
    aim="agent",
    warmth=1,
    tie="follows",
)
UNFOLLOW = Action(
    "unfollow",
    "unfollowed {other}",
    0.4,
    "stop following an author whom you follow",
    aim="agent",
    warmth=-1,
    notice="none",
    tie="no longer follows",
)
MUTE = Action(
    "mute",
    "muted {other}",
    0.4,
    "see no more from a post's author",
    aim="agent",
    warmth=-1,
    notice="none",
    tie="has muted",
)


@dataclass(frozen=True)
class MicroblogRules(OpenRules):
    share: Annotated[Weight, Gt(0)] = 1.5
    feed: FeedSize = None
    window_hours: Annotated[Weight, Gt(0)] = 12
    discovery: Annotated[int, Ge(0), Le(200)] = 12
    """How many posts from beyond an agent's ties compete for its feed."""
    follows: Weight = 2
    interests: Weight = 0.5
    popularity: Weight = 1
    recency: Weight = 2
    echo_chamber: Weight = 0.25
