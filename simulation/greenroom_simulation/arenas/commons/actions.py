"""What can happen on the commons. Each event's details have its `zone`, `day` and `effects`."""

from functools import partial

from greenroom_simulation.actions import Action

_WHEN = "at {zone} on day {day}"
_turn = partial(Action, outcome=", and {outcome}")
_ruling = partial(Action, outcome=": {outcome}", is_turn=False, is_witnessed=True)

GATHER = _turn(
    "gather",
    f"went for {{amount}} {{good}} {_WHEN}",
    0.4,
    "take an `amount` of a `good` from the stock here",
)
FORAGE = _turn("search", f"searched {_WHEN}", 0.3, "look around for anything of use")
BUY = _turn("buy", f"asked to buy {{amount}} {{good}} {_WHEN}", 0.3, "buy an `amount` of a `good`")
SELL = _turn("sell", f"offered {{amount}} {{good}} {_WHEN}", 0.3, "sell an `amount` of a `good`")
PAUSE = _turn("rest", f"rested {_WHEN}", 0.1, "get your energy back")
TURNS = (GATHER, FORAGE, BUY, SELL, PAUSE)

_MET = f"met {{other}} {_WHEN} and chose to {{intent}}, and {{other}} to {{theirs}}"
ENCOUNTER = _ruling("encounter", _MET, 0.4, aim="agent", is_contact=True)
SHARE = _ruling("share", _MET, 0.5, aim="agent", warmth=1)
"""Both cooperated."""
CLASH = _ruling("clash", _MET, 0.7, aim="agent", is_contact=True)
BETRAY = _ruling(
    "betray",
    f"betrayed {{other}} {_WHEN}, choosing to {{intent}} where {{other}} chose to {{theirs}}",
    1,
    aim="agent",
    is_contact=True,
)
MEETINGS = (ENCOUNTER, SHARE, CLASH, BETRAY)

FINED = _ruling("fined", f"was caught over the ration {_WHEN}", 0.7)
MOVE = _ruling("move", "went from {zone} to {destination}", 0)
PASS = _ruling("pass", "passed", 0, subject="A moment")
NIGHTFALL = _ruling("nightfall", "{day} ended", 0, subject="Day")
