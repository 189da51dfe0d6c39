"""A scripted public whose opinions depend on what each member has seen, by planted markers."""

import re
from random import Random

import yaml

from greenroom_simulation.cast.agent import Stance
from tests.support import scripts
from tests.support.command import EXAMPLE

GLOOM, CHEER, RUMOUR, SORRY = "Gloomword", "Cheerword", "Rumourword", "Sorryword"
DULL = "The pier is to be painted."
"""A second rumour, which is passed on no more than any post is."""
SEGMENTS = {"Commuters": (0.5, -0.05), "Students": (0.3, 0.0), "Traders": (0.2, 0.1)}
"""The share of each, and what it adds to support."""
_MIXES = {"Commuters": (3, 3, 2, 1, 1), "Students": (1, 2, 4, 2, 1), "Traders": (1, 1, 2, 3, 3)}
_ODDS = {"post": 3, "reply": 2, "comment": 3, "repost": 1, "like": 3, "upvote": 3, "do_nothing": 3}
_PASSES_ON = 0.25


def study(folder, people, rounds, told, seed=0, **keys):
    """Each person's reason holds its own starting support, which its stance only roughly tells."""
    random, rows = Random(seed), ["segment,stance,reason"]
    for name in random.choices([*SEGMENTS], [share for share, _ in SEGMENTS.values()], k=people):
        [place] = random.choices(range(5), _MIXES[name])
        level = 0.25 + 0.11 * place + SEGMENTS[name][1] + random.gauss(0, 0.05)
        rows.append(f"{name},{list(Stance)[place]},I stand at Level{100 * level:.0f} on this.")
    (folder / "public.csv").write_text("\n".join(rows))
    apology = {"round": 2, "author": "Harbor Transit", "text": f"We got this wrong. {SORRY}."}
    given = {
        "documents": [str(EXAMPLE)],
        "proposition": "The fare rise is justified.",
        "rounds": rounds,
        "poll_every": rounds,
        "seed": seed,
        "people": 2,
        "cast": {"file": "public.csv", "most_stakeholders": 3},
        "events": [
            {"round": 1, "rumour": f"The boats are to be sold. {RUMOUR}.", "count": told},
            {"round": 3, "rumour": DULL, "count": told // 2},
        ],
        "variants": {"silence": {}, "apology": {"events": [apology]}},
    }
    (folder / "study.yaml").write_text(yaml.safe_dump(given | keys, sort_keys=False))
    return folder / "study.yaml"


def support(call):
    start = re.search(r"Level(\d+)", call.user)
    mood = call.user.count(CHEER) - call.user.count(GLOOM)
    level = int(start[1]) / 100 if start else 0.5
    return level + 0.02 * mood - 0.15 * (RUMOUR in call.user) + 0.1 * (SORRY in call.system)


def poll(call):
    return scripts.at_level(call, support(call))


def turn(call):
    random, offered = call.random, scripts.offered(call.fields)
    text = f"{scripts.prose(random, 90)} {CHEER if random.random() < support(call) else GLOOM}."
    prefer = random.choices([*offered], [_ODDS.get(action, 0.01) for action in offered])
    rumour = re.search(
        rf"^(\d+)\. [^(\n]*(\(.*?\))?: .The boats.*{RUMOUR}", call.user, re.MULTILINE
    )
    passes_on = rumour and "repost" in offered and random.random() < _PASSES_ON
    reply = scripts.act(call.fields, random, ["repost"] if passes_on else prefer, text)
    if passes_on:
        reply["choice"]["post"] = rumour[1]
    return reply


def tone(call):
    lines = dict(re.findall(r"^(\d+)\. (.*)", call.user, re.MULTILINE))
    is_critical = {n: lines[n].rfind(GLOOM) > lines[n].rfind(CHEER) for n in call.fields}
    return {n: "critical" if so else "supportive" for n, so in is_critical.items()}


SCRIPT = scripts.SCRIPT | {"poll": poll, "turn": turn, "tone": tone}
