"""How far the polls were from the truth. Errors are mean absolute ones, in percentage points."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from scipy.special import logit
from scipy.stats import spearmanr

from greenroom_simulation.backtest.personas import Answers
from greenroom_simulation.backtest.survey import FEWEST_HELD_OUT, Sample, Survey
from greenroom_simulation.errors import GreenroomError

_SUREST = 0.001


@dataclass(frozen=True)
class Score:
    spearman: float | None
    """Of the model's own figures, before calibration. None if they, or the truth, never vary."""
    mean_error: float
    uncalibrated_error: float


@dataclass(frozen=True)
class Row:
    statement: str
    real: float
    uncalibrated: float
    predicted: float


@dataclass(frozen=True)
class Scores:
    """For everyone, or for one opinion group."""

    people: int
    personas: int
    with_personas: Score
    no_persona: Score
    constant_error: float
    """That of guessing the mean agreement of the statements not held out. They are those that
    calibration uses, so a model that knows nothing can only tie with it.
    """
    statements: list[Row]


def score(
    survey: Survey, sample: Sample, answers: Sequence[Answers], bare: Answers
) -> tuple[Scores, dict[str, Scores]]:
    """Overall, and for each group with a persona and enough votes."""

    def of(group: str | None) -> Scores | None:
        polled = [
            (given, weight)
            for (person, weight), given in zip(sample.people, answers, strict=True)
            if group in (None, person.group)
        ]
        real = survey.shares(group)
        # Only what all of them answered, or a gap would look like a difference of opinion.
        ids = [id for id in bare if id in real and all(id in given for given, _ in polled)]
        if len(ids) < FEWEST_HELD_OUT:
            return None
        weights = [weight for _, weight in polled]
        raw = {id: fmean([given[id] for given, _ in polled], weights) for id in sorted(ids)}
        predicted = calibrated(raw, real)
        return Scores(
            people=sum(group in (None, person.group) for person in survey.people),
            personas=len(polled),
            with_personas=_score(raw, real),
            no_persona=_score({id: bare[id] for id in raw}, real),
            constant_error=_error(calibrated(dict.fromkeys(raw, 0.5), real), real),
            statements=[Row(survey.statements[id], real[id], raw[id], predicted[id]) for id in raw],
        )

    if (overall := of(None)) is None:
        raise GreenroomError("Too few statements got usable replies. Try `greenroom smoke`.")
    groups = sorted({person.group for person, _ in sample.people if person.group})
    return overall, {group: scores for group in groups if (scores := of(group))}


def calibrated(raw: Mapping[int, float], real: Mapping[int, float]) -> dict[int, float]:
    """Each statement is held out in turn, and read off a rising line fitted to the others."""
    odds = logit(np.clip(list(raw.values()), _SUREST, 1 - _SUREST))
    truth, predicted = np.array([real[id] for id in raw]), {}
    for place, id in enumerate(raw):
        x, y = np.delete(odds, place), np.delete(truth, place)
        slope = max(np.cov(x, y)[0, 1] / x.var(ddof=1), 0) if np.ptp(x) > _SUREST else 0
        predicted[id] = float(np.clip(y.mean() + slope * (odds[place] - x.mean()), 0, 1))
    return predicted


def _score(raw: Mapping[int, float], real: Mapping[int, float]) -> Score:
    ours, theirs = np.round(list(raw.values()), 9), [real[id] for id in raw]
    varies = np.ptp(ours) and np.ptp(theirs)
    return Score(
        float(spearmanr(ours, theirs).statistic) if varies else None,
        _error(calibrated(raw, real), real),
        _error(raw, real),
    )


def _error(predicted: Mapping[int, float], real: Mapping[int, float]) -> float:
    return 100 * fmean(abs(share - real[id]) for id, share in predicted.items())
