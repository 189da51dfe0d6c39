"""The forum's settings and actions."""

from dataclasses import dataclass, replace
from typing import Annotated

from annotated_types import Ge, Gt, Le

from greenroom_simulation import actions
from greenroom_simulation.actions import Action
from greenroom_simulation.arenas import action_prompts
from greenroom_simulation.rules import FeedSize, OpenRules
from greenroom_simulation.sections import Weight

POST = replace(actions.POST, wording="posted on the forum", offer="start a thread of your own")
COMMENT = Action("comment", "answered {other}", 0.8, "answer a post", aim="post", writes=True)
UPVOTE = Action(
    "upvote", "upvoted {other}", 0.3, "vote a post up", aim="post", warmth=1, notice="counted"
)
DOWNVOTE = Action(
    "downvote", "downvoted {other}", 0.3, "vote one down", aim="post", warmth=-1, notice="counted"
)
FOLLOW = Action(
    "follow",
    "followed {other} on the forum",
    0.3,
    "follow a post's author, if it has a pseudonym",
    aim="agent",
    warmth=1,
    tie="follows",
)
SEARCH = Action(
    action_prompts.SEARCH, "searched on the forum", 0.2, "look for posts with some words (`text`)"
)


@dataclass(frozen=True)
class ForumRules(OpenRules):
    page: FeedSize = None
    comments: Annotated[int, Ge(0), Le(100)] = 3
    """The most comments shown around the post that an agent opens."""
    hot_hours: Annotated[Weight, Gt(0)] = 12.5
    """A thread this much older needs ten times the points to rank as high."""
