"""What the scripted model says: the tests' script, with texts that cost as many tokens as prose.

A reply depends on its request's purpose, schema and seed, and on names that the workload planted.
"""

from collections.abc import Callable, Mapping
from random import Random
from typing import Any

from benchmarks.swarm.workload import COMMENT_CHARACTERS, POST_CHARACTERS, prose
from tests.support import scripts
from tests.support.model_server import Call

Reply = dict[str, Any]
Script = Mapping[str, Callable[[Call], Reply]]

_SHARE_OF_ROOM = (0.3, 0.9)
_FORUM_ACTIONS = {"like": "upvote", "nothing": "do_nothing"}
_FORUM_LENGTHS = {"post": POST_CHARACTERS, "comment": COMMENT_CHARACTERS}


def _filled(fields: Mapping[str, Any], random: Random) -> Reply:
    reply = {}
    for name, schema in fields.items():
        if "maxLength" in schema:
            reply[name] = prose(random, int(schema["maxLength"] * random.uniform(*_SHARE_OF_ROOM)))
        else:
            reply[name] = scripts.any_value(schema, random)
    return reply


def _anything(call: Call) -> Reply:
    return _filled(call.fields, call.random)


def _acting(call: Call, odds: Mapping[str, float], otherwise: float) -> Reply:
    """`otherwise` is the odds of an action that `odds` does not name."""
    random, offered = call.random, scripts.offered(call.fields)
    reply = _filled({name: s for name, s in call.fields.items() if name != "choice"}, random)
    [action] = random.choices(list(offered), [odds.get(name, otherwise) for name in offered])
    return reply | {"choice": _filled(offered[action], random) | {"action": action}}


NATURAL: Script = {
    **scripts.SCRIPT,
    **{purpose: _anything for purpose, own in scripts.SCRIPT.items() if own is scripts.anything},
    "turn": lambda call: _acting(call, scripts.ODDS, otherwise=1),
}
"""For any platform. Every text fills 30% to 90% of its room."""


def on_the_forum(mix: Mapping[str, float]) -> Script:
    """Agents act by the mix, and write posts and comments of the lengths that OASIS's do."""
    odds = {_FORUM_ACTIONS.get(name, name): share for name, share in mix.items()}

    def turn(call: Call) -> Reply:
        reply = _acting(call, odds, otherwise=0)
        if length := _FORUM_LENGTHS.get(reply["choice"]["action"]):
            reply["choice"]["text"] = prose(Random(f"text {call.body['seed']}"), length)
        return reply

    return {**NATURAL, "turn": turn}
