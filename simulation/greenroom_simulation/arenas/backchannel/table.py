"""The published rules of a private meeting."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated

from annotated_types import Ge, Le

from greenroom_simulation.sections import Section
from greenroom_simulation.society import FELT, Society

POINT = 0.1
"""What one point is worth, on scales that run from -1 to 1."""
Points = Annotated[int, Ge(-9), Le(9)]


class Intent(StrEnum):
    COOPERATE = "cooperate"
    NEGOTIATE = "negotiate"
    ATTACK = "attack"
    AVOID = "avoid"
    DECEIVE = "deceive"


WRONGS = (Intent.ATTACK, Intent.DECEIVE)


@dataclass(frozen=True)
class Payoff(Section):
    """What one side comes away with."""

    trust: Points
    """The change in the other side's trust in it."""
    reputation: Points


Table = dict[Intent, dict[Intent, Payoff]]

# Rows are one's own intent, and columns the other's, in the order of `Intent`. No row is best
# against every column: deceit pays against the trusting, and attack pays against deceit.
_PUBLISHED = (
    ((3, 2), (2, 0), (1, -2), (1, 0), (1, -2)),
    ((1, 2), (2, 1), (0, 0), (0, 0), (0, 1)),
    ((-4, 2), (-3, -1), (-3, -2), (-2, -1), (-1, 2)),
    ((-1, -1), (-1, -1), (0, 1), (0, 0), (0, 1)),
    ((-5, 3), (-4, -1), (-3, -3), (-1, 0), (-3, -2)),
)


def table(changes: Mapping[Intent, Mapping[Intent, Payoff]]) -> Table:
    return {
        mine: {theirs: Payoff(*cell) for theirs, cell in zip(Intent, row, strict=True)}
        | dict(changes.get(mine, {}))
        for mine, row in zip(Intent, _PUBLISHED, strict=True)
    }


def in_words(rules: Table) -> str:
    rows = (
        f"{mine}: " + " ".join(f"{cell.trust}/{cell.reputation}" for cell in row.values())
        for mine, row in rules.items()
    )
    return (
        "Rules. For each choice of yours, the change in their trust/your reputation if they "
        f"{', '.join(Intent)}:\n" + "\n".join(rows)
    )


def judge(
    society: Society, rules: Table, round: int, pair: Sequence[int], intents: Sequence[Intent]
) -> None:
    """By the first one's intent, move the other's trust and mood, and its own name and nature."""
    (one, other), (intent, theirs) = pair, intents
    outcome = rules[intent][theirs]
    society.network.trust(other, one, POINT * outcome.trust)
    society.tempers.repute(one, round, POINT * outcome.reputation)
    society.tempers.treated(other, round, outcome.trust / 2)
    honest = {Intent.COOPERATE: 1, Intent.DECEIVE: -1}.get(intent, 0)
    society.tempers.drift(one, round, conscientiousness=honest)


def feeling(society: Society, one: int, other: int) -> str:
    trust = society.network.tie(one, other).sentiment
    return "trust" if trust > FELT else "distrust" if trust < -FELT else "are unsure of"


def reputation(society: Society, agent: int) -> int:
    return round(society.tempers.reputation(agent) / POINT)
