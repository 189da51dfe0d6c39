"""`greenroom backtest`: the operator's own model, set beside real people."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from time import monotonic
from typing import Any

from greenroom._results.wording import counted, rounded
from greenroom._runtime.settings import Settings
from greenroom._runtime.stack import open_stack
from greenroom_adapters.llm.guided import NoLog
from greenroom_simulation.backtest.personas import poll_sample
from greenroom_simulation.backtest.scores import Scores, score
from greenroom_simulation.backtest.survey import Survey, draw_sample
from greenroom_simulation.progress import Progress

_ON_THE_EMBEDDED_MODEL = 8, 24
_ON_A_SERVER = 200, 100
"""People and statements."""


@dataclass(frozen=True)
class Backtest:
    model: str
    seed: int
    sampled: bool
    known: int
    overall: Scores
    groups: dict[str, Scores]
    failures: int
    seconds: float

    def as_json(self) -> dict[str, Any]:
        def scores(of: Scores) -> dict[str, Any]:
            baselines = {
                "constant": {"mean_error": of.constant_error},
                "no_persona": asdict(of.no_persona),
            }
            sizes = {"people": of.people, "personas": of.personas, "held_out": len(of.statements)}
            return asdict(of.with_personas) | {"baselines": baselines} | sizes

        whole = {
            "model": self.model,
            **scores(self.overall),
            "known": self.known,
            "groups": {name: scores(group) for name, group in self.groups.items()},
            "statements": list(map(asdict, self.overall.statements)),
            "method": "sampling" if self.sampled else "probabilities",
            "seed": self.seed,
            "failures": self.failures,
            "seconds": round(self.seconds),
        }
        return dict(rounded(whole))

    def lines(self) -> Iterator[str]:
        overall = self.overall
        yield (
            f"{self.model} played {overall.personas:,} of {overall.people:,} people from their "
            f"answers to {self.known} statements, and was polled on {len(overall.statements)} "
            "others. Errors are in points of agreement share.\n"
        )
        yield f"{'':<34}{'Error':>7}{'Uncalibrated':>14}{'Spearman':>10}"
        for name, of in (("Personas", overall.with_personas), ("No persona", overall.no_persona)):
            rank = "none" if of.spearman is None else f"{of.spearman:.2f}"
            yield f"{name:<34}{of.mean_error:>7.1f}{of.uncalibrated_error:>14.1f}{rank:>10}"
        yield f"{'Mean of the other statements':<34}{overall.constant_error:>7.1f}"
        if self.groups:
            yield "\nError by group       People Played  Personas  No persona   Mean"
        for name, group in self.groups.items():
            yield (
                f"{name[:19]:<20}{group.people:>7,}{group.personas:>7}"
                f"{group.with_personas.mean_error:>10.1f}{group.no_persona.mean_error:>12.1f}"
                f"{group.constant_error:>7.1f}"
            )
        yield f"\n{_verdict(overall)}"
        if self.failures:
            yield f"Left out, for want of a usable reply: {counted(self.failures, 'answer')}."


def _verdict(scores: Scores) -> str:
    error = round(scores.with_personas.mean_error, 1)
    if error >= round(scores.constant_error, 1) or (scores.with_personas.spearman or 0) <= 0:
        return (
            "The personas do no better than guessing the mean. Do not rely on this model's polls."
        )
    if error >= round(scores.no_persona.mean_error, 1):
        return "The model does better than guessing the mean, but the personas add nothing to it."
    return "The personas do better than both baselines, on this sample."


async def backtest(
    survey: Survey,
    people: int | None,
    statements: int | None,
    seed: int,
    settings: Settings,
    progress: Progress,
) -> Backtest:
    began, usual = monotonic(), _ON_A_SERVER if settings.llm_url else _ON_THE_EMBEDDED_MODEL
    sample = draw_sample(survey, people or usual[0], statements or usual[1], seed)
    progress.stage("Starting", 1)
    async with open_stack(settings, progress) as stack:
        proven = await stack.proven(polls=True)
        progress.step()
        model, at_once = proven.guided(NoLog(), seed), stack.throttle.most
        answers, bare = await poll_sample(model, survey, sample, at_once, progress)
    overall, groups = score(survey, sample, answers, bare)
    failures = sum(len(sample.held_out) - len(given) for given in (*answers, bare))
    return Backtest(
        model=proven.name,
        seed=seed,
        sampled=bool(proven.samples),
        known=len(sample.known),
        overall=overall,
        groups=groups,
        failures=failures,
        seconds=monotonic() - began,
    )
