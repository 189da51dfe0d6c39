"""Societies for tests, and a quick way to run one with agents that follow a rule."""

import random

from greenroom._spec.typed import validated
from greenroom_simulation.analysis.history import History
from greenroom_simulation.arbiter import arbitrate
from greenroom_simulation.brief import Brief
from greenroom_simulation.cast.agent import Stance
from greenroom_simulation.events import Action, Event, Origin, Platform
from greenroom_simulation.network.building import public_ties
from greenroom_simulation.rules import Rules
from greenroom_simulation.scene import Run, Scene
from greenroom_simulation.scheduled import ScheduledEvent, announce
from greenroom_simulation.world import Turn, World
from tests.support.parts import agent
from tests.support.scripts import any_reply

BRIEF = Brief(("Fares rise in March.",), "The rise is right.")
EVERYWHERE = list(Platform)
ROOM = 600


def crowd(size, stakeholders=0, **changes):
    return [
        agent(id, list(Stance)[id % 5], stakeholder=id < stakeholders, **changes)
        for id in range(size)
    ]


def scene(agents, ties=None, brief=BRIEF, **settings):
    """On the microblog, with nobody asleep, unless `settings` (as in a study file) differ."""
    clock = {"hourly_activity": [1] * 24} | settings.pop("clock", {})
    rules = validated(Rules, {"platforms": ["microblog"], "clock": clock} | settings, "test")
    ties = list(public_ties(agents, rules.network, 0)) if ties is None else ties
    return Scene(brief, agents, ties, rules)


def only(*impulses):
    """Settings for `mind` under which agents have no other impulses."""
    names = ("write", "answer", "react", "withdraw", "search")
    return {"impulses": {name: float(name in impulses) for name in names}}


def statement(round, author, text):
    return ScheduledEvent(round, Origin.STATEMENT, text, (author,))


def rumour(text="The boats are to be sold.", round=1, **audience):
    return ScheduledEvent(round, Origin.RUMOUR, text, **audience)


def due(scheduled):
    return lambda round: [event for event in scheduled if event.round == round]


def preferring(*actions):
    """An agent that takes the first of these actions that it is offered."""

    def reply(view, random):
        offered = view.fields.get("action", {}).get("enum", ())
        liked = [action for action in actions if action in offered]
        return any_reply(view.fields, random) | ({"action": liked[0]} if liked else {})

    return reply


def rehearse(scene, rounds, rule=None, scheduled=(), seed=0):
    """The real arenas and arbiter, with no prompts or memory: quick enough for many seeds."""
    world, events, draws = World(Run("test", 1, seed), scene), [], random.Random(seed)
    rule = rule or preferring()
    for world.round in range(1, rounds + 1):
        opening = announce(world, due(scheduled)(world.round))
        world.apply(opening)
        views = filter(None, (world.view(turn, ROOM) for turn in world.turns()))
        actions = arbitrate(world, [view.read(rule(view, draws)) for view in views])
        world.apply(actions)
        events += opening + actions
    return History(world.run, scene, events, ())


class Puppets(World):
    """A world in which a test performs the actions."""

    def __init__(self, scene, seed=0):
        super().__init__(Run("test", 1, seed), scene)
        self.round = 1
        self.events = []
        self.platform = scene.rules.platforms[0]

    def do(self, agent, action, target=None, text="", **fields):
        """Returns the id of the post, if it made one."""
        addressee = None if target is None else self.post(target).agent
        fields = {"seen": (target,) if target else (), "addressee": addressee} | fields
        platform = fields.pop("platform", self.platform)
        decision = Event(self.round, platform, agent, Action(action), text, target=target, **fields)
        [event] = arbitrate(self, [decision])
        self.apply([event])
        self.events.append(event)
        return event.post

    def feed(self, agent, seed=0):
        items = self.arenas[self.platform].feed(self.agents[agent], random.Random(seed))
        return [item.post.id for item in items]

    def first_in(self, agent, post):
        """In how many of 100 feeds."""
        return sum(self.feed(agent, seed)[:1] == [post] for seed in range(100))

    def sight(self, agent, room=ROOM):
        return self.view(Turn(agent, self.platform), room)

    def history(self):
        return History(self.run, self.scene, self.events, ())
