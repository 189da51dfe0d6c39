"""`greenroom backtest` on message experiments, which gives a model its record."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from time import monotonic
from typing import Any

from greenroom._results.pretest.wording import record_in_words
from greenroom._results.wording import counted, percent, rounded
from greenroom._runtime.credentials import ModelRecord, keep_record
from greenroom._runtime.settings import Settings
from greenroom._runtime.stack import open_stack
from greenroom_adapters.llm.guided import NoLog
from greenroom_simulation.backtest.accuracy import (
    Accuracy,
    Errors,
    Interval,
    accuracy,
    answers_by_experiment,
    errors,
)
from greenroom_simulation.backtest.experiments import Arm, general_public, read_arms
from greenroom_simulation.errors import BadInput
from greenroom_simulation.pretest.reactions import prompt_version
from greenroom_simulation.progress import Progress
from greenroom_simulation.readings import Measure

_PEOPLE = {"compact": 3, "full": 30}


@dataclass(frozen=True)
class ExperimentsBacktest:
    record: ModelRecord
    predicted: dict[Arm, float]
    accuracy: Accuracy
    longer_text: Accuracy
    errors: Errors
    people: int
    wordings: int
    seed: int
    sampled: bool
    failures: int
    seconds: float

    def as_json(self) -> dict[str, Any]:
        found, wrong = asdict(self.accuracy), asdict(self.errors)
        intervals = found.pop("intervals") | {"share_false": wrong.pop("interval")}
        baseline = asdict(self.longer_text)
        del baseline["slope"], baseline["intervals"]["slope"]
        whole = {
            "model": self.record.model,
            "prompt_version": self.record.prompt_version,
            **found,
            **wrong,
            "intervals": intervals,
            "baselines": {"longer_text": baseline},
            "arms": [
                {"experiment": arm.experiment, "arm": arm.name, "real": arm.support, "predicted": p}
                for arm, p in self.predicted.items()
            ],
            "people": self.people,
            "wordings": self.wordings,
            "method": "sampling" if self.sampled else "probabilities",
            "seed": self.seed,
            "failures": self.failures,
            "seconds": round(self.seconds),
        }
        return dict(rounded(whole))

    def lines(self) -> Iterator[str]:
        arms, wrong = self.predicted, self.errors
        experiments, studies = {arm.experiment for arm in arms}, {arm.study for arm in arms}
        yield (
            f"{self.record.model} played {counted(self.people, 'reader')} of {len(arms):,} arms, "
            f"in {counted(len(experiments), 'experiment')} of "
            f"{counted(len(studies), 'study', 'studies')}. Brackets give 95% intervals.\n"
        )
        yield f"{'':<22}{'Clear pairs right':<20}{'Each study equally':<22}Correlation"
        for name, of in (("The model", self.accuracy), ("The longer text wins", self.longer_text)):
            right = f"{of.pairs_right} of {of.clear_pairs}"
            share = _figure(of.share_right, of.intervals["share_right"], percent)
            correlation = _figure(of.correlation, of.intervals["correlation"])
            yield f"{name:<22}{right:<20}{share:<22}{correlation}"
        slope = _figure(self.accuracy.slope, self.accuracy.intervals["slope"])
        yield f"\nSlope of real on predicted effects: {slope}"
        yield (
            f"False winners: {wrong.false_winners} of the {wrong.unclear_pairs} pairs that people "
            f"did not tell apart, or {_figure(wrong.share_false, wrong.interval, percent)}"
        )
        if self.failures:
            yield f"Left out, for want of a usable reply: {counted(self.failures, 'reading')}."
        if self.record.clear_pairs:
            yield f"\n{record_in_words([self.record])}"
        else:
            yield "\nPeople told no pair clearly apart, so this cannot show how well it ranks."


def _figure(
    value: float | None, interval: Interval | None, shown: Callable[[float], str] = "{:.2f}".format
) -> str:
    ends = f" ({shown(interval[0])} to {shown(interval[1])})" if interval else ""
    return "none" if value is None else shown(value) + ends


async def backtest_experiments(
    arms: Sequence[Arm],
    source: str,
    people: int | None,
    seed: int,
    settings: Settings,
    progress: Progress,
) -> ExperimentsBacktest:
    began = monotonic()
    progress.stage("Starting", 1)
    async with open_stack(settings, progress) as stack:
        proven = await stack.proven(polls=True)
        progress.step()
        readers = general_public(people or _PEOPLE[proven.tier.name], seed)
        model = proven.guided(NoLog(), seed)
        reactions = await read_arms(model, arms, readers, stack.throttle.most, progress)
    answers = answers_by_experiment(reactions, readers)
    predicted = {arm: answers[arm.experiment].levels(arm.name)[Measure.SUPPORT] for arm in arms}
    found, wrong = accuracy(predicted), errors(arms, answers)
    record = ModelRecord(
        model=proven.name,
        prompt_version=prompt_version(proven.tier.wordings),
        source=source,
        clear_pairs=found.clear_pairs,
        pairs_right=found.pairs_right,
        share_right=found.share_right,
        correlation=found.correlation,
        slope=found.slope,
        unclear_pairs=wrong.unclear_pairs,
        error=wrong.error,
    )
    try:
        path = keep_record(record, list(answers), settings)
        progress.say(f"Every verdict of this model will show this record, which is kept in {path}")
    except BadInput as unwritable:
        progress.say(f"The record is not kept, so no verdict will show it. {unwritable}")
    return ExperimentsBacktest(
        record=record,
        predicted=predicted,
        accuracy=found,
        longer_text=accuracy({arm: len(arm.text) for arm in arms}),
        errors=wrong,
        people=len(readers),
        wordings=proven.tier.wordings,
        seed=seed,
        sampled=bool(proven.samples),
        failures=sum(len(readers) - len(own) for own in reactions.values()),
        seconds=monotonic() - began,
    )
