"""A few rounds with stand-ins for the cast, so that an estimate can measure real prompts."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from random import Random
from typing import Any

import numpy as np

from greenroom._spec.plan import StudySpec
from greenroom_simulation.actions import DO_NOTHING, POST
from greenroom_simulation.arbiter import arbitrate, numbered
from greenroom_simulation.arenas.arena import View
from greenroom_simulation.brief import Brief
from greenroom_simulation.cast import voices
from greenroom_simulation.cast.agent import STAKEHOLDERS, Agent, Stance
from greenroom_simulation.cast.casting import STAKEHOLDER_ACTIVITY
from greenroom_simulation.cast.profile import Profile
from greenroom_simulation.cast.respondents import description
from greenroom_simulation.chance import chance
from greenroom_simulation.events import Event
from greenroom_simulation.knowledge import Passage
from greenroom_simulation.mind.memory import Memory
from greenroom_simulation.mind.recall import Recall, Recollection
from greenroom_simulation.mind.turn import turn
from greenroom_simulation.model import Prompt, Question, Tokenizer, Vector
from greenroom_simulation.network.building import public_ties
from greenroom_simulation.polls import poll_prompt
from greenroom_simulation.scene import Run, Scene
from greenroom_simulation.scheduled import ScheduledEvent, announce
from greenroom_simulation.schemas import Schema, record
from greenroom_simulation.text import one_line
from greenroom_simulation.tier import Tier
from greenroom_simulation.world import Turn, World

USUAL_LENGTH = 0.6
"""Of the most that a reply's field allows."""
WRITING_SHARE = 0.5
PUBLIC_ACTIVITY = 0.75
_ANSWERING_SHARE = 0.6
_AGENTS, _ROUNDS, _PASSAGES = 24, 6, 40
_SENTENCE_CHARACTERS = 110
_ANY_VECTOR = np.ones(1, np.float32)


class _Alike:
    """An embedder for which everything is equally relevant."""

    async def embed(self, texts: Sequence[str]) -> list[Vector]:
        return [_ANY_VECTOR] * len(texts)


@dataclass(frozen=True)
class Filler:
    """Pieces of the study's own text, so that a character costs as many tokens as it will."""

    text: str

    def of(self, characters: float, place: object = 0) -> str:
        text = self.text * (2 + int(characters) // len(self.text))
        start = chance(place).randrange(len(self.text))
        return text[start : start + int(characters)]

    def usual(self, longest: int, place: object = 0) -> str:
        return self.of(USUAL_LENGTH * longest, place)


def stand_ins(
    study: StudySpec, stakeholders: int, public: int, tier: Tier, filler: Filler
) -> list[Agent]:
    size = public if study.plan.rules.game else min(stakeholders + public, _AGENTS)
    named = round(size * stakeholders / (stakeholders + public))
    profiles, rows = list(study.given.stakeholders.items()), study.given.public
    segments, sentence = study.plan.cast.segments, filler.usual(tier.thought * 2 // 3)

    def agent(id: int) -> Agent:
        member = Agent(
            id=id,
            name=filler.of(12, id),
            handle=filler.of(9, id),
            stakeholder=False,
            segment=filler.of(24),
            occupation=filler.of(18),
            bio=f"{filler.usual(tier.thought // 2)} {sentence}",
            stance=list(Stance)[id % len(Stance)],
            reason=sentence,
            goal=voices.GOALS[0],
            voice=voices.PUBLIC[0],
            activity=PUBLIC_ACTIVITY,
            influence=0.1,
            age=40,
            stake=sentence,
        )
        if id < named:
            name, profile = profiles[id] if id < len(profiles) else ("", Profile())
            known = tuple(d.name for d in study.documents if name in d.holders)
            bio = filler.of(_SENTENCE_CHARACTERS * min(tier.bio_sentences, 3))
            member = replace(member, stakeholder=True, segment=STAKEHOLDERS, handle="", bio=bio)
            return profile.over(replace(member, activity=STAKEHOLDER_ACTIVITY, documents=known))
        if people := (audience := study.given.audience).people:
            bio = description(audience, people[id * len(people) // size])
            return replace(member, occupation="", bio=bio, reason="", stake="")
        if segments:
            member = replace(member, bio=f"{segments[id % len(segments)].bio or ''} {sentence}")
        return rows[id * len(rows) // size].over(member) if rows else member

    return list(map(agent, range(size)))


@dataclass
class Sample:
    """What the stand-ins were asked. Each list is by round, from 0."""

    world: World
    turns: list[list[Question[Event]]] = field(default_factory=list)
    polls: list[list[Prompt]] = field(default_factory=list)
    seen: list[int] = field(default_factory=list)
    """The posts in sight, in each turn."""
    memories: list[Recollection] = field(default_factory=list)


async def play_sample(
    model: Tokenizer,
    study: StudySpec,
    brief: Brief,
    agents: Sequence[Agent],
    passages: Sequence[Passage],
    filler: Filler,
) -> Sample:
    """Everyone is awake, as many are in a large cast. The first variant's events are played."""
    plan, tier = study.plan, model.tier
    rules = replace(plan.rules, clock=replace(plan.rules.clock, hourly_activity=(1,) * 24))
    agents = [replace(agent, activity=max(agent.activity, PUBLIC_ACTIVITY)) for agent in agents]
    for agent, name in zip(agents, rules.game.names if rules.game else (), strict=False):
        agents[agent.id] = replace(agent, name=one_line(name))
    ties = list(public_ties(agents, rules.network, 0))
    world = World(Run("sample", 1, 0), Scene(brief, agents, ties, rules))
    known = [*passages[:_PASSAGES], *(p for p in passages[_PASSAGES:] if not p.public)]
    memory = Memory(world, known, _Alike())
    recall, sample = Recall(rules, range(sys.maxsize)), Sample(world)
    recall.learn(await memory.begin())

    async def happen(events: Sequence[Event]) -> None:
        world.apply(events)
        recall.learn(await memory.record(events))

    def remembered(agent: int, in_sight: Sequence[int] = ()) -> list[Recollection]:
        return recall.recall(agent, world.round, tier, _ANY_VECTOR, in_sight)

    planned = next(iter(plan.variants.values()))
    for world.round in range(min(plan.rounds, _ROUNDS) + 1):
        due = [ScheduledEvent(e.round, e.origin, e.text, (0,)) for e in planned]
        await happen(announce(world, [event for event in due if event.round == world.round]))
        questions, events = [], []
        for own in world.turns() if world.round else ():
            question = await turn(model, world, own, partial(remembered, own.agent))
            if question and (view := world.view(own, tier)):
                questions.append(question)
                events.append(_usual_action(world, own, view, tier, filler))
                sample.seen.append(len(view.seen))
        await happen((arbitrate if world.game else numbered)(world, events))
        sample.turns.append(questions)
        polled = agents if plan.polls else ()
        sample.polls.append([await poll_prompt(model, world, a, remembered(a.id)) for a in polled])
    sample.memories = recall.known(len(agents) - 1)
    return sample


def _usual_action(world: World, own: Turn, view: View, tier: Tier, filler: Filler) -> Event:
    place = world.round, own.agent
    draw, reason = chance(place).random(), filler.usual(tier.thought, place)
    if world.game:
        return replace(
            view.read(_usual(record(**view.fields), filler, chance(place))), reason=reason
        )
    event = Event(world.round, own.platform, own.agent, DO_NOTHING.name, seen=view.seen)
    event = replace(event, reason=reason)
    if draw > WRITING_SHARE or own.platform not in world.rules.open_platforms:
        return event
    event = replace(event, action=POST.name, text=filler.usual(view.characters, (place, "text")))
    answers = [action for action in world.arenas[own.platform].actions if action.answers]
    if answers and view.seen and draw < WRITING_SHARE * _ANSWERING_SHARE:
        target = world.post(view.seen[-1])
        return replace(event, action=answers[0].name, target=target.id, addressee=target.agent)
    return event


def _usual(schema: Schema, filler: Filler, random: Random) -> Any:
    """A reply. Of a list of words it takes the last, so that no plan is voted through."""
    if "anyOf" in schema:
        return _usual(random.choice(schema["anyOf"][:2]), filler, random)
    if "properties" in schema:
        return {name: _usual(own, filler, random) for name, own in schema["properties"].items()}
    if "items" in schema:
        return [_usual(schema["items"], filler, random)]
    return (
        schema["enum"][-1]
        if "enum" in schema
        else schema.get("minimum") or filler.usual(schema["maxLength"])
    )
