"""What the engine, memory and analysis need to know of an action. Each arena defines its own."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Action:
    name: str
    wording: str
    """For memories and bylines. `{other}` is its addressee, and other fields are its details."""
    importance: float
    """From 0, for what is not remembered, to 1, for what is never forgotten."""
    offer: str = ""
    """What an agent is told that it does."""
    outcome: str = ""
    """Follows `wording`, once its details have an `outcome`."""
    aim: Literal["post", "agent"] | None = None
    writes: bool = False
    """Whether it creates a post."""
    reposts: bool = False
    warmth: int = 0
    """1 for an endorsement, and -1 for a rebuff."""
    notice: Literal["told", "counted", "none"] = "told"
    """What its addressee learns: who did it, only that someone did, or nothing."""
    tie: str = ""
    """What holds from then on between the agent and its addressee, such as "follows"."""
    is_turn: bool = True
    is_broadcast: bool = False
    """Whether everyone learns of it, whatever their feed holds."""
    exported_as: str = "{name}"
    """In `actions.jsonl`. Other fields are its details."""
    subject: str = ""
    """What is said to do it, where no agent does."""
    is_witnessed: bool = False
    """Whether those who learn of it were there, rather than told."""
    is_contact: bool = False
    """Whether it links its agent to them in the run's network, though it answers no post."""

    @property
    def answers(self) -> bool:
        return self.writes and self.aim == "post"


POST = Action("post", "posted", 0.7, "write a post of your own", writes=True)
DO_NOTHING = Action("do_nothing", "did nothing", 0, "scroll past, and say nothing")
REFLECT = Action("reflect", "reflected", 1, is_turn=False)
SET_GOAL = Action("set_goal", "set a new goal", 0, is_turn=False)
DIE = Action(
    "die", "died at {zone} on day {day}, of {cause}", 0.9, is_turn=False, is_witnessed=True
)
ARRIVE = Action(
    "arrive",
    "arrived on day {day}, in the place of {other}",
    0,
    aim="agent",
    notice="none",
    is_turn=False,
)
"""It adds an agent to its run, whose name is the `newcomer` of its details."""

ACTIONS: dict[tuple[str | None, str], Action] = {
    (None, action.name): action for action in (POST, DO_NOTHING, REFLECT, SET_GOAL, DIE, ARRIVE)
}
"""By platform and name. Under None is what each means on a platform that does not define it."""
