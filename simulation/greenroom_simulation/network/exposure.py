"""Whether a post crosses a tie. Each draw is fixed by the post and the pair, so a post has one
chance on each tie however many rounds it is on offer.
"""

from collections.abc import Callable, Mapping, Set

from greenroom_simulation.network.ties import Tie
from greenroom_simulation.rules import NetworkRules


def carrier(
    rules: NetworkRules,
    ties: Mapping[int, Tie],
    sharers: Set[int],
    draw: Callable[[int | None], float],
) -> Tie | None:
    """The strongest tie by which a post reaches an agent, or None if it does not.

    `sharers` wrote or reposted it. `draw` is uniform, for a sharer or for the agent itself.
    """
    live = [ties[sharer] for sharer in ties.keys() & sharers if ties[sharer].strength]
    if rules.exposure == "independent_cascade":
        live = [tie for tie in live if draw(tie.target) < tie.strength]
    else:
        total = max(1.0, sum(tie.strength for tie in ties.values()))
        pressure = sum(sorted(tie.strength for tie in live)) / total
        if pressure < (rules.threshold or draw(None)):
            return None
    return max(live, key=lambda tie: (tie.strength, -tie.target), default=None)
