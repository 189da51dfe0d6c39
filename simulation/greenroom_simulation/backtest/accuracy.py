"""How well predicted effects match real ones. Arms are compared only within an experiment."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from math import hypot, sqrt
from statistics import fmean
from typing import TypeVar

import numpy as np

from greenroom_simulation.backtest.experiments import Arm, by_experiment
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.errors import GreenroomError
from greenroom_simulation.pretest.effects import Answers, Effect
from greenroom_simulation.pretest.reactions import Reaction
from greenroom_simulation.pretest.verdict import least_lead, obstacle_in
from greenroom_simulation.readings import Measure

T = TypeVar("T")

_CLEAR = 1.96
_RESAMPLES = 2000
_LEAST_STUDIES = 3
_LEVEL = 1e-6
"""Predictions that differ by less are a tie."""

Interval = tuple[float, float]


@dataclass(frozen=True)
class Accuracy:
    correlation: float | None
    slope: float | None
    """Of real effects on predicted ones. Under 1, the model overstates them."""
    clear_pairs: int
    pairs_right: int
    share_right: float | None
    """With each study weighed equally, and a tie as half."""
    intervals: dict[str, Interval | None]
    """At 95%, from resampling whole studies. Fewer than three give none."""


@dataclass(frozen=True)
class Errors:
    """Among the pairs of messages that people did not tell apart."""

    unclear_pairs: int
    false_winners: int
    share_false: float | None
    interval: Interval | None
    error: float | None
    """The root mean square of the gaps that the model saw, with each study weighed equally."""


@dataclass
class _Study:
    real: list[float] = field(default_factory=list)
    predicted: list[float] = field(default_factory=list)
    """Each less its experiment's mean."""
    right: list[float] = field(default_factory=list)


def _is_clear(one: Arm, other: Arm) -> bool:
    return abs(one.support - other.support) > _CLEAR * hypot(one.error, other.error)


def answers_by_experiment(
    reactions: Mapping[Arm, Mapping[int, Reaction]], people: Sequence[Agent]
) -> dict[str, Answers]:
    found = {}
    for name, arms in by_experiment(list(reactions)).items():
        steady = [person for person in people if all(person.id in reactions[arm] for arm in arms)]
        if not steady:
            raise GreenroomError(
                f"No reader answered for every arm of {name}. Run `greenroom smoke`."
            )
        found[name] = Answers(steady, {arm.name: reactions[arm] for arm in arms})
    return found


def accuracy(predicted: Mapping[Arm, float]) -> Accuracy:
    studies: defaultdict[str, _Study] = defaultdict(_Study)
    for arms in by_experiment(list(predicted)).values():
        study = studies[arms[0].study]
        study.real += _centred([arm.support for arm in arms])
        study.predicted += _centred([predicted[arm] for arm in arms])
        for one, other in combinations(arms, 2):
            if _is_clear(one, other):
                gap = predicted[one] - predicted[other]
                is_right = gap * (one.support - other.support) > 0
                study.right.append(0.5 if abs(gap) < _LEVEL else float(is_right))
    every = list(studies.values())
    scores = {"correlation": _correlation, "slope": _slope, "share_right": _share_right}
    return Accuracy(
        _correlation(every),
        _slope(every),
        sum(len(study.right) for study in every),
        sum(study.right.count(1) for study in every),
        _share_right(every),
        {name: _resampled(every, score) for name, score in scores.items()},
    )


def errors(arms: Sequence[Arm], answers: Mapping[str, Answers]) -> Errors:
    """A study's winners are named with the error that the other studies give, never its own."""
    leads: defaultdict[str, list[Effect]] = defaultdict(list)
    for study, lead in _unclear_leads(arms, answers):
        leads[study].append(lead)
    squares = {study: fmean(lead.difference**2 for lead in own) for study, own in leads.items()}
    named = []
    for study, own in leads.items():
        others = [square for name, square in squares.items() if name != study]
        least = least_lead(sqrt(fmean(others or [0])), 2)
        named.append([obstacle_in(lead, least) is None for lead in own])
    return Errors(
        sum(map(len, named)),
        sum(map(sum, named)),
        _pooled(named),
        _resampled(named, _pooled),
        sqrt(fmean(squares.values())) if squares else None,
    )


def _unclear_leads(
    arms: Sequence[Arm], answers: Mapping[str, Answers]
) -> Iterator[tuple[str, Effect]]:
    for name, own in by_experiment(arms).items():
        support = {arm: answers[name].levels(arm.name)[Measure.SUPPORT] for arm in own if arm.text}
        for one, other in combinations(sorted(support, key=lambda arm: -support[arm]), 2):
            if not _is_clear(one, other):
                yield one.study, answers[name].effect(one.name, other.name, Measure.SUPPORT, 1)


def _centred(values: Sequence[float]) -> list[float]:
    mean = fmean(values)
    return [value - mean for value in values]


def _products(studies: Sequence[_Study]) -> tuple[float, float, float]:
    real = np.concatenate([study.real for study in studies])
    predicted = np.concatenate([study.predicted for study in studies])
    return float(real @ predicted), float(predicted @ predicted), float(real @ real)


def _correlation(studies: Sequence[_Study]) -> float | None:
    both, predicted, real = _products(studies)
    return both / sqrt(predicted * real) if min(predicted, real) > _LEVEL else None


def _slope(studies: Sequence[_Study]) -> float | None:
    both, predicted, _ = _products(studies)
    return both / predicted if predicted > _LEVEL else None


def _share_right(studies: Sequence[_Study]) -> float | None:
    shares = [fmean(study.right) for study in studies if study.right]
    return fmean(shares) if shares else None


def _pooled(studies: Sequence[Sequence[bool]]) -> float | None:
    every = [found for study in studies for found in study]
    return fmean(every) if every else None


def _resampled(
    studies: Sequence[T], score: Callable[[Sequence[T]], float | None]
) -> Interval | None:
    if len(studies) < _LEAST_STUDIES:
        return None
    draws = np.random.default_rng(0).integers(len(studies), size=(_RESAMPLES, len(studies)))
    scores = [s for draw in draws if (s := score([studies[n] for n in draw])) is not None]
    if not scores:
        return None
    low, high = np.percentile(scores, [2.5, 97.5])
    return float(low), float(high)
