"""What a study's runs share, and what tells them apart."""

import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from greenroom_simulation.actions import ARRIVE
from greenroom_simulation.brief import Brief
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.cast.leaning import Lean, leaning
from greenroom_simulation.chance import chance, seed_for, uniform
from greenroom_simulation.events import Event, headline
from greenroom_simulation.network.ties import Tie, by_source
from greenroom_simulation.population.totals import Headcount
from greenroom_simulation.rules import Rules


@dataclass(frozen=True)
class Run:
    """A run's draws leave out its variant, so the variants of a replicate get the same ones."""

    variant: str
    replicate: int
    seed: int
    lean: Lean = Lean.ASSUMED

    @property
    def label(self) -> str:
        label = f"{self.variant} {self.replicate}"
        return label if self.lean is Lean.ASSUMED else f"{label}, {self.lean}"

    def chance(self, round: int, agent: int | None, purpose: str) -> random.Random:
        return chance(self.seed, self.replicate, round, agent, purpose)

    def uniform(self, *purpose: object) -> float:
        return uniform(self.seed, self.replicate, *purpose)

    def subject(self, round: int, agent: int) -> str:
        return f"replicate {self.replicate}, round {round}, agent {agent}"


@dataclass(frozen=True)
class Scene:
    brief: Brief
    agents: Sequence[Agent]
    ties: Sequence[Tie]
    rules: Rules
    drafts: frozenset[str] = frozenset()
    """The texts under test."""
    lean: Lean = Lean.ASSUMED
    headcount: Headcount | None = None
    """Where the agents are only those of a population that are played."""
    variants: Mapping[str, Rules] = field(default_factory=dict)
    """The rules of those that change a game's."""
    rounds: int | None = None
    """Of a run, for an arena whose agents work to a deadline."""

    @property
    def everyone(self) -> int:
        return self.headcount.everyone if self.headcount else len(self.agents)

    def of(self, run: Run) -> "Scene":
        """As that run has it. In a game it has a cast of its own, which newcomers can join."""
        rules = self.variants.get(run.variant, self.rules)
        if rules.game is None:
            return self.under(run.lean)
        brief = replace(self.brief, rules=rules.game.published())
        return replace(self, brief=brief, rules=rules, agents=list(self.agents))

    def admit(self, event: Event) -> None:
        """Add whoever arrives by it, unless the cast has them already."""
        if event.action == ARRIVE.name and event.agent == len(self.agents):
            assert isinstance(self.agents, list)
            assert event.addressee is not None
            self.agents.append(
                self.agents[event.addressee].successor(event.agent, event.details["newcomer"])
            )

    def under(self, lean: Lean) -> "Scene":
        """As a run with that public has it."""
        return self if lean is self.lean else self._leaning[lean]

    @cached_property
    def _leaning(self) -> dict[Lean, "Scene"]:
        others = (lean for lean in Lean if lean is not Lean.ASSUMED)
        casts = {lean: list(leaning(self.agents, lean, self.brief.is_reversed)) for lean in others}
        return {lean: replace(self, agents=cast, lean=lean) for lean, cast in casts.items()}

    @cached_property
    def ties_by_source(self) -> Sequence[Mapping[int, Tie]]:
        return by_source(self.ties, len(self.agents))

    @cached_property
    def stakeholders(self) -> list[Agent]:
        return [agent for agent in self.agents if agent.stakeholder]

    @cached_property
    def founders(self) -> list[Agent]:
        """All but newcomers."""
        return [agent for agent in self.agents if agent.succeeds is None]

    @cached_property
    def _total_activity(self) -> float:
        return float(self._activity.sum())

    @cached_property
    def _activity(self) -> NDArray[np.float64]:
        return np.array([agent.activity for agent in self.agents])

    def expected_turns(self, round: int) -> int:
        if self.rules.game:
            return len(self.founders) if round else 0
        awake = self._total_activity * self.rules.clock.activity(round)
        return math.ceil(awake) if round and self.rules.open_platforms else 0

    def woken(self, run: Run, round: int) -> list[int]:
        """Those who look at a platform of their own accord."""
        if not self.rules.open_platforms:
            return []
        random = np.random.default_rng(seed_for(run.seed, run.replicate, round, "wake"))
        chances = self._activity * self.rules.clock.activity(round)
        return list(map(int, np.flatnonzero(random.random(len(chances)) < chances)))

    def name(self, event: Event, *, unmasked: bool = False) -> str:
        """Who did it, as other agents see it."""
        if event.agent is None:
            return event.outside_source
        agent = self.agents[event.agent]
        return agent.handle if event.pseudonymous and not unmasked else agent.name

    def headline(self, event: Event, target: Event | None, *, unmasked: bool = False) -> str:
        """Who did what to whom. Only the study's owner may see it `unmasked`."""
        if target is not None:
            addressee = self.name(target, unmasked=unmasked)
        else:
            addressee = "" if event.addressee is None else self.agents[event.addressee].name
        return headline(self.name(event, unmasked=unmasked), event, addressee)
