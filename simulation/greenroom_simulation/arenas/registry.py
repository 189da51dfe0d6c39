"""The arenas that a study can name, and the settings that they bring."""

from dataclasses import field, make_dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

from annotated_types import MinLen

from greenroom_simulation.arenas.arena import ARENAS, register
from greenroom_simulation.arenas.backchannel.arena import Backchannel
from greenroom_simulation.arenas.forum.arena import Forum
from greenroom_simulation.arenas.microblog.arena import Microblog
from greenroom_simulation.arenas.square import Square
from greenroom_simulation.rules import Rules

__all__ = ["ARENAS", "Platform", "StudyRules"]

# An agent that two arenas call for goes to the later.
register(Microblog)
register(Forum)
register(Square)
register(Backchannel)

if TYPE_CHECKING:
    from dataclasses import dataclass

    Platform = str

    @dataclass(frozen=True, kw_only=True)
    class StudyRules(Rules):
        platforms: tuple[str, ...] = ()

else:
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
