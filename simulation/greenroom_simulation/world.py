"""The state of one run: a society and its arenas. It is a fold of the run's events."""

from collections.abc import Iterable
from dataclasses import dataclass

from greenroom_simulation.arenas.arena import View
from greenroom_simulation.arenas.game import Game
from greenroom_simulation.arenas.registry import ARENAS
from greenroom_simulation.events import Event
from greenroom_simulation.mind.recall import Surroundings
from greenroom_simulation.scene import Run, Scene
from greenroom_simulation.society import Society
from greenroom_simulation.tier import Tier


@dataclass(frozen=True)
class Turn:
    agent: int
    platform: str


class World(Society):
    """It changes only in `apply`, which the engine never calls while agents are deciding."""

    def __init__(self, run: Run, scene: Scene) -> None:
        super().__init__(run, scene)
        self.arenas = {p: ARENAS[p](self) for p in self.rules.platforms}
        self.game = next((a for a in self.arenas.values() if isinstance(a, Game)), None)
        self._shares = {p: getattr(self.rules, p).share for p in self.rules.open_platforms}
        self._named = {p: s for p, s in self._shares.items() if not ARENAS[p].pseudonymous}

    def turns(self) -> list[Turn]:
        """One mind takes at most one turn a round, wherever it is called or else by chance."""
        places = {id: self._platform_of(id) for id in self.scene.woken(self.run, self.round)}
        for platform in filter(self.arenas.__contains__, ARENAS):
            places |= dict.fromkeys(self.arenas[platform].summoned(), platform)
        return [Turn(id, places[id]) for id in sorted(places)]

    def view(self, turn: Turn, tier: Tier, most: int | None = None) -> View | None:
        random = self.run.chance(self.round, turn.agent, "view")
        return self.arenas[turn.platform].view(self.agents[turn.agent], tier, most, random)

    def standing(self, agent: int) -> list[str]:
        return self.game.standing(agent) if self.game else []

    def surroundings(self, agent: int) -> Surroundings | None:
        return self.game.surroundings(agent) if self.game else None

    def apply(self, events: Iterable[Event]) -> None:
        for event in events:
            self._absorb(event)
            if event.platform is not None:
                self.arenas[event.platform].apply(event)

    def _platform_of(self, id: int) -> str:
        agent, shares = self.agents[id], self._shares
        if agent.institution or not agent.handle:  # It has no use for a pseudonym.
            shares = self._named or shares
        left = self.run.uniform(self.round, id, "platform") * sum(shares.values())
        for platform, share in shares.items():
            if (left := left - share) < 0:
                return platform
        return platform
