"""The games, played by agents that follow a rule, with no prompts or memory."""

import random
from dataclasses import replace

import yaml

from greenroom._spec.typed import validated
from greenroom_simulation.analysis.history import History
from greenroom_simulation.analysis.scores import played
from greenroom_simulation.arbiter import arbitrate
from greenroom_simulation.arenas.registry import StudyRules
from greenroom_simulation.brief import Brief
from greenroom_simulation.scene import Run, Scene
from greenroom_simulation.world import World
from tests.support.command import ROOT
from tests.support.parts import FULL, agent
from tests.support.scripts import any_reply, offered

POND = {
    "Pond": {
        "stocks": {"water": {"amount": 100, "renews": 0.35}, "food": {"amount": 100, "renews": 0.3}}
    }
}
VALLEY = {
    "Spring": {"paths": ["Fair", "Wood"], "stocks": {"water": {"amount": 30, "dries": 0.2}}},
    "Wood": {"stocks": {"food": {"amount": 20, "renews": 0.3}}, "finds": {"medicine": 0.5}},
    "Fair": {"market": True, "stocks": {"food": {"amount": 5}}},
}


def staged(game, size, **section):
    rules = validated(StudyRules, {"platforms": [game], game: section}, "test")
    assert list(rules.game.mistakes()) == []
    return Scene(Brief((), None), [agent(id) for id in range(size)], [], rules)


def garden(size, **changes):
    """Each member knows of one bed that must not be left bare."""
    facts = [
        {"text": f"Secret{n} is needed.", "requires": {f"bed {n}": ["sown"]}} for n in range(size)
    ]
    choices = {f"bed {n}": ["bare", "sown"] for n in range(size)}
    return {"task": "Plan the beds.", "choices": choices, "facts": facts} | changes


def at_random(world, agent, fields, draws):
    return any_reply(fields, draws)


def doing(action, intent="avoid", **details):
    """On the commons: that if it can, or else rest; and stay."""

    def rule(world, agent, fields, draws):
        choice = {"action": action, **details} if action in offered(fields) else {"action": "rest"}
        return {"choice": choice, "destination": fields["destination"]["enum"][0], "intent": intent}

    return rule


def play(scene, rounds, rule=at_random, seed=0, watch=lambda world, events: None):
    """A rule may give None, as a model may give no usable reply."""
    world, events, draws = World(Run("test", 1, seed), scene), [], random.Random(seed)
    for world.round in range(rounds + 1):
        decisions = []
        for turn in world.turns() if world.round else ():
            view = world.view(turn, FULL)
            if reply := rule(world, turn.agent, view.fields, draws):
                decisions.append(view.read(reply))
        world.apply(settled := arbitrate(world, decisions))
        watch(world, settled)
        events += settled
    return History(world.run, replace(scene, rounds=rounds), events, (), {})


def scores(history):
    return {score.name: score.value for score in played(history).scores()}


def finished_commons(user):
    """The example, through the API. It lasts long enough for someone to die."""
    file = yaml.safe_load((ROOT / "examples/commons.yaml").read_text().replace("%", "e-2"))
    return user.ran(file | {"agents": 3, "rounds": 20, "replicates": 1})
