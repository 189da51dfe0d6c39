"""What changes in an agent as things happen to it. Only the goal comes from a model."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

from greenroom_simulation.cast.agent import Agent, Traits
from greenroom_simulation.rules import Rules

TRAITS = tuple(field.name for field in fields(Traits))
_MOOD_HALF_LIFE_HOURS = 4
_FURTHEST_DRIFT = 0.25
_MARKED = 0.2
_ADJECTIVES = {
    "openness": ("set in your ways", "curious"),
    "conscientiousness": ("impulsive", "careful"),
    "extraversion": ("reserved", "outgoing"),
    "agreeableness": ("combative", "kind"),
    "neuroticism": ("calm", "anxious"),
}
_MOODS = ((-0.6, "furious"), (-0.25, "irritated"), (0.25, None), (0.6, "encouraged"))


@dataclass(frozen=True)
class Temper:
    traits: Traits
    goal: str
    mood: float = 0.0
    """From -1 to 1, as of `felt`. It fades towards 0."""
    felt: int = 0
    reputation: float = 0.0
    goal_set: int = 1
    reflected: int = 1

    @property
    def character(self) -> list[str]:
        """Adjectives for its marked traits, in a fixed order so that a prompt's prefix holds."""
        values = {name: getattr(self.traits, name) - 0.5 for name in TRAITS}
        return [_ADJECTIVES[name][by > 0] for name, by in values.items() if abs(by) >= _MARKED]

    @property
    def feeling(self) -> str | None:
        return next((word for below, word in _MOODS if self.mood < below), "elated")


class AgentStates:
    def __init__(self, agents: Sequence[Agent], rules: Rules) -> None:
        self._agents = agents
        self._rules = rules
        self._moved: dict[int, Temper] = {}

    def of(self, agent: int, round: int) -> Temper:
        temper = self._moved.get(agent)
        if temper is None:
            return Temper(self._agents[agent].traits, self._agents[agent].goal)
        if not temper.mood or temper.felt == round:
            return temper
        fading = 0.5 ** (self._rules.clock.hours(round - temper.felt) / _MOOD_HALF_LIFE_HOURS)
        return replace(temper, mood=temper.mood * fading, felt=round)

    def reputation(self, agent: int) -> float:
        return self._moved[agent].reputation if agent in self._moved else 0.0

    def treated(self, agent: int, round: int, warmth: float) -> None:
        """Approval cheers and emboldens. Hostility sours, and the neurotic feel it more."""
        if not warmth:
            return
        temper = self.of(agent, round)
        blow = self._rules.mind.mood * abs(warmth)
        blow *= 1 if warmth > 0 else 0.5 + temper.traits.neuroticism
        mood = temper.mood + min(blow, 1) * ((1 if warmth > 0 else -1) - temper.mood)
        self._moved[agent] = replace(temper, mood=mood, felt=round)
        if warmth > 0:
            self.drift(agent, round, extraversion=1, neuroticism=-0.5)
        else:
            self.drift(agent, round, neuroticism=1, agreeableness=-1)

    def drift(self, agent: int, round: int, **steps: float) -> None:
        temper, start = self.of(agent, round), self._agents[agent].traits

        def moved(name: str, step: float) -> float:
            origin: float = getattr(start, name)
            value: float = getattr(temper.traits, name) + step * self._rules.mind.drift
            return min(max(value, origin - _FURTHEST_DRIFT, 0), origin + _FURTHEST_DRIFT, 1)

        traits = replace(temper.traits, **{name: moved(name, s) for name, s in steps.items()})
        self._moved[agent] = replace(temper, traits=traits)

    def repute(self, agent: int, round: int, change: float) -> None:
        temper = self.of(agent, round)
        self._moved[agent] = replace(temper, reputation=min(max(temper.reputation + change, -1), 1))

    def set_goal(self, agent: int, round: int, goal: str) -> None:
        self._moved[agent] = replace(self.of(agent, round), goal=goal, goal_set=round)

    def reflected(self, agent: int, round: int) -> None:
        self._moved[agent] = replace(self.of(agent, round), reflected=round)
