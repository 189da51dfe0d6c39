"""A study opened for questions. It needs `study.db` and any model, and writes nothing."""

from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from greenroom._results.analyst.consulting import Consultation
from greenroom._results.analyst.pretest_tools import PretestTools
from greenroom._results.analyst.sources import Sources
from greenroom._results.analyst.tools import Tools
from greenroom._results.briefing.content import Briefing
from greenroom._results.population import played_in_words
from greenroom._results.pretest.record import PretestRecord
from greenroom._results.record import StudyRecord
from greenroom._results.wording import SIMULATED, spoken
from greenroom._runtime.identity import same_embedder
from greenroom._runtime.settings import Settings, load_settings
from greenroom._runtime.stack import Stack
from greenroom._runtime.stored import (
    Aliases,
    Provenance,
    known_variant,
    stored_fit,
    stored_history,
    stored_roster,
    stored_study,
)
from greenroom._spec.plan import Plan
from greenroom_adapters.embedding_caches import CachedEmbedder, LazyEmbedder, RecentVectors
from greenroom_adapters.llm.guided import NoLog
from greenroom_adapters.loop import in_thread
from greenroom_adapters.store.opening import open_study
from greenroom_simulation.analysis.history import History
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.chance import chance
from greenroom_simulation.errors import BadInput, NoUsableReply
from greenroom_simulation.events import Event
from greenroom_simulation.knowledge import Passage
from greenroom_simulation.model import Embedder
from greenroom_simulation.population.following import with_followers
from greenroom_simulation.population.people import Population
from greenroom_simulation.pretest.reactions import NO_DRAFT
from greenroom_simulation.progress import Progress
from greenroom_simulation.queries.interviews import Exchange, Interviewee
from greenroom_simulation.queries.snapshot import Snapshot, Viewpoint, checked_question
from greenroom_simulation.queries.survey import Response, SurveyOfAgents, Tally, tally
from greenroom_simulation.readings import checked_options
from greenroom_simulation.router import ModelRouter
from greenroom_simulation.rules import Stage
from greenroom_simulation.scene import Run
from greenroom_simulation.text import nearest

MOST_FOLLOW_UPS = 20
_PUBLIC = "public"


@dataclass(frozen=True)
class When:
    variant: str | None = None
    replicate: int = 1
    round: int | None = None
    """None is the last that was played, and 0 is before the first."""


@dataclass(frozen=True)
class Poll:
    question: str
    variant: str
    replicate: int
    round: int
    method: str
    """`probabilities`, `sampling`, or for an open question `themes`."""
    asked: int
    tallies: list[Tally]
    """The first is for all who answered."""
    responses: list[Response]
    note: str = SIMULATED


@dataclass(frozen=True)
class _Point:
    """A `When` that has been found."""

    run: Run
    round: int
    agents: Sequence[Agent]
    history: History | None
    """A pretest has none."""

    @cached_property
    def absent(self) -> dict[int, Event]:
        return self.history.absent(self.round) if self.history else {}


class Queries:
    """The model starts when it is first needed, after the question has been checked."""

    def __init__(self, folder: Path, progress: Progress, settings: Settings | None = None) -> None:
        self._given = settings
        self._exits = AsyncExitStack()
        self._progress = progress
        self._store = self._exits.enter_context(open_study(folder, reading=True))
        # The log lacks a vector if the study stopped first, or another version worded that memory.
        vectors = RecentVectors(self._store.calls)
        self._embedder = CachedEmbedder(LazyEmbedder(self._own_embedder), vectors)
        self._router: ModelRouter | None = None
        self._samples = False

    async def aclose(self) -> None:
        await self._exits.aclose()

    @cached_property
    def record(self) -> StudyRecord:
        return StudyRecord.read(self._store)

    @cached_property
    def is_pretest(self) -> bool:
        return self._store.get("plan", Plan).is_pretest

    @cached_property
    def pretest(self) -> PretestRecord | None:
        find = PretestRecord.read if self.is_pretest else PretestRecord.find
        return find(self._store)

    @property
    def results(self) -> StudyRecord | PretestRecord:
        return self.pretest if self.is_pretest and self.pretest else self.record

    @property
    def briefing(self) -> Briefing:
        return Briefing.read(self._store)

    async def consultation(self) -> Consultation:
        record, router = self.results, await self._models()
        tools: Sources
        if isinstance(record, PretestRecord):
            tools = PretestTools(record, router, self._progress)
        else:
            tools = Tools(record, router, self._embedder, self._progress)
        return Consultation(router.of(Stage.REPORT), tools, self._progress)

    async def interviewees(self, names: Sequence[str], when: When) -> list[Interviewee]:
        point = self._point(when)
        if population := self._population:
            found = [population.find(name.strip()) for name in names]
            known = {name.casefold() for name in self._store.get("cast", Aliases).ids}
            for name, person in zip(names, found, strict=True):
                if person is None and name.strip().casefold() not in known:
                    raise BadInput(f"Nobody is called {name}. See played.csv and followers.csv.")
            point = await self._joined_by(point, [person for person in found if person is not None])
        roster = stored_roster(self._store, point.agents)
        agents = [point.agents[roster.id(name.strip())] for name in names]
        for event in filter(None, (point.absent.get(agent.id) for agent in agents)):
            who, turn = point.agents[event.actor].name, event.round
            if turn > point.round:
                raise BadInput(
                    f"{who} arrives only in round {turn}. Ask as of that or a later one."
                )
            raise BadInput(f"{who} died in round {turn}. Ask as of round {turn - 1} or earlier.")
        if len(set(agents)) < len(agents):
            raise BadInput("An agent cannot question itself.")
        snapshot, router = await self._viewpoint(point, agents), await self._models()
        return [
            Interviewee(router.of(Stage.TURNS, agent), snapshot, agent, self._progress)
            for agent in agents
        ]

    async def questioning(
        self, asker: str, agent: str, topic: str, follow_ups: int, when: When
    ) -> list[Exchange]:
        if not 0 <= follow_ups <= MOST_FOLLOW_UPS:
            raise BadInput(f"There can be 0 to {MOST_FOLLOW_UPS} follow-ups.")
        topic = checked_question(topic)
        one, other = await self.interviewees([asker, agent], when)
        try:
            return [exchange async for exchange in one.question(other, topic, follow_ups)]
        except NoUsableReply as failure:
            said = [line for exchange in one.exchanges for line in spoken(exchange)]
            before = ["What was said before that:", *said] if said else []
            raise NoUsableReply("\n".join([str(failure), *before])) from None

    async def poll(
        self,
        question: str,
        options: Sequence[str] | None,
        segment: str | None,
        sample: int | None,
        when: When,
    ) -> Poll:
        """With no options, the question is open."""
        question, options = (
            checked_question(question),
            None if options is None else checked_options(options),
        )
        point = self._point(when)
        agents = _audience(point, segment, sample)
        if sample and (population := self._population):
            people = _drawn(population, _audience(point, segment, None), sample, point.run.seed)
            point = await self._joined_by(point, people)
            cast, weights = {a.name: a for a in point.agents}, population.columns["weight"]
            agents = [
                replace(cast[population.columns["name"][p]], weight=weights[p]) for p in people
            ]
        snapshot, router = await self._viewpoint(point, agents), await self._models()
        survey = SurveyOfAgents(
            router, snapshot, question, self._stack.throttle.most, self._progress
        )
        if options is None:
            method, responses = "themes", await survey.open(agents)
        else:
            method = "sampling" if self._samples else "probabilities"
            responses = await survey.closed(agents, options)
        return Poll(
            question=question,
            variant=point.run.variant,
            replicate=point.run.replicate,
            round=point.round,
            method=method,
            asked=len(agents),
            tallies=list(tally(responses, {agent.name: agent.weight for agent in agents})),
            responses=responses,
            note=SIMULATED + _who_answers(point, sample),
        )

    @cached_property
    def _population(self) -> Population | None:
        return self._store.population()

    async def _joined_by(self, point: _Point, people: Sequence[int]) -> _Point:
        """With those of them who are followers, each of whom has lived the run in its own way."""
        history, population = point.history, self._population
        assert history is not None
        assert population is not None
        if not (followers := sorted({*people} - {*population.played.tolist()})):
            return point
        self._progress.say(f"Following the run again, for what {len(followers):,} of them saw.")
        lived = await in_thread(lambda: with_followers(history, population, followers, point.round))
        return replace(point, agents=lived.agents, history=lived)

    def _point(self, when: When) -> _Point:
        """A pretest's readers have read no draft in round 0, and one in round 1."""
        if self.is_pretest and self.pretest:
            plan, history, last = self.pretest.study.plan, None, 1
            drafts = replace(plan, variants={name: [] for name in self.pretest.drafts})
            run = Run(
                known_variant(drafts, when.variant or next(iter(drafts.variants))), 1, plan.seed
            )
            if when.replicate != 1:
                raise BadInput("A pretest has no replicates.")
        else:
            history, last = stored_history(self._store, when.variant, when.replicate)
            run = history.run
        if when.round is not None and not 0 <= when.round <= last:
            raise BadInput(f"That run has rounds 0 to {last}, and no round {when.round}.")
        agents = history.agents if history else self._store.all(Agent)
        return _Point(run, last if when.round is None else when.round, agents, history)

    async def _viewpoint(self, point: _Point, agents: Sequence[Agent]) -> Viewpoint:
        """A model that stands in may have too little room for the drafts."""
        variant, router = point.run.variant, await self._models()
        fit = stored_fit(self._store, agents)
        fit = replace(fit, variants={variant: fit.variants[variant]})
        for model in dict.fromkeys(router.models.values()):
            await fit.check(model)
        if point.history is None:
            assert self.pretest is not None
            return self.pretest.viewpoint(variant if point.round else NO_DRAFT)
        passages = self._store.all(Passage)
        return await Snapshot.of(point.history, point.round, agents, passages, self._embedder)

    @cached_property
    def _settings(self) -> Settings:
        return self._given or load_settings()

    @cached_property
    def _stack(self) -> Stack:
        return Stack(self._settings, self._progress, self._exits)

    async def _own_embedder(self) -> Embedder:
        """Another model's vectors could not be compared with those in the log."""
        own = self._store.get("provenance", Provenance).embedding_model
        if self._stack.embedding_model != own:
            raise BadInput(
                f"Some of this study's memories have yet to be embedded, and that needs {own}. "
                "Set GREENROOM_EMBED_MODEL to it."
            )
        await same_embedder(embedder := await self._stack.embedder(), self._store)
        return embedder

    async def _models(self) -> ModelRouter:
        """The study's own, where the servers have them. Any other is announced."""
        if self._router is None:
            study, say = stored_study(self._store), self._progress.say
            usual = await self._stack.proven(polls=True)
            proven = dict.fromkeys([None, *study.models], usual)
            for name in study.models if self._settings.llm_url else ():
                with suppress(BadInput):  # No server has it.
                    proven[name] = await self._stack.proven(name, polls=True)
            wanted = self._store.get("provenance", Provenance).models
            for name, found in zip(wanted, proven.values(), strict=True):
                if name != found.name:
                    say(f"The study was played by {name}. Here {found.name} stands in.")
            self._samples = any(found.samples for found in proven.values())
            guided = {
                name: found.guided(NoLog(), study.plan.seed) for name, found in proven.items()
            }
            self._router = ModelRouter(guided, study.plan.rules.models)
        return self._router


def _audience(point: _Point, segment: str | None, sample: int | None) -> Sequence[Agent]:
    agents = [agent for agent in point.agents if agent.id not in point.absent]
    wanted = (segment or "").strip().casefold()
    if segment is not None:
        public = [agent for agent in agents if wanted == _PUBLIC and not agent.stakeholder]
        agents = [agent for agent in agents if agent.segment.casefold() == wanted] or public
    if not agents:
        meant = nearest(segment or "", {agent.segment for agent in point.agents})
        raise BadInput(f"There is no segment {segment}. Did you mean `{meant}`?")
    if sample is not None and sample < 1:
        raise BadInput("A sample needs one agent or more.")
    if sample is None or sample >= len(agents):
        return agents
    return sorted(chance(point.run.seed, "sample").sample(agents, sample), key=lambda a: a.id)


def _drawn(population: Population, played: Sequence[Agent], size: int, seed: int) -> list[int]:
    """By lot, from all whom these agents stand for."""
    people = np.flatnonzero(np.isin(population.archetypes, [agent.id for agent in played]))
    return sorted(chance(seed, "sample").sample(people.tolist(), min(size, len(people))))


def _who_answers(point: _Point, sample: int | None) -> str:
    if not (count := point.history and point.history.scene.headcount):
        return ""
    how = "A sample is drawn from everyone." if sample else "Those played answer, by their weights."
    return f" {played_in_words(count)} {how}"
