"""The state of one run: a society and its arenas. It is a fold of the run's events."""

from collections.abc import Iterable
from dataclasses import dataclass

from greenroom_simulation.arenas.arena import Arena, View
from greenroom_simulation.arenas.backchannel.arena import Backchannel
from greenroom_simulation.arenas.forum.arena import Forum
from greenroom_simulation.arenas.microblog.arena import Microblog
from greenroom_simulation.arenas.square import Square
from greenroom_simulation.events import Event, Platform
from greenroom_simulation.scene import Run, Scene
from greenroom_simulation.society import Society

_ARENAS: dict[Platform, type[Microblog | Forum | Square | Backchannel]] = {
    Platform.MICROBLOG: Microblog,
    Platform.FORUM: Forum,
    Platform.SQUARE: Square,
    Platform.BACKCHANNEL: Backchannel,
}
_NOTICES = 2


@dataclass(frozen=True)
class Turn:
    agent: int
    platform: Platform


class World(Society):
    """It changes only in `apply`, which the engine never calls while agents are deciding."""

    def __init__(self, run: Run, scene: Scene) -> None:
        super().__init__(run, scene)
        self.arenas: dict[Platform, Arena] = {p: _ARENAS[p](self) for p in self.rules.platforms}
        self.notices: list[Event] = []
        """What everyone is shown, the latest first: two, or all those of the latest round."""

    def turns(self) -> list[Turn]:
        """One mind takes at most one turn a round, wherever it is called or else by chance."""
        places = {id: self._haunt(id) for id in self.scene.woken(self.run, self.round)}
        for platform in Platform:  # In this order, so that a meeting comes before a rumour.
            if platform in self.arenas:
                places |= dict.fromkeys(self.arenas[platform].summoned(), platform)
        return [Turn(id, places[id]) for id in sorted(places)]

    def view(self, turn: Turn, room: int) -> View | None:
        random = self.run.chance(self.round, turn.agent, "view")
        return self.arenas[turn.platform].view(self.agents[turn.agent], room, random)

    def apply(self, events: Iterable[Event]) -> None:
        for event in events:
            self._absorb(event)
            if event.platform is not None:
                self.arenas[event.platform].apply(event)
            if event.is_notice:
                self.notices = [
                    notice
                    for place, notice in enumerate([event, *self.notices])
                    if place < _NOTICES or notice.round == event.round
                ]

    def _haunt(self, id: int) -> Platform:
        shares = {p: getattr(self.rules, p).share for p in self.rules.open_platforms}
        if self.agents[id].institution and len(shares) > 1:
            shares.pop(Platform.FORUM, None)  # An institution has no use for a pseudonym.
        left = self.run.uniform(self.round, id, "platform") * sum(shares.values())
        for platform, share in shares.items():
            if (left := left - share) < 0:
                return platform
        return platform
