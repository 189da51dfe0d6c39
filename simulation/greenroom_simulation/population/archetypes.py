"""Choosing whom the model plays, and the small society that they make."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np

from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.cast.strata import stratified
from greenroom_simulation.chance import seed_for
from greenroom_simulation.network.ties import Tie
from greenroom_simulation.population.people import STANCES, Ids, Population, columns_of
from greenroom_simulation.population.totals import Headcount

_AUDIT_SHARE, _LEAST_AUDIT, _MOST_AUDIT = 0.2, 5, 100


def audit_size(archetypes: int) -> int:
    return min(max(round(_AUDIT_SHARE * archetypes), _LEAST_AUDIT), _MOST_AUDIT)


@dataclass(frozen=True)
class Sampled:
    agents: list[Agent]
    """Each weighs as many people as it stands for."""
    ties: list[Tie]
    population: Population
    headcount: Headcount


def sample(
    cast: Sequence[Agent], ties: Sequence[Tie], size: int, named: Collection[int], seed: int
) -> Sampled | None:
    """None if that would leave nobody to follow. Those `named`, and anyone with a secret, are
    played as well as the `size` archetypes, and stand only for themselves.
    """
    stakeholders = sum(agent.stakeholder for agent in cast)
    apart = [a.id for a in cast[stakeholders:] if a.secrets or a.id in named]
    pool = np.setdiff1d(np.arange(stakeholders, len(cast)), apart)
    if len(pool) <= size + audit_size(size):
        return None
    sources = np.fromiter((tie.source for tie in ties), np.int32)
    targets = np.fromiter((tie.target for tie in ties), np.int32)
    strengths = np.fromiter((tie.strength for tie in ties), np.float16)
    order = np.argsort(sources, kind="stable")
    first_ties = np.searchsorted(sources[order], np.arange(len(cast) + 1)).astype(np.int32)
    stand_ins = np.arange(len(cast))
    everyone = Population(
        columns_of(cast), stand_ins, stand_ins, first_ties, targets[order], strengths[order]
    )
    chosen = _choose(everyone, pool, size, stand_ins)
    random = np.random.default_rng(seed_for(seed, "audit"))
    audit = np.sort(random.choice(np.setdiff1d(pool, chosen), audit_size(size), replace=False))
    played = np.array([*range(stakeholders), *apart, *sorted(chosen), *audit])
    ids = np.zeros(len(cast), np.int32)
    ids[played] = np.arange(len(played))
    population = replace(everyone, played=played, archetypes=ids[stand_ins])
    weights = _weights(population)
    agents = [
        replace(cast[person], id=id, weight=weights[id] if id >= stakeholders else 1)
        for id, person in enumerate(played.tolist())
    ]
    own = ([ties[n] for n in order[first_ties[p] : first_ties[p + 1]]] for p in played)
    among = [tie for id, heard in enumerate(own) for tie in _contracted(id, heard, population)]
    sides = defaultdict[str, list[int]](lambda: [0, 0, 0])
    for member in cast[stakeholders:]:
        sides[member.segment][member.stance.side + 1] += 1
    headcount = Headcount(stakeholders, len(apart), len(chosen), len(audit), len(cast), {**sides})
    return Sampled(agents, among, population, headcount)


def _choose(everyone: Population, pool: Ids, size: int, stand_ins: Ids) -> Ids:
    """By segment and stance, at even steps from the least heard to the most. It fills in
    `stand_ins` with the nearest of them in that order.
    """
    kin, columns = everyone.kin, everyone.columns
    strata = kin if len(np.unique(kin[pool])) <= size else kin // len(STANCES)
    audiences = np.bincount(everyone.targets, minlength=len(everyone))
    keys = columns["activity"].numbers()[pool], audiences[pool], kin[pool]
    ranked = pool[np.lexsort(keys)]
    weights = columns["weight"].numbers()[ranked].tolist()
    members = list(zip(map(str, strata[ranked].tolist()), weights, strict=True))
    taken = np.array(list(stratified(members, size)))
    # Far enough apart that nobody's nearest is in another stratum.
    places = np.arange(len(ranked)) + strata[ranked].astype(np.int64) * 2 * len(ranked)
    bounds = (places[taken[1:]] + places[taken[:-1]]) / 2
    stand_ins[ranked] = ranked[taken[np.searchsorted(bounds, places)]]
    return np.take(ranked, taken)


def _weights(population: Population) -> list[float]:
    """An archetype shares its people with any of them who are in the audit."""
    public, cells = population.public, population.archetypes[population.played]
    weights = population.columns["weight"].numbers()[public]
    totals = np.bincount(population.archetypes[public], weights / weights.mean(), len(cells))
    return [float(f"{weight:.6g}") for weight in totals[cells] / np.bincount(cells)[cells]]


def _contracted(id: int, heard: Sequence[Tie], population: Population) -> Iterator[Tie]:
    """A played agent keeps its own ties, each to whoever stands for the person at the far end."""
    strongest = {
        int(population.archetypes[tie.target]): tie
        for tie in sorted(heard, key=attrgetter("strength"))
    }
    for target, tie in sorted(strongest.items()):
        if target != id:
            yield replace(tie, source=id, target=target)
