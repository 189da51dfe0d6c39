"""Followers' opinions, from the archetypes' polls and from what each has seen, and their audit."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from greenroom_simulation.analysis.history import History
from greenroom_simulation.analysis.outcomes import Outcome
from greenroom_simulation.population.following import Following
from greenroom_simulation.population.people import STANCES, Ids, Numbers, Population
from greenroom_simulation.population.totals import Gap, Totals
from greenroom_simulation.readings import Measure

# A ridge regression's penalties. Each is about the number of archetypes that it takes to outweigh.
_ON_A_GROUP, _ON_KIN, _ON_EXPOSURE = 0.05, 1.0, 5.0

Opinions = dict[Measure, Numbers]
"""Each person's."""


def opinions(
    history: History, population: Population, following: Following, last: int
) -> Iterator[tuple[int, Opinions]]:
    """At each poll. A person holds what the archetypes of its segment and stance hold, moved by
    how its feeds differed from theirs, at the rate that such differences moved the archetypes.
    """
    count = history.scene.headcount
    assert count is not None
    archetypes = [id for id in count.archetype_ids if id in history.steady]
    groups = np.eye(len(population.segments) * len(STANCES))
    by_segment = groups.reshape(len(groups), -1, len(STANCES))
    design = np.hstack([by_segment.sum(2), by_segment.sum(1), groups])
    penalties = [_ON_A_GROUP] * (design.shape[1] - len(groups)) + [_ON_KIN] * len(groups)
    for round in following.rounds(last):
        if round not in history.polls:
            continue
        theirs, own = following.played.features(), following.everyone.features()
        found: Opinions = {}
        for measure, polls in history.levels.items():
            if asked := [id for id in archetypes if id in polls.get(round, ())]:
                levels = np.array([polls[round][id] for id in asked])
                kin = population.kin[population.played[asked]]
                by_kin, by_feed = _fit(design[kin], penalties, theirs[asked], levels)
                moved = (own - theirs[asked].mean(0)) @ by_feed
                usual = levels.mean() + design @ by_kin
                found[measure] = np.clip(usual[population.kin] + moved, 0, 1)
                for id in polls[round].keys() & range(count.archetype_ids.start):
                    found[measure][population.played[id]] = polls[round][id]
        yield round, found


def totals(history: History, population: Population, last: int) -> Totals:
    following = Following(history, population)
    names, public = population.segments, population.public
    segments = population.columns["segment"].codes[public]
    weights = population.columns["weight"].numbers()[public]
    present = np.unique(segments)

    def sums(values: Numbers) -> dict[str, float]:
        found = np.bincount(segments, weights * values[public], len(names))
        return {names[place]: float(found[place]) for place in present}

    sizes, levels = sums(np.ones(len(population))), dict[Measure, dict[int, dict[str, float]]]()
    gaps: dict[str, Gap] = {}
    for round, inferred in opinions(history, population, following, last):
        for measure, held in inferred.items():
            means = {name: total / sizes[name] for name, total in sums(held).items()}
            levels.setdefault(measure, {})[round] = means
            gaps |= _gap(measure, history.levels[measure][round], held, history, population.played)
    played, everyone = following.played, following.everyone
    shown = {id: played.critical[id] / views for id, views in enumerate(played.views) if views}
    hostile = np.where(everyone.views, everyone.critical / np.maximum(everyone.views, 1), np.nan)
    gaps |= _gap(Outcome.CRITICISM, shown, hostile, history, population.played)
    views, critical = sums(everyone.views), sums(everyone.critical)
    return Totals(
        sizes, levels, {n: (views[n], critical[n]) for n in sizes}, everyone.reach(), gaps
    )


def _fit(
    groups: Numbers, penalties: Sequence[float], features: Numbers, levels: Numbers
) -> tuple[Numbers, Numbers]:
    """What each group adds to the mean, and each unit of a feature beyond its mean."""
    spread = features.std(0, np.float64)
    scales = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-6)
    known = np.hstack([groups, (features - features.mean(0)) * scales])
    ridge = np.diag([*penalties, *[_ON_EXPOSURE] * len(scales)])
    fitted = np.linalg.solve(known.T @ known + ridge, known.T @ (levels - levels.mean()))
    return fitted[: len(penalties)], fitted[len(penalties) :] * scales


def _gap(
    outcome: str, played: Mapping[int, float], inferred: Numbers, history: History, people: Ids
) -> dict[str, Gap]:
    assert history.scene.headcount is not None
    audited = (id for id in history.scene.headcount.audit_ids if id in played)
    gaps = 100 * np.array([played[id] - inferred[people[id]] for id in audited])
    gaps = gaps[~np.isnan(gaps)]
    if not len(gaps):
        return {}
    return {str(outcome): Gap(len(gaps), float(gaps.mean()), float(np.abs(gaps).mean()))}
