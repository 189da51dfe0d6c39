"""Societies for tests, and a quick way to run one with agents that follow a rule."""

import random
from contextlib import suppress

from greenroom._spec.typed import validated
from greenroom_simulation.analysis.history import History
from greenroom_simulation.arbiter import arbitrate
from greenroom_simulation.arenas.registry import ARENAS, GAMES, StudyRules
from greenroom_simulation.brief import Brief
from greenroom_simulation.cast.agent import Stance
from greenroom_simulation.events import Event, Origin
from greenroom_simulation.model import Rejected
from greenroom_simulation.network.building import public_ties
from greenroom_simulation.scene import Run, Scene
from greenroom_simulation.scheduled import ScheduledEvent, announce
from greenroom_simulation.tones import Tone
from greenroom_simulation.world import Turn, World
from tests.support.parts import FULL, agent
from tests.support.scripts import act

BRIEF = Brief(("Fares rise in March.",), "The rise is right.", "Harbor Transit", whole=True)
EVERYWHERE = [name for name in ARENAS if name not in GAMES]


def crowd(size, stakeholders=0, **changes):
    return [
        agent(id, list(Stance)[id % 5], stakeholder=id < stakeholders, **changes)
        for id in range(size)
    ]


def scene(agents, ties=None, brief=BRIEF, **settings):
    """On the microblog, with nobody asleep, unless `settings` (as in a study file) differ."""
    clock = {"hourly_activity": [1] * 24} | settings.pop("clock", {})
    rules = validated(StudyRules, {"platforms": ["microblog"], "clock": clock} | settings, "test")
    ties = list(public_ties(agents, rules.network, 0)) if ties is None else ties
    return Scene(brief, agents, ties, rules)


def only(*impulses):
    """Settings for `mind` under which agents have no other impulses."""
    names = ("write", "answer", "react", "withdraw", "search")
    return {"impulses": {name: float(name in impulses) for name in names}}


DICE = {"impulses": {}}
"""Settings for `mind` under which the usual dice are thrown."""


def statement(round, author, text):
    return ScheduledEvent(round, Origin.STATEMENT, text, (author,))


def rumour(text="The boats are to be sold.", round=1, **audience):
    return ScheduledEvent(round, Origin.RUMOUR, text, **audience)


def due(scheduled):
    return lambda round: [event for event in scheduled if event.round == round]


def preferring(*actions):
    """An agent that takes the first of these actions that it is offered."""

    def reply(view, random):
        return act(view.fields, random, actions)

    return reply


def rehearse(scene, rounds, rule=None, scheduled=(), seed=0):
    """The real arenas and arbiter, with no prompts or memory: quick enough for many seeds."""
    world, events, draws = World(Run("test", 1, seed), scene), [], random.Random(seed)
    rule = rule or preferring()
    for world.round in range(1, rounds + 1):
        opening = announce(world, due(scheduled)(world.round))
        world.apply(opening)
        views = filter(None, (world.view(turn, FULL) for turn in world.turns()))
        actions = arbitrate(world, filter(None, (_decide(view, rule, draws) for view in views)))
        world.apply(actions)
        events += opening + actions
    return History(world.run, scene, events, (), {})


def _decide(view, rule, draws):
    """As a model would be, it is asked again if it chooses what it cannot do."""
    for _ in range(20):
        with suppress(Rejected):
            return view.read(rule(view, draws))
    return None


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
        masked = agent is not None and self.arenas[platform].masks(self.agents[agent])
        fields.setdefault(
            "pseudonymous", masked and not fields.get("origin", Origin.AGENT).is_release
        )
        decision = Event(self.round, platform, agent, action, text, target=target, **fields)
        [event] = arbitrate(self, [decision])
        self.apply([event])
        self.events.append(event)
        return event.post

    def feed(self, agent, seed=0):
        items = self.arenas[self.platform].feed(self.agents[agent], 3, random.Random(seed))
        return [item.post.id for item in items]

    def first_in(self, agent, post):
        """In how many of 100 feeds."""
        return sum(self.feed(agent, seed)[:1] == [post] for seed in range(100))

    def sight(self, agent, most=None, tier=FULL):
        return self.view(Turn(agent, self.platform), tier, most)

    def history(self, critical=()):
        """The posts of the agents that are `critical` have that tone."""
        tones = {p.id: Tone.CRITICAL if p.agent in critical else Tone.NEUTRAL for p in self.posts}
        return History(self.run, self.scene, self.events, (), tones)
