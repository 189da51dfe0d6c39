"""Sampling by strata."""

from collections import defaultdict
from collections.abc import Sequence

from greenroom_simulation.cast.public import apportion

_LEAST_OF_A_STRATUM = 10


def stratified(members: Sequence[tuple[str, float]], size: int) -> dict[int, float]:
    """From each member's stratum and weight, the places of a sample and its new weights.

    A small stratum gets more than its share of seats, and each keeps its total weight. Within one,
    members are taken at even steps, so put them in the order of whatever else should be covered.
    """
    if len(members) <= size:
        return {place: weight for place, (_, weight) in enumerate(members)}
    strata: defaultdict[str, list[int]] = defaultdict(list)
    for place, (stratum, _) in enumerate(members):
        strata[stratum].append(place)
    if len(strata) > size:  # They cannot each have a seat, so they share the steps.
        strata = defaultdict(list, {"": [place for own in strata.values() for place in own]})
    totals = {name: sum(members[place][1] for place in own) for name, own in strata.items()}
    least = max(1, min(_LEAST_OF_A_STRATUM, size // (2 * len(strata))))
    seats = {name: min(least, len(own)) for name, own in strata.items()}
    while left := size - sum(seats.values()):
        unfilled = {name: totals[name] for name in strata if seats[name] < len(strata[name])}
        for name, more in apportion(unfilled, left).items():
            seats[name] = min(seats[name] + more, len(strata[name]))
    sample: dict[int, float] = {}
    for name, own in strata.items():
        taken = [own[(2 * n + 1) * len(own) // (2 * seats[name])] for n in range(seats[name])]
        scale = totals[name] / sum(members[place][1] for place in taken)
        sample |= {place: members[place][1] * scale for place in taken}
    return dict(sorted(sample.items()))
