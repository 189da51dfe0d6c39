"""Filling a cast of a given size, whatever the documents hold."""

from collections.abc import Awaitable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from statistics import fmean
from typing import TypeVar

from greenroom_simulation.brief import Brief
from greenroom_simulation.cast import voices
from greenroom_simulation.cast.agent import STAKEHOLDERS, Agent, Stance
from greenroom_simulation.cast.names import Names
from greenroom_simulation.cast.personas import life, to_voice, voiced
from greenroom_simulation.cast.profile import CastRules, Profile, Row, Segment, draw_traits
from greenroom_simulation.cast.public import draw_public, rows_of
from greenroom_simulation.cast.segments import propose_segments
from greenroom_simulation.cast.stakeholders import (
    UNGRAPHED,
    Part,
    choose_parts,
    deciders,
    leaning,
    persona,
    stances,
)
from greenroom_simulation.chance import chance
from greenroom_simulation.errors import NoUsableReply
from greenroom_simulation.knowledge import Document, Knowledge
from greenroom_simulation.model import Model
from greenroom_simulation.parts import excerpt
from greenroom_simulation.progress import Progress, counted
from greenroom_simulation.tasks import together

T = TypeVar("T")

SMALLEST_PUBLIC = 2
_STAKEHOLDER_ACTIVITY = 0.9
_TOPICS = 8


@dataclass(frozen=True)
class Casting:
    size: int
    places: int
    """The most stakeholders. Those `required` are cast even beyond it."""
    seed: int = 0
    required: Mapping[str, Profile] = field(default_factory=dict)
    public: Sequence[Row] = ()
    """The public, if it is given. `size` then plays no part."""
    rules: CastRules = field(default_factory=CastRules)
    documents: Sequence[Document] = ()
    institutions: Collection[str] = ()
    """The types of entity that are not people."""
    language: str = "en"


@dataclass(frozen=True)
class Cast:
    agents: Sequence[Agent]
    segments: Sequence[Segment]
    named: dict[str, int]
    """The stakeholder for each name that the study file uses."""
    played_by: dict[int, int]
    """The stakeholder for each entity that has one."""


@dataclass(frozen=True)
class Caster:
    model: Model
    knowledge: Knowledge
    brief: Brief
    casting: Casting
    progress: Progress

    async def cast(self) -> Cast:
        casting = self.casting
        parts = choose_parts(self.knowledge, list(casting.required), casting.places)
        taken = [part.name for part in parts] + [
            name
            for profile in (*casting.public, *casting.required.values())
            for name in (getattr(profile, "name", None), profile.handle)
            if name
        ]
        names = Names(taken, casting.seed, casting.language)
        self.progress.stage("Cast", 2 * len(parts) + 1)
        played = await self._stakeholders(parts, names)
        stakeholders = [replace(agent, id=id) for id, (_, agent) in enumerate(played)]
        segments, public = await self._public(parts, names, len(stakeholders))
        return Cast(
            [*stakeholders, *public],
            segments,
            {name: id for id, (part, _) in enumerate(played) for name in sorted(part.known_as)},
            {part.entity: id for id, (part, _) in enumerate(played) if part.entity is not None},
        )

    async def _stakeholders(self, parts: Sequence[Part], names: Names) -> list[tuple[Part, Agent]]:
        """One that the model cannot play gives way to the public, unless the study names it."""
        for part in parts:
            if part.role == UNGRAPHED and not self._profile(part).bio:
                self.progress.say(f"{part.name} is not in the public graph: it is cast by name.")
        sides = await self._stances(parts)
        self.progress.more(len(sides) - len(parts))
        drafts = [(parts[id], self._draft(id, parts[id], sides[id], names)) for id in sides]

        async def voice(part: Part, agent: Agent) -> Agent:
            if agent.reason and agent.goal:
                return agent
            reason, goal = await self.model.ask(persona(part, agent.bio, agent.stance, self.brief))
            return replace(agent, reason=agent.reason or reason, goal=agent.goal or goal)

        agents = await together(self._attempt(part, voice(part, agent)) for part, agent in drafts)
        return [(part, agent) for (part, _), agent in zip(drafts, agents, strict=True) if agent]

    async def _stances(self, parts: Sequence[Part]) -> dict[int, Stance]:
        """By place, less those that could not be weighed."""
        given = {id: self._profile(part).stance for id, part in enumerate(parts)}
        if self.brief.proposition is None:
            given = {id: stance or Stance.UNDECIDED for id, stance in given.items()}
        public = [passage for passage in self.knowledge.passages if passage.public]
        reading, committed = excerpt(public, self.model.context), deciders(parts, self.brief)

        async def weigh(id: int) -> float:
            if stance := given[id]:
                return (1 + stance.side) / 2
            if id in committed:
                return 1.0
            return await leaning(self.model, parts[id], reading, self.brief)

        weighed = await together(self._attempt(parts[id], weigh(id)) for id in given)
        own = {id: value for id, value in enumerate(weighed) if value is not None}
        # Someone who heads a body seldom breaks with it in public.
        leanings = [fmean(own[n] for n in (id, *parts[id].leads) if n in own) for id in own]
        return {id: given[id] or stance for id, stance in zip(own, stances(leanings), strict=True)}

    def _draft(self, id: int, part: Part, stance: Stance, names: Names) -> Agent:
        casting = self.casting
        manners = voices.STAKEHOLDER[stance.side] if self.brief.proposition else voices.CHARACTER
        goals = voices.GOALS[stance.side]
        agent = Agent(
            id=id,
            name=part.name,
            handle=names.handle(),
            stakeholder=True,
            segment=STAKEHOLDERS,
            occupation=part.role,
            bio=part.bio,
            stance=stance,
            reason="",
            goal=goals[id % len(goals)] if self.brief.proposition else "",
            voice=manners[id % len(manners)],
            activity=_STAKEHOLDER_ACTIVITY,
            influence=min(1.0, round(0.5 + 0.1 * len(part.neighbours), 2)),
            institution=part.role in casting.institutions,
            interests=part.neighbours[:2],
            traits=draw_traits(chance(casting.seed, "traits", part.name)),
            documents=tuple(d.name for d in casting.documents if part.known_as & set(d.holders)),
        )
        return self._profile(part).over(agent)

    async def _public(
        self, parts: Sequence[Part], names: Names, first: int
    ) -> tuple[Sequence[Segment], list[Agent]]:
        casting, brief = self.casting, self.brief
        segments: Sequence[Segment] = casting.rules.segments
        if proposed := not (segments or casting.public) and casting.size > first:
            segments = await self.model.ask(propose_segments(brief, [p.name for p in parts]))
        rows = casting.public
        if segments and not rows:
            rows = rows_of(segments, casting.size - first, in_pairs=proposed)
        things = (e for e in self.knowledge.entities if e.public and e.type in casting.institutions)
        topics = [thing.name for thing in islice(things, _TOPICS)]
        sides = brief.proposition is not None
        members = list(draw_public(rows, segments, topics, names, first, casting.seed, sides=sides))
        wanted = to_voice(members, casting.rules.lives)
        self.progress.more(len(wanted))
        self.progress.step()
        lives = await together(
            self._spared(self.model.ask(life(voice, brief)), "One life of the public")
            for voice in wanted
        )
        return segments, list(voiced(members, [lived for lived in lives if lived]))

    def _profile(self, part: Part) -> Profile:
        profiles = (self.casting.required[name].given() for name in sorted(part.known_as))
        return Profile(**{key: value for given in profiles for key, value in given.items()})  # type: ignore[arg-type]

    async def _attempt(self, part: Part, job: Awaitable[T]) -> T | None:
        return await (
            counted(job, self.progress) if part.known_as else self._spared(job, part.name)
        )

    async def _spared(self, job: Awaitable[T], what: str) -> T | None:
        try:
            return await job
        except NoUsableReply as failure:
            self.progress.say(f"{what} is left out of the cast. {failure}")
            return None
        finally:
            self.progress.step()
