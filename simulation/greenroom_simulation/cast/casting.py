"""Filling a cast of a given size, whatever the documents hold."""

from collections.abc import Awaitable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import TypeVar

from greenroom_simulation.brief import Brief
from greenroom_simulation.cast import personas, stakeholders
from greenroom_simulation.cast.agent import STAKEHOLDERS, Agent, Stance
from greenroom_simulation.cast.audience import Audience
from greenroom_simulation.cast.names import Names
from greenroom_simulation.cast.profile import CastRules, Profile, Row, Segment, draw_traits
from greenroom_simulation.cast.public import draw_public, rows_of, weighted_rows_of
from greenroom_simulation.cast.respondents import RespondentCaster
from greenroom_simulation.cast.segments import polled_segments, propose_segments
from greenroom_simulation.cast.stakeholders import UNGRAPHED, Part, Position, Standing
from greenroom_simulation.chance import chance
from greenroom_simulation.errors import NoUsableReply
from greenroom_simulation.knowledge import Document, Knowledge, Passage, Role
from greenroom_simulation.model import Model
from greenroom_simulation.parts import parts
from greenroom_simulation.progress import Progress, counted
from greenroom_simulation.tasks import together
from greenroom_simulation.text import bare_name, one_line, words

T = TypeVar("T")

AUTHOR = "(the author)"
"""What a study calls an author whom it leaves the model to name."""
SMALLEST_PUBLIC = 2
STAKEHOLDER_ACTIVITY = 0.9
CANDIDATES_A_PLACE = 4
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
    audience: Audience = field(default_factory=Audience)
    """Its people, if it has any, are the public."""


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
        casting, author = self.casting, self.brief.author or "The author"
        required = {name: author if name == AUTHOR else name for name in casting.required}
        most = CANDIDATES_A_PLACE * casting.places if casting.places > len(required) else 0
        found = stakeholders.candidates(self.knowledge, required, most)
        self.progress.stage("Cast", 1)
        positions = await self._positions(found)
        chosen = stakeholders.choose(positions, casting.places)
        played = await self._stakeholders({part: positions[part].stance for part in chosen})
        taken = [part.name for part in found] + [
            name
            for profile in (*casting.public, *casting.required.values())
            for name in (getattr(profile, "name", None), profile.handle)
            if name
        ]
        names = Names(taken, casting.seed, casting.language)
        segments, public = await self._public(chosen, names, len(played))
        return Cast(
            [*(replace(agent, id=id) for id, agent in enumerate(played.values())), *public],
            segments,
            {name: id for id, part in enumerate(played) for name in sorted(part.known_as)},
            {part.entity: id for id, part in enumerate(played) if part.entity is not None},
        )

    async def _positions(self, found: Sequence[Part]) -> dict[Part, Position]:
        """Less those that the model could not place."""
        brief = self.brief

        async def position(part: Part) -> Position:
            given, is_author = self._profile(part).stance, self._is_author(part)
            placed = Position(Standing.OTHER, Stance.UNDECIDED)
            if brief.issue and given:
                sides = {-1: Standing.OPPONENT, 0: Standing.OTHER, 1: Standing.SUPPORTER}
                placed = Position(sides[brief.side(given)], given)
            elif brief.issue and not (is_author and brief.author_side):
                placed = await self.model.ask(
                    stakeholders.position_of(part, brief, self.model.tier)
                )
            placed = stakeholders.loyal(placed, brief, is_author=is_author)
            return replace(placed, stance=given or placed.stance)

        self.progress.more(len(found))
        positions = await together(self._attempt(part, position(part)) for part in found)
        return {part: placed for part, placed in zip(found, positions, strict=True) if placed}

    def _is_author(self, part: Part) -> bool:
        author = words(bare_name(self.brief.author or ""))
        names = (words(bare_name(name)) for name in (part.name, *part.known_as))
        return AUTHOR in part.known_as or author in names

    async def _stakeholders(self, stances: Mapping[Part, Stance]) -> dict[Part, Agent]:
        """One that the model cannot play gives way to the public, unless the study names it."""

        async def played(part: Part) -> Agent:
            agent = self._profile(part).over(self._outline(part, stances[part]))
            if part.type == UNGRAPHED and not self._profile(part).bio:
                self.progress.say(f"{part.name} is not in the public graph: it is cast by name.")
            if agent.reason and agent.goal:
                return replace(agent, voice=agent.voice or "plain and direct")
            return await self.model.ask(stakeholders.persona_of(agent, self.brief, self.model.tier))

        self.progress.more(len(stances))
        agents = await together(self._attempt(part, played(part)) for part in stances)
        return {part: agent for part, agent in zip(stances, agents, strict=True) if agent}

    def _outline(self, part: Part, stance: Stance) -> Agent:
        casting = self.casting
        return Agent(
            id=0,
            name=part.name,
            handle="",
            stakeholder=True,
            segment=STAKEHOLDERS,
            occupation=part.type,
            bio=part.bio(self.model.tier),
            stance=stance,
            reason="",
            goal="",
            voice="",
            activity=STAKEHOLDER_ACTIVITY,
            influence=min(1.0, round(0.5 + 0.1 * len(part.neighbours), 2)),
            institution=part.type in casting.institutions,
            interests=part.neighbours[:2],
            traits=draw_traits(chance(casting.seed, "traits", part.name)),
            documents=tuple(d.name for d in casting.documents if part.known_as & set(d.holders)),
        )

    async def _public(
        self, chosen: Sequence[Part], names: Names, first: int
    ) -> tuple[Sequence[Segment], list[Agent]]:
        casting, brief, size = self.casting, self.brief, self.casting.size - first
        if casting.audience.people:
            caster = RespondentCaster(self.model, brief, casting.audience, self.progress)
            return (), await counted(caster.cast(names, first, casting.seed), self.progress)
        segments: Sequence[Segment] = casting.rules.segments
        rows = casting.public
        if segments and not rows:
            rows = rows_of(segments, size)
        elif not rows and size > 0:
            segments = await self._proposed([part.name for part in chosen], size)
            rows = weighted_rows_of(segments, size)
        things = (e for e in self.knowledge.entities if e.public and e.type in casting.institutions)
        topics = [thing.name for thing in islice(things, _TOPICS)]
        sides = brief.proposition is not None
        members = list(draw_public(rows, segments, topics, names, first, casting.seed, sides=sides))
        wanted = personas.outlines(members, casting.rules.lives)
        self.progress.more(len(wanted))
        self.progress.step()
        questions = (personas.persona_of(outline, brief, self.model.tier) for outline in wanted)
        written = await together(
            self._spared(self.model.ask(question), "One life of the public")
            for question in questions
        )
        bios = {one_line(segment.bio or "") for segment in segments}
        return segments, list(personas.with_personas(members, list(filter(None, written)), bios))

    async def _proposed(self, taken: Sequence[str], size: int) -> Sequence[Segment]:
        model, brief = self.model, self.brief
        whom = self.casting.audience.description
        segments = await model.ask(propose_segments(brief, taken, size, model.tier, whom))
        unread = [passage.text for passage in unshown(self.knowledge.passages, brief)]
        for part in await parts(model, unread) if brief.issue else ():
            try:
                segments = await model.ask(polled_segments(part, segments, brief.issue or ""))
            except NoUsableReply as failure:
                self.progress.say(f"A part of the documents is not searched for polls. {failure}")
        return segments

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


def unshown(passages: Sequence[Passage], brief: Brief) -> list[Passage]:
    """Those that may report a poll which the background does not."""
    roles = [Role.PRIVATE] if brief.whole else [Role.PRIVATE, Role.PUBLIC]
    return [passage for passage in passages if passage.role in roles]
