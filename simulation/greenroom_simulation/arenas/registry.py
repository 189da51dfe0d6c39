"""The arenas that a study can name, and the settings that they bring."""

from dataclasses import field, make_dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

from annotated_types import MinLen

from greenroom_simulation.arenas.arena import ARENAS, register
from greenroom_simulation.arenas.backchannel.arena import Backchannel
from greenroom_simulation.arenas.commons.arena import Commons
from greenroom_simulation.arenas.forum.arena import Forum
from greenroom_simulation.arenas.microblog.arena import Microblog
from greenroom_simulation.arenas.square import Square
from greenroom_simulation.arenas.workshop.arena import Workshop
from greenroom_simulation.rules import GameRules, Rules
from greenroom_simulation.sections import Section, changes_to

__all__ = ["ARENAS", "GAMES", "GameSections", "Platform", "StudyRules"]

# An agent that two arenas call for goes to the later.
register(Microblog)
register(Forum)
register(Square)
register(Backchannel)
register(Commons)
register(Workshop)

GAMES = [name for name, arena in ARENAS.items() if issubclass(arena.settings, GameRules)]

if TYPE_CHECKING:
    from dataclasses import dataclass

    Platform = str

    @dataclass(frozen=True, kw_only=True)
    class StudyRules(Rules):
        platforms: tuple[str, ...] = ()

    @dataclass(frozen=True, kw_only=True)
    class GameSections(Section):
        """What a variant changes in a game's rules, under the game's name."""

else:
    GameSections = make_dataclass(
        "GameSections",
        [(name, changes_to(ARENAS[name].settings) | None, None) for name in GAMES],
        bases=(Section,),
        namespace={"__module__": __name__},
        frozen=True,
        kw_only=True,
    )
    Platform = StrEnum("Platform", {name.upper(): name for name in ARENAS}, module=__name__)
    StudyRules = make_dataclass(
        "StudyRules",
        [
            (
                "platforms",
                Annotated[tuple[Platform, ...], MinLen(1)],
                (Platform(Microblog.name), Platform(Forum.name)),
            ),
            *((n, a.settings, field(default_factory=a.settings)) for n, a in ARENAS.items()),
        ],
        bases=(Rules,),
        namespace={"__module__": __name__},
        frozen=True,
        kw_only=True,
    )
