"""What a study is to do, once its inputs are read and checked."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product

from greenroom._spec.cast_file import Edge
from greenroom_adapters.graph.ontology import Ontology
from greenroom_simulation.arenas.registry import Platform, StudyRules
from greenroom_simulation.cast.audience import Audience
from greenroom_simulation.cast.leaning import Lean
from greenroom_simulation.cast.profile import CastRules, Profile, Row
from greenroom_simulation.events import Origin
from greenroom_simulation.knowledge import Document
from greenroom_simulation.polls import poll_rounds
from greenroom_simulation.scene import Run
from greenroom_simulation.scheduled import Choice

RUNS_AT_ONCE = 8


@dataclass(frozen=True)
class PlannedEvent:
    """A `ScheduledEvent` that still has names, because there is no cast yet."""

    round: int
    origin: Origin
    text: str
    names: tuple[str, ...] = ()
    choice: Choice = Choice.RANDOM
    count: int = 1
    segment: str | None = None
    platform: Platform | None = None
    is_draft: bool = False
    """Whether it is a text under test: an announcement, or a variant's own statement."""


Variants = Mapping[str, Sequence[PlannedEvent]]


@dataclass(frozen=True)
class Injection:
    event: PlannedEvent
    variant: str | None
    """None is every variant."""
    parent: str | None = None
    """For a branch: `variant` is new, and begins as a copy of this one."""


def with_injections(variants: Variants, injections: Iterable[Injection]) -> Variants:
    events = {name: list(own) for name, own in variants.items()}
    for injection in injections:
        if injection.variant and injection.parent:
            events[injection.variant] = list(events[injection.parent])
        for name in [injection.variant] if injection.variant else events:
            events[name].append(injection.event)
    return events


@dataclass(frozen=True)
class Plan:
    question: str | None
    proposition: str | None
    open_question: bool
    language: str | None
    agents: int
    places: int
    """The most stakeholders to take from the graph, those that the study names included."""
    rounds: int
    poll_every: int | None
    seed: int
    replicates: int
    variants: dict[str, list[PlannedEvent]]
    rules: StudyRules
    cast: CastRules
    token_budget: int | None
    sensitivity: bool = False
    people: int | None = None
    """The most readers in the pretest. None leaves it to the tier."""
    looks: int = 1
    """One more each time that replicates are added to a comparison which could be read."""
    archetypes: int | None = None
    """None plays everyone."""
    changed_rules: dict[str, StudyRules] = field(default_factory=dict)
    """By variant, of those that change a game's."""

    def rules_of(self, variant: str) -> StudyRules:
        return self.changed_rules.get(variant, self.rules)

    @property
    def longest_rules(self) -> str:
        """Of a game, with all that one agent can come to know."""
        games = filter(None, (self.rules_of(name).game for name in self.variants))
        return max((g.published() + g.most_known(self.agents) for g in games), key=len, default="")

    @property
    def is_pretest(self) -> bool:
        """Whether it ends with the first reactions, and so has no graph and no stakeholders."""
        return self.rounds == 0

    @property
    def has_graph(self) -> bool:
        """Of its documents. A game has no stakeholders to find in them."""
        return not (self.is_pretest or self.rules.game)

    @property
    def pretested(self) -> dict[str, str]:
        """By variant, the text whose first reaction is taken."""
        return {} if self.open_question else {n: e.text for n, e in self._first_drafts().items()}

    @property
    def leans(self) -> list[Lean]:
        return list(Lean) if self.sensitivity else [Lean.ASSUMED]

    @property
    def runs(self) -> list[Run]:
        variants = () if self.is_pretest else self.variants
        every = product(self.leans, variants, range(1, self.replicates + 1))
        return [Run(variant, replicate, self.seed, lean) for lean, variant, replicate in every]

    @property
    def first_drafts(self) -> list[PlannedEvent]:
        """That of each variant which has one."""
        return list(self._first_drafts().values())

    def _first_drafts(self) -> dict[str, PlannedEvent]:
        drafts = {name: [e for e in own if e.is_draft] for name, own in self.variants.items()}
        return {name: min(own, key=lambda e: e.round) for name, own in drafts.items() if own}

    @property
    def is_embargoed(self) -> bool:
        """Whether there are drafts, and a run that begins without its own."""
        rounds = [draft.round for draft in self.first_drafts]
        return bool(rounds) and rounds != [1] * len(self.variants)

    @property
    def polls(self) -> list[int]:
        return [] if self.open_question else poll_rounds(self.rounds, self.poll_every)


@dataclass(frozen=True)
class Given:
    """What the user supplies that would otherwise be drawn or written."""

    stakeholders: dict[str, Profile]
    """All whom the study names, who must be in the cast."""
    public: list[Row]
    edges: list[Edge] | None
    ontology: Ontology | None
    audience: Audience = field(default_factory=Audience)
    """Of a table, only those who are cast."""

    @property
    def public_size(self) -> int:
        """0 if the public is to be drawn."""
        return len(self.public) or len(self.audience.people)


@dataclass(frozen=True)
class StudySpec:
    plan: Plan
    given: Given
    documents: Sequence[Document]

    @property
    def models(self) -> list[str]:
        """Those that it names, beside the one in the settings."""
        return list(dict.fromkeys([*self.plan.rules.models.values(), *self.agents_models]))

    @property
    def agents_models(self) -> list[str]:
        profiles = (*self.given.stakeholders.values(), *self.given.public)
        names = [*(s.model for s in self.plan.cast.segments), *(p.model for p in profiles)]
        return list(dict.fromkeys(filter(None, names)))
