"""What a study will cost, worked out with no model. Retries and reasoning come on top.

It builds the prompts that a study would send, with stand-ins for what a model has yet to write.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from itertools import cycle, islice
from statistics import fmean
from typing import Any

from greenroom._pipeline.stand_ins import (
    PUBLIC_ACTIVITY,
    USUAL_LENGTH,
    WRITING_SHARE,
    Filler,
    Sample,
    play_sample,
    stand_ins,
)
from greenroom._results.analyst.inquiry import system_prompt
from greenroom._results.report.topics import topics
from greenroom._runtime.settings import Settings
from greenroom._runtime.throughput import saved
from greenroom._spec.plan import RUNS_AT_ONCE, Plan, PlannedEvent, StudySpec
from greenroom_adapters import loop
from greenroom_adapters.documents.passages import split
from greenroom_adapters.graph.details import relations_prompt
from greenroom_adapters.graph.extraction import listed_names
from greenroom_adapters.graph.ontology import Ontology, general_types, proposed_types
from greenroom_simulation.actions import REFLECT, SET_GOAL
from greenroom_simulation.arenas.registry import ARENAS
from greenroom_simulation.brief import Brief
from greenroom_simulation.briefing import chief_sentences
from greenroom_simulation.cast import personas, stakeholders
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.cast.casting import CANDIDATES_A_PLACE, STAKEHOLDER_ACTIVITY, unshown
from greenroom_simulation.cast.segments import propose_segments
from greenroom_simulation.errors import BadInput
from greenroom_simulation.mind.prompts import shared_prompt
from greenroom_simulation.mind.thoughts import think
from greenroom_simulation.model import Prompt, Question
from greenroom_simulation.parts import parts
from greenroom_simulation.polls import PANEL_SIZE
from greenroom_simulation.population.archetypes import audit_size
from greenroom_simulation.pretest.reactions import NO_DRAFT, comment_on, reader_prompt
from greenroom_simulation.progress import span
from greenroom_simulation.proposition import Framing, decision_in
from greenroom_simulation.readings import Measure, Scale
from greenroom_simulation.schemas import Schema
from greenroom_simulation.text import estimate_tokens, one_line
from greenroom_simulation.tier import Tier, TierName
from greenroom_simulation.tokens import Estimator, leading
from greenroom_simulation.tones import tones_of
from greenroom_simulation.wordings import scale_of

_FIRST = "First reactions"
_OF_A_PRETEST = ("Reading", "Cast", _FIRST)
_OF_A_STUDY = ("Reading", "Knowledge graph", "Stances", "Cast", _FIRST)
_OF_A_DEBATE = ("Turns", "Thoughts", "Polls", "Tones", "Report")
_OF_A_GAME = ("Reading", "Cast", "Turns", "Thoughts", "Report")
_BYTES_A_SPEAKER, _BYTES_A_REPLY_TOKEN = 250, 5
"""Of a document: for each speaker that it names, and each token of what is extracted."""
_TURNS_TO_REFLECT_ON, _MOST_REFLECTED_ON = 2, 60
_ANSWER_TOKENS = 7
_LARGE_CAST, _MANY_CALLS, _SUGGESTED = 2500, 100_000, 400
_ANALYST_DRAFTS, _ANALYST_REPLY, _FIGURE_TOKENS = 1.3, 40, 40


@dataclass(frozen=True)
class Cost:
    stage: str
    calls: int
    prompt_tokens: int
    reply_tokens: int
    shared_tokens: int
    """Of the prompts' tokens, those that a prefix cache serves however large the crowd is:
    what everyone shares, and what one agent's questions in a poll share.
    """

    @property
    def fresh_tokens(self) -> int:
        return self.prompt_tokens - self.shared_tokens + self.reply_tokens


@dataclass(frozen=True)
class Costs:
    stages: list[Cost]
    total: Cost
    tier: TierName


def estimate(study: StudySpec, tier: Tier) -> Costs:
    return loop.run(_Estimate(study, tier).costs())


def on_archetypes(study: StudySpec, tier: Tier, costs: Costs) -> str | None:
    """How many the model will play, or how many it should where it cannot play them all."""
    plan = study.plan
    if plan.archetypes:
        return (
            f"The model will play {plan.archetypes:,} archetypes, {audit_size(plan.archetypes):,} "
            f"followers as an audit, and the stakeholders, of {plan.agents:,} agents."
        )
    if plan.is_pretest or plan.agents < _LARGE_CAST or costs.total.calls < _MANY_CALLS:
        return None
    fewer = estimate(replace(study, plan=replace(plan, archetypes=_SUGGESTED)), tier).total
    return (
        f"That is too large to play in full. With `archetypes` set to {_SUGGESTED}, it would take "
        f"about {fewer.calls:,} calls."
    )


def time_for(
    study: StudySpec, costs: Costs, settings: Settings, say: Callable[[str], None]
) -> int | None:
    """In seconds, if `greenroom smoke --load` has measured these model servers."""
    try:
        measured = saved(settings)
    except BadInput as unreadable:
        say(f"No time is estimated. {unreadable}")
        return None
    if measured is None:
        return None
    plan, total = study.plan, costs.total
    at_once: float = plan.agents
    if not plan.is_pretest:
        turns = next(cost.calls for cost in costs.stages if cost.stage == "Turns")
        rounds = sum(plan.rounds + 1 - start for start in _first_rounds_paid_for(plan))
        rounds *= plan.replicates * len(plan.leans)
        at_once = turns / rounds * min(plan.replicates, RUNS_AT_ONCE)
    seconds = measured.seconds(total.fresh_tokens, at_once)
    say(f"About {span(seconds)}, at the rate that was measured on {measured.measured}.")
    return math.ceil(seconds)


class _Estimate:
    def __init__(self, study: StudySpec, tier: Tier) -> None:
        self._study, self._plan, self._tier = study, study.plan, tier
        self._model = Estimator(tier)
        self._passages = split(study.documents, tier.passage_bytes)
        game = self._plan.rules.game
        self._rules = game.published() if game else ""
        self._filler = Filler(
            one_line(" ".join([*(p.text for p in self._passages[:8]), self._rules]))
        )
        later = _OF_A_GAME if game else (*_OF_A_STUDY, *_OF_A_DEBATE)
        stages = _OF_A_PRETEST if self._plan.is_pretest else later
        self._sums = {s: [0.0] * 4 for s in stages if s != _FIRST or self._plan.pretested}
        self._cached: set[str] = set()
        read = [p for p in self._passages if p.public] or self._passages[:1]
        self._speakers = math.ceil(sum(len(p.text.encode()) for p in read) / _BYTES_A_SPEAKER)
        self._named = max(min(self._plan.places, self._speakers), len(study.given.stakeholders))
        self._named = 0 if self._plan.is_pretest else self._named
        self._public = study.given.public_size or self._plan.agents - self._named
        self._drawn, self._polled = self._public, min(self._named + self._public, PANEL_SIZE)
        if (size := self._plan.archetypes) and size + audit_size(size) < self._public:
            self._public = size + audit_size(size)
            self._polled = self._public + min(self._named, PANEL_SIZE // 2)

    async def costs(self) -> Costs:
        study, brief = self._study, await self._reading()
        agents = stand_ins(study, self._named, self._public, self._tier, self._filler)
        await self._cast(brief, agents)
        self._pretest(brief, agents[-1])
        if self._plan.has_graph:
            await self._graph()
        if not self._plan.is_pretest:
            await self._debate(brief, agents)
        stages = [Cost(stage, *map(round, sums)) for stage, sums in self._sums.items()]
        totals = map(sum, zip(*(astuple(cost)[1:] for cost in stages), strict=True))
        return Costs(stages, Cost("Total", *totals), self._tier.name)

    def _pretest(self, brief: Brief, reader: Agent) -> None:
        plan, tier = self._plan, self._tier
        if not (brief.proposition and plan.pretested):
            return
        people, others = min(self._public, plan.people or tier.people), list(Measure)[1:]
        asked = [(Measure.SUPPORT, n) for n in range(tier.wordings)]
        asked += [(measure, n % tier.wordings) for n, measure in enumerate(others)]
        for draft in dict.fromkeys([NO_DRAFT, *plan.pretested.values()]):
            prompt = reader_prompt(brief, reader, draft)
            scales = (scale_of(m, brief.proposition, brief.author, n) for m, n in asked)
            self._questions(_FIRST, people, prompt.system, _own(prompt), scales)
            if draft:
                self._ask(
                    _FIRST, min(people, tier.comments), comment_on(brief, reader, draft, tier)
                )

    def _questions(
        self, stage: str, calls: float, shared: str, own: float, scales: Iterable[Scale]
    ) -> None:
        for place, scale in enumerate(scales):
            question, repeated = estimate_tokens(scale.question), own if place else 0
            self._add(stage, calls, shared, own + question, _ANSWER_TOKENS, repeated)

    async def _debate(self, brief: Brief, agents: Sequence[Agent]) -> None:
        study = self._study
        sample = await play_sample(self._model, study, brief, agents, self._passages, self._filler)
        for events, first in zip(
            self._plan.variants.values(), _first_rounds_paid_for(self._plan), strict=True
        ):
            self._rounds(sample, events, first)
        self._poll(sample, 0, shared_prompt(brief), len(self._plan.leans))
        await self._thoughts(sample)
        self._report(brief)

    def _add(
        self, stage: str, calls: float, system: str, own: float, reply: float, repeated: float = 0
    ) -> None:
        """The tokens are those of one call. Of its `own`, the call before held the `repeated`.

        A system message is paid for once, by whichever stage and round first sends it.
        """
        shared = estimate_tokens(system)
        cached = calls * (shared + repeated)
        if calls and system not in self._cached:
            self._cached.add(system)
            cached -= min(calls, 1) * shared
        for place, more in enumerate((calls, calls * (shared + own), calls * reply, cached)):
            self._sums[stage][place] += more

    def _ask(self, stage: str, calls: float, question: Question[Any]) -> None:
        prompt = question.prompt
        self._add(stage, calls, prompt.system, _own(prompt), self._reply(question.schema))

    def _reply(self, schema: Schema) -> float:
        """The tokens of a usual one."""
        if "anyOf" in schema:
            return fmean(map(self._reply, schema["anyOf"]))
        if "properties" in schema:
            return sum(4 + self._reply(field) for field in schema["properties"].values())
        if "items" in schema:
            return float(
                (schema["minItems"] + schema["maxItems"]) / 2 * self._reply(schema["items"])
            )
        return 1 + estimate_tokens(self._filler.usual(schema.get("maxLength", 5)))

    async def _reading(self) -> Brief:
        plan, room = self._plan, self._tier.background
        public = [passage.text for passage in self._passages if passage.public]
        shown = await leading(self._model, public, room)
        brief = Brief(tuple(shown), None, whole=len(shown) == len(public), rules=self._rules)
        for part in () if brief.whole else await parts(self._model, public):
            self._ask("Reading", 1.2, chief_sentences(part, room // 30))
        if plan.has_graph and not self._study.given.ontology:
            for part in await parts(self._model, [passage.text for passage in self._passages]):
                self._ask("Reading", 1, proposed_types(part))
        if plan.open_question:
            return brief
        drafts = list(dict.fromkeys(draft.text for draft in plan.first_drafts))
        self._ask("Reading", 1, decision_in(brief, drafts, Framing()))
        proposition = plan.proposition or self._filler.of(80)
        return replace(brief, proposition=proposition, author=self._filler.of(18))

    async def _graph(self) -> None:
        ontology = self._study.given.ontology or Ontology(tuple(general_types().values()), ())
        for passage in self._passages:
            reply = len(passage.text.encode()) / _BYTES_A_REPLY_TOKEN
            names = listed_names(passage, ontology, self._tier, unnamed=True).prompt
            for prompt in (names, await relations_prompt(self._model, ontology, passage)):
                self._add("Knowledge graph", 1, prompt.system, _own(prompt), reply)

    async def _cast(self, brief: Brief, agents: Sequence[Agent]) -> None:
        plan, given, tier = self._plan, self._study.given, self._tier
        profiles, first, last = given.stakeholders.values(), agents[0], agents[-1]
        if brief.proposition and not plan.is_pretest:
            found = max(min(self._speakers, CANDIDATES_A_PLACE * plan.places), self._named)
            part = stakeholders.Part(first.name, "", frozenset(), (first.bio,))
            unplaced = found - sum(bool(profile.stance) for profile in profiles)
            self._ask("Stances", unplaced, stakeholders.position_of(part, brief, tier))
        unwritten = max(self._named - sum(bool(p.reason and p.goal) for p in profiles), 0)
        self._ask("Cast", unwritten, stakeholders.persona_of(first, brief, tier))
        if given.audience.people:  # At most, where no column gives their views.
            self._add(
                "Cast",
                self._drawn,
                shared_prompt(brief),
                estimate_tokens(last.bio) + _FIGURE_TOKENS,
                _ANSWER_TOKENS,
            )
            return
        lives = min(self._drawn - sum(bool(row.reason) for row in given.public), plan.cast.lives)
        self._ask("Cast", lives, personas.persona_of(personas.Outline(last), brief, tier))
        if not (plan.cast.segments or given.public):
            self._ask("Cast", 1, propose_segments(brief, (), self._public, tier))
            unread = [passage.text for passage in unshown(self._passages, brief)]
            for texts in await parts(self._model, unread) if brief.proposition else ():
                self._add("Cast", 1, "", sum(map(estimate_tokens, texts)), _ANSWER_TOKENS)

    def _turns_in(self, round: int) -> float:
        return self._busiest * self._plan.rules.clock.activity(round)

    @cached_property
    def _busiest(self) -> float:
        """The turns of a round at the busiest hour."""
        plan, rules, size = self._plan, self._plan.rules, self._named + self._public
        shares = [(row.activity, 1.0) for row in self._study.given.public]
        shares = shares or [(s.activity, s.share) for s in plan.cast.segments] or [(None, 1.0)]
        activities = [PUBLIC_ACTIVITY if activity is None else activity for activity, _ in shares]
        awake = self._public * fmean(activities, [share for _, share in shares])
        awake = (awake + self._named * STAKEHOLDER_ACTIVITY) if rules.open_platforms else 0
        called = sum(ARENAS[name].summons(rules, size, self._named) for name in {*rules.platforms})
        return awake + called * (1 - awake / size)

    def _rounds(self, sample: Sample, events: Sequence[PlannedEvent], first: int) -> None:
        """Of one variant, from the first that it does not share with another."""
        plan, world = self._plan, sample.world
        runs, polls = plan.replicates * len(plan.leans), plan.polls
        asked = [own or [q for some in sample.turns for q in some] for own in sample.turns]
        sizes = [fmean(_own(q.prompt) for q in own) if own else 0 for own in asked]
        reply = fmean(self._reply(q.schema) for q in asked[-1]) if asked[-1] else 0
        post = next((post for post in world.posts if not post.scheduled), None)
        for round in range(first, plan.rounds + 1):
            released = (
                (e.origin, e.text) for e in events if e.origin.is_release and e.round <= round
            )
            shared = shared_prompt(world.brief, tuple(released))
            turns = runs * self._turns_in(round)
            self._add("Turns", turns, shared, sizes[min(round, len(sizes) - 1)], reply)
            if round in polls:
                self._poll(sample, round, shared, runs)
            if polls and post:
                written, batch = WRITING_SHARE * turns / runs, self._tier.tones_a_call
                calls = math.ceil(written / batch)
                question = tones_of(world, [post] * math.ceil(written / (calls or 1) or 1))
                own = _own(question.prompt)
                self._add("Tones", runs * calls, shared, own, self._reply(question.schema))

    def _poll(self, sample: Sample, round: int, shared: str, runs: int) -> None:
        brief, prompts = sample.world.brief, sample.polls[min(round, len(sample.polls) - 1)]
        if brief.proposition:
            own, calls = fmean(map(_own, prompts)), runs * self._polled
            scales = (scale_of(measure, brief.proposition, brief.author) for measure in Measure)
            self._questions("Polls", calls, shared, own, scales)

    async def _thoughts(self, sample: Sample) -> None:
        plan, mind, size = self._plan, self._plan.rules.mind, self._named + self._public
        each = sum(map(self._turns_in, range(1, plan.rounds + 1))) / size
        paid = sum(plan.rounds + 1 - first for first in _first_rounds_paid_for(plan))
        minds = size * plan.replicates * len(plan.leans) * paid / plan.rounds
        goals = plan.rules.clock.day(plan.rounds) - 1 if mind.daily_goal else 0
        reflections = (plan.rounds - 1) // mind.reflect_every if mind.reflect_every else 0
        reflections = min(reflections, int(each // _TURNS_TO_REFLECT_ON))
        lived = each / max(reflections, 1) * (fmean(sample.seen or [0]) + 1)
        for thought, count, memories in (
            (SET_GOAL, min(goals, each), self._tier.memories),
            (REFLECT, reflections, min(int(lived), _MOST_REFLECTED_ON)),
        ):
            world, shown = sample.world, list(islice(cycle(sample.memories), memories))
            question = await think(self._model, world, world.agents[-1], thought.name, shown)
            self._ask("Thoughts", minds * count, question)

    def _report(self, brief: Brief) -> None:
        plan, tier = self._plan, self._tier
        released = {
            n: [e.text for e in own if e.origin.is_release] for n, own in plan.variants.items()
        }
        shared = system_prompt(plan.question, brief, released)
        post = estimate_tokens(self._filler.of(USUAL_LENGTH * tier.longest_post / 2))
        evidence = min(tier.evidence, tier.analyst_items * (post + _FIGURE_TOKENS))
        sections = sum(bool(topic.task) for topic in topics(plan))
        calls = 1 + sections * (tier.analyst_steps + _ANALYST_DRAFTS)
        self._add("Report", calls, shared, evidence + 100, _ANALYST_REPLY)
        checks = sections * (1 + tier.analyst_points) / 2
        if plan.rules.game:
            days, passages = plan.rules.clock.day(plan.rounds), tier.analyst_points + 1
            read = 2 * plan.agents * plan.rounds / days * _FIGURE_TOKENS
            parts = math.ceil(read / tier.part)
            told = len(plan.variants) * days * parts
            self._add("Report", told, shared, read / parts, passages * _FIGURE_TOKENS * 2)
            checks += told * passages
        self._add("Report", checks, shared, post + _FIGURE_TOKENS + 200, _ANALYST_REPLY)


def _own(prompt: Prompt) -> int:
    return estimate_tokens(prompt.user)


def _first_rounds_paid_for(plan: Plan) -> list[int]:
    """For each variant. The rounds before it parts from every earlier one are free."""

    def parting(one: str, other: str) -> int:
        differ = {*plan.variants[one]} ^ {*plan.variants[other]}
        is_alike = plan.rules_of(one) == plan.rules_of(other)
        return min((event.round for event in differ), default=plan.rounds + 1) if is_alike else 1

    names = list(plan.variants)
    return [
        max([1, *(parting(name, n) for n in names[:place])]) for place, name in enumerate(names)
    ]
